"""The set-up that the scripts share, run in a copy with a stand-in for Python, so that nothing is installed."""

import itertools
import os
import shutil
import subprocess
import tomllib

import pytest
from packaging.requirements import Requirement

from tests.manual import ROOT

pytestmark = pytest.mark.skipif(os.name != "posix", reason="the scripts need bash")

_PYTHON = """#!/bin/sh
echo "$(basename "$0") $*" >> "$LOG"
case "$*" in
  --version) echo "Python 3.9.2" ;;
  -c*) exit "${TOO_OLD:-0}" ;;
  "-m venv"*) mkdir -p "$3/bin" && cp "$0" "$3/bin/python" && cp "$0" "$3/bin/tabletop" ;;
  *--constraint*) cat "$6" >> "$LOG"; exit "${PIP_FAILS:-0}" ;;
  "-m pip install"*) exit "${PIP_FAILS:-0}" ;;
esac
"""


@pytest.fixture
def checkout(tmp_path):
    checkout = tmp_path / "my checkout"
    shutil.copytree(ROOT / "scripts", checkout / "scripts")
    shutil.copy(ROOT / "pyproject.toml", checkout)
    (tmp_path / "python").write_text(_PYTHON)
    (tmp_path / "python").chmod(0o755)
    return checkout


def _run(checkout, script, *arguments, **settings):
    """The finished process, and the commands that it ran."""
    outside, log = checkout.parent, checkout.parent / "log"
    log.write_text("")
    settings |= {"PATH": os.environ["PATH"], "PYTHON": str(outside / "python"), "LOG": str(log)}
    command = [f"./{checkout.name}/scripts/{script}", *arguments]
    return subprocess.run(command, cwd=outside, env=settings, capture_output=True, text=True), log.read_text()


def test_the_install_is_repeated_only_after_a_failure_or_a_change(checkout):
    done, log = _run(checkout, "test", PIP_FAILS="1")
    assert (done.returncode, "-m pytest" in log) == (2, False)
    assert ["pip install" in _run(checkout, "test")[1] for _ in range(2)] == [True, False]
    with (checkout / "pyproject.toml").open("a") as file:
        file.write("# changed\n")
    assert "pip install" in _run(checkout, "test")[1]


def test_the_tests_get_the_scripts_arguments(checkout):
    done, log = _run(checkout, "test", "-k", "one or two")
    assert done.returncode == 0
    assert log.splitlines()[-1].startswith("python -m pytest")
    assert log.endswith("-k one or two\n")


def test_each_demo_trains_both_games_into_new_folders_and_enters_those_runs(checkout):
    runs = set()
    for _ in range(2):
        *commands, bench = (line.split() for line in _run(checkout, "demo")[1].splitlines()[-5:])
        for game, train, tournament in zip(["noria", "wavelength"], commands[::2], commands[1::2], strict=True):
            assert (train[1:3], tournament[1:3], bench[1]) == (["train", game], ["tournament", game], "bench")
            assert train[-1] in tournament
            runs.add(train[-1])
    assert len(runs) == 4


def test_too_old_a_python_gets_one_line(checkout):
    done, _ = _run(checkout, "demo", TOO_OLD="1")
    (line,) = done.stderr.splitlines()
    assert done.returncode == 2
    assert "needs Python 3.11 or newer" in line
    assert "is Python 3.9.2" in line
    assert not (checkout / ".venv").exists()


def test_the_lowest_versions_are_every_declared_bound_and_the_newest_have_none(checkout):
    project = tomllib.loads((checkout / "pyproject.toml").read_text())["project"]
    declared = map(Requirement, itertools.chain(project["dependencies"], *project["optional-dependencies"].values()))
    bounds = {f"{one.name}=={bound.version}" for one in declared for bound in one.specifier if bound.operator == ">="}
    lowest, newest = (_run(checkout, "check-versions", end, "-k", "poker")[1] for end in ("lowest", "newest"))
    assert bounds <= set(lowest.splitlines()) and "==" not in newest
    assert lowest.endswith("python -m pytest -k poker\n") and newest.endswith("python -m pytest -k poker\n")
    assert _run(checkout, "check-versions", "lowest", PIP_FAILS="1")[0].returncode == 2
