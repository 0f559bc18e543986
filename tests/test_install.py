"""The wheel, installed away from the checkout in a read-only folder. `scripts/check-install` is the long form."""

import json
import os
import shutil
import site
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from tests.manual import ROOT, saved_file

_PACKAGES = [path.parent.name for path in ROOT.glob("*/py.typed")]
_IS_ROOT = hasattr(os, "geteuid") and os.geteuid() == 0
_HEEDING_PERMISSIONS = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"] if _IS_ROOT else []

pytestmark = pytest.mark.skipif(
    os.name != "posix" or (_IS_ROOT and not shutil.which("setpriv")), reason="no way to make a folder read-only"
)


class Install:
    def __init__(self, folder):
        self.folder, self.prefix = folder, folder / "env"
        self.packages = Path(sysconfig.get_path("purelib", "venv", {"base": self.prefix}))

    def run(self, program, *arguments, **settings):
        inherited = {name: value for name, value in os.environ.items() if name not in ("PYTHONPATH", "NUMBA_CACHE_DIR")}
        own = {"HOME": str(self.folder), "XDG_CACHE_HOME": str(self.folder / "cache")}
        command = [*_HEEDING_PERMISSIONS, self.prefix / "bin" / program, *arguments]
        return _run(command, cwd=self.folder, env=inherited | own | settings)


def _run(command, **settings):
    done = subprocess.run(command, capture_output=True, text=True, **settings)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def _build_wheel(source):
    for package in _PACKAGES:
        shutil.copytree(ROOT / package, source / package, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    _run([sys.executable, "-m", "build", "--wheel", "--no-isolation"], cwd=source)
    return next(source.glob("dist/*.whl"))


@pytest.fixture(scope="module")
def install(tmp_path_factory):
    made, wheel = Install(tmp_path_factory.mktemp("install")), _build_wheel(tmp_path_factory.mktemp("source"))
    venv.create(made.prefix, symlinks=True)
    pip = [sys.executable, "-m", "pip", "--python", made.prefix / "bin" / "python"]
    _run([*pip, "install", "--no-index", "--no-deps", "--no-compile", wheel], cwd=made.folder)
    # This lends our libraries, and not the checkout: a folder added like this has its own .pth files ignored.
    (made.packages / "libraries.pth").write_text("\n".join(site.getsitepackages()))
    _run(["chmod", "-R", "a-w", made.prefix])
    yield made
    _run(["chmod", "-R", "u+w", made.prefix])


def _files(root):
    paths = (path for package in _PACKAGES for path in (root / package).rglob("[!.]*"))
    return {path.relative_to(root) for path in paths if path.is_file() and "__pycache__" not in path.parts}


def test_the_wheel_has_every_file_of_the_packages_and_no_other_package(install):
    shipped = _files(install.packages)
    assert shipped == _files(ROOT)
    assert {".csv", ".toml"} <= {path.suffix for path in shipped}
    assert {path.parent.name for path in install.packages.glob("*/__init__.py")} == set(_PACKAGES)


_USE_THE_DATA = """
import sys, agents, noria_env, wavelength_env
from experiments.training.algorithms import recipe
for package in (noria_env, wavelength_env):
    game = package.game()
    state = game.new(0)
    state.apply(agents.load("champion", game).act(state.view(0))[0])
    print(recipe(game.name, "ppo")["game"], game.fingerprint, package.__file__.startswith(sys.prefix))
"""


def test_the_deck_components_configs_and_champions_work(install):
    import noria_env
    import wavelength_env

    lines = install.run("python", "-c", _USE_THE_DATA, NUMBA_DISABLE_JIT="1").splitlines()
    assert lines == [f"{game.name} {game.fingerprint} True" for game in (noria_env.game(), wavelength_env.game())]


def test_the_command_plays_a_tournament(install):
    arguments = ["tournament", "wavelength", "heuristic", "random", "--games", "2", "--json"]
    rows = json.loads(install.run("tabletop", *arguments, NUMBA_DISABLE_JIT="1"))["players"]
    assert [(row["name"], row["games"]) for row in rows] == [("heuristic", 2), ("random", 2)]


def test_compiled_code_is_cached_in_the_users_folder_instead(install):
    (install.folder / "pig.py").write_text(saved_file("new-game.md", "pig.py"))
    assert install.run("python", "-c", "import pig; print(pig.game().new(0).legal_actions())") == "[0]\n"
    assert list(install.folder.rglob("kernels.new_pig*.nbi"))
    assert not list(install.prefix.rglob("__pycache__"))
