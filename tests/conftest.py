"""Set before numba is imported, and inherited by every process that a test starts."""

import importlib
import os

import pytest

from tests.manual import saved_file

os.environ.setdefault("NUMBA_BOUNDSCHECK", "1")
for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
    os.environ.setdefault(variable, "1")  # tests run side by side


@pytest.fixture(scope="session")
def pig_source():
    return saved_file("new-game.md", "pig.py")


@pytest.fixture(scope="session")
def pig(pig_source, tmp_path_factory):
    """The manual's third game."""
    folder = tmp_path_factory.mktemp("third-game")
    (folder / "pig.py").write_text(pig_source)
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(folder)
        yield importlib.import_module("pig")


@pytest.fixture
def quick(monkeypatch):
    """A report's figures are built, and then not drawn: a PNG's header stands for each. Gives the figures."""
    drawn = []

    def saved(figure):
        drawn.append(figure)
        return {"png": b"\x89PNG" + bytes(20 + len(drawn))}

    monkeypatch.setattr("experiments.reports.figures.saved", saved)
    return drawn
