"""The manual is true: its Python runs, its links lead somewhere, and its commands parse."""

import importlib
import re
import shlex
import sys
from urllib.parse import unquote

import pytest

from experiments import cli
from tests.manual import PAGES, blocks, prose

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
