"""The compile cache, tried on the manual's tiny game in processes of their own."""

import errno
import importlib.util
import os
import shutil
import subprocess
import sys

import pytest

from tabletop.compiled import cache
from tests.manual import ROOT

_NOTICE = "Compiling the deal (dice)."
_PLAY = "import dice; state = dice.game().new(0); print(state.to_move, state.scores()[0])"


@pytest.fixture
def project(tmp_path, pig_source):
    """The game as a package, whose first rule calls one in another file."""
    (tmp_path / "dice").mkdir()
    source = pig_source.replace("state.to_move = 0", "state.to_move = first_seat()")
    (tmp_path / "dice" / "__init__.py").write_text("from dice.seats import first_seat\n" + source)
    _set_first_seat(tmp_path, 1)
    return tmp_path


def _set_first_seat(project, seat):
    source = f"from tabletop.kit import rule\n@rule\ndef first_seat():\n    return {seat}{' ' * seat}\n"
    (project / "dice" / "seats.py").write_text(source)  # its length changes, or Python's own cache could miss the edit


def _play(project, **settings):
    """What the game printed, and how many notices came with it."""
    environment = os.environ | {"PYTHONPATH": str(ROOT), "NUMBA_CACHE_DIR": str(project / "cache")} | settings
    done = subprocess.run([sys.executable, "-c", _PLAY], cwd=project, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout, done.stderr.count(_NOTICE)


def test_a_game_compiles_once_with_a_notice_and_again_when_a_rule_file_is_edited(project):
    assert _play(project) == ("1 0\n", 1)
    assert _play(project) == ("1 0\n", 0)
    _set_first_seat(project, 2)
    assert _play(project) == ("2 0\n", 1)


def test_a_game_plays_where_no_folder_can_hold_a_cache(project):
    # Root ignores permissions, so a plain file stands in the way of each folder that numba would make.
    shutil.copytree(ROOT / "tabletop", project / "tabletop", ignore=shutil.ignore_patterns("__pycache__"))
    blocked = project / "tabletop" / "compiled" / "__pycache__"
    blocked.touch()
    folders = dict.fromkeys(("NUMBA_CACHE_DIR", "XDG_CACHE_HOME", "HOME"), str(blocked / "cache"))
    assert _play(project, **folders) == ("1 0\n", 1)
    assert not list(project.rglob("*.nbi"))


@pytest.mark.parametrize("package", ["noria_env", "wavelength_env"])
def test_every_rule_file_of_a_game_counts_towards_its_hash(package, tmp_path):
    rules = shutil.copytree(ROOT / package / "rules", tmp_path / "rules", ignore=shutil.ignore_patterns("__pycache__"))
    files, hashes = list(rules.rglob("*.py")), {cache.source_hash(rules / "__init__.py")}
    for path in files:
        path.write_bytes(path.read_bytes() + b"\n")
        hashes.add(cache.source_hash(rules / "__init__.py"))
    assert len(hashes) == 1 + len(files) > 10


@pytest.mark.parametrize("package", ["noria_env", "wavelength_env"])
def test_no_rule_lives_in_a_file_that_the_hash_leaves_out(package):
    homes = {path.parent for part in (package, "tabletop") for path in (ROOT / part).rglob("*.py") if _has_rules(path)}
    assert homes == {ROOT / package / "rules", ROOT / package / "bots", ROOT / "tabletop" / "compiled"}


def _has_rules(path):
    return any(f"\n@{mark}\n" in path.read_text(encoding="utf-8") for mark in ("rule", "inlined_rule"))


def test_code_with_bounds_checks_is_cached_apart(monkeypatch):
    before = cache.source_hash()
    monkeypatch.setattr(cache.numba.config, "BOUNDSCHECK", not cache.numba.config.BOUNDSCHECK)
    assert cache.source_hash() != before


def test_each_processor_has_its_own_files(monkeypatch):
    before = cache.source_hash()
    monkeypatch.setattr(cache, "processor", lambda: "another")
    assert cache.source_hash() != before


_KERNEL = "from tabletop.compiled.jit import kernel\n@kernel\ndef double(number):\n    return 2 * number\n"


@pytest.fixture
def call_afresh(tmp_path):
    """Calls a small kernel as a new process would. Returns whether it came from the cache."""
    (tmp_path / "small.py").write_text(_KERNEL)

    def call():
        spec = importlib.util.spec_from_file_location("small", tmp_path / "small.py")
        sys.modules["small"] = module = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
        assert module.double(21) == 42
        return bool(module.double.stats.cache_hits)

    yield call
    del sys.modules["small"]


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
@pytest.mark.parametrize(
    "damage", [lambda data: b"", lambda data: data[: len(data) // 2], lambda data: bytes(len(data))]
)
def test_a_damaged_cache_file_costs_one_recompile(call_afresh, tmp_path, suffix, damage):
    assert [call_afresh(), call_afresh()] == [False, True]
    (path,) = tmp_path.rglob(f"*.{suffix}")
    path.write_bytes(damage(path.read_bytes()))
    assert [call_afresh(), call_afresh()] == [False, True]


def test_a_full_disk_costs_only_the_cache(call_afresh, monkeypatch):
    monkeypatch.setattr(cache, "faults", [])

    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", full)
        assert [call_afresh(), call_afresh()] == [False, False]
    assert [call_afresh(), call_afresh()] == [False, True]
