"""The manual is true: its Python and its commands run, and its links lead somewhere."""

import importlib
import re
import shlex
import sys
from urllib.parse import unquote

import pytest

import agents
import experiments
import noria_env
from experiments import cli
from tabletop.core.matches import one_against_many
from tests import commands
from tests.manual import PAGES, blocks, prose, saved_file

_COMMAND = re.compile(r"(?:^|&& |; )(?:\$ )?(?:\w+=\S+ )*(?:(?:\S*/)?tabletop|python -m experiments) +([a-z].*)")


def _pages(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


@pytest.fixture
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    yield tmp_path
    for name, module in list(sys.modules.items()):
        if str(getattr(module, "__dict__", {}).get("__file__")).startswith(str(tmp_path)):
            del sys.modules[name]


@_pages([page for page in PAGES if any(block.language == "python" for block in blocks(page))])
def test_the_python_on_a_page_runs(page, empty_folder):
    namespace = {"__name__": "__main__"}
    for block in blocks(page):
        if block.file:
            (empty_folder / block.file).write_text(block.text, encoding="utf-8")
            importlib.invalidate_caches()
        if block.language == "python":
            code = compile("\n" * (block.first_line - 1) + block.text, page, "exec")
            if block.is_run:
                exec(code, namespace)


@_pages([page for page in PAGES if any(block.language == "sh" and block.is_run for block in blocks(page))])
@pytest.mark.usefixtures("quick")
def test_the_commands_on_a_page_run(page, empty_folder, capsys):
    commands.lay_out_a_users_files(empty_folder)
    for block in blocks(page):
        if block.file:
            (empty_folder / block.file).write_text(block.text, encoding="utf-8")
    importlib.invalidate_caches()
    text = "".join(block.text for block in blocks(page) if block.language == "sh" and block.is_run)
    for line in text.replace("\\\n", " ").splitlines():
        if not commands.NOT_RUN.match(line):
            with pytest.MonkeyPatch.context() as patch:
                assert commands.run(line, patch) == 0, f"{line}: {capsys.readouterr().err[-500:]}"


def test_the_example_of_an_algorithm_is_short_and_learns(empty_folder):
    source = saved_file("learning.md", "expert.py")
    assert len(source.splitlines()) < 70
    (empty_folder / "expert.py").write_text(source)
    game = noria_env.game(num_players=2)
    tune = {"apprentice.games": 2, "evaluation": {"games": 2, "opponents": ["random"]}}
    run = experiments.train(game, algorithm="expert:Apprentice", tune=tune, steps=1)
    assert one_against_many(game, agents.load(run, game), agents.load("random", game), 100, 0).win_shares.mean() > 0.8


def _anchors(page):
    headings = re.findall(r"^#+ +(.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def _resolves(page, link):
    path, _, anchor = unquote(link).partition("#")
    target = page.parent / path if path else page
    is_generated = target.name == "reference.md"  # MkDocs checks those anchors
    return target.exists() and (not anchor or target.suffix != ".md" or is_generated or anchor in _anchors(target))


@_pages(PAGES)
def test_relative_links_resolve(page):
    links = re.findall(r'(?:\]\(|(?:src|href)=")([^\s")]+)', re.sub(r"`[^`\n]*`", "", prose(page)))
    assert [link for link in links if not re.match("[a-z]+:", link) and not _resolves(page, link)] == []


def _commands(page):
    """Each command's words, and whether it is whole: a synopsis or a mention in a sentence need not be."""
    code = "".join(block.text for block in blocks(page) if block.language in ("", "sh", "bash", "shell", "console"))
    for lines, may_be_whole in ((code.replace("\\\n", " ").splitlines(), True), (prose(page).split("`")[1::2], False)):
        for line in lines:
            if match := _COMMAND.search(line.strip().replace("\n", " ")):
                words = shlex.split(re.split(r" (?:\||>|&&|&$)", match[1])[0], comments=True)
                is_synopsis = any(re.fullmatch(r"[A-Z]+|\[.*|\.\.\.", word) for word in words)
                yield words, may_be_whole and not is_synopsis


@_pages(PAGES)
def test_commands_parse(page, monkeypatch, capsys):
    for (name, *arguments), is_whole in _commands(page):
        monkeypatch.setattr(importlib.import_module(f"experiments.commands.{name}"), "run", lambda _: None)
        if is_whole:
            assert cli.main([name, *arguments]) == 0, f"{name} {arguments}: {capsys.readouterr().err}"
        else:
            with pytest.raises(SystemExit):
                cli.main([name, "--help"])
            known, used = (set(re.findall(r"--[a-z-]+", text)) for text in (capsys.readouterr().out, str(arguments)))
            assert used <= known, f"{name} {arguments}"
