import importlib

import pytest

from tests.manual import saved_file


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
