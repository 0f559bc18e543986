"""What may import what, and what is public."""

import ast
import importlib
import re
import subprocess
import sys

import pytest

from tests.manual import ROOT, prose

_LAYERS = {"tabletop": 0, "noria_env": 1, "wavelength_env": 1, "agents": 2, "benchmarks": 3, "experiments": 4}
_HEAVY = {"torch", "stable_baselines3", "matplotlib", "pandas", "ray", "jax", "starlette", "PIL", "resvg_py"}


def _imports(package):
    """Pairs of a file and a package that it imports, inside a function or not."""
    for path in (ROOT / package).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                yield from ((path, alias.name.partition(".")[0]) for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                yield path, node.module.partition(".")[0]


@pytest.mark.parametrize("package", _LAYERS)
def test_a_package_imports_only_those_before_it(package):
    later = {other for other, layer in _LAYERS.items() if layer >= _LAYERS[package] and other != package} | {"tests"}
    imports = list(_imports(package))
    assert imports
    assert [(path, name) for path, name in imports if name in later] == []


@pytest.mark.parametrize("part", ["tabletop", "agents", "experiments/training", "experiments/tournaments"])
def test_the_core_the_trainer_and_the_tournament_know_no_game(part):
    imports = list(_imports(part))
    assert imports
    assert [path for path, name in imports if _LAYERS.get(name) == 1] == []


def test_importing_the_games_and_the_players_loads_no_heavy_library():
    code = "import sys, noria_env, wavelength_env, agents, experiments, tabletop.kit; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], cwd=ROOT, capture_output=True, text=True, check=True).stdout
    assert "numba" in loaded.split()
    assert not _HEAVY & set(loaded.split())


@pytest.mark.parametrize("module", ["tabletop", "tabletop.kit", "noria_env", "wavelength_env", "agents", "experiments"])
def test_the_manual_lists_exactly_the_public_names(module):
    (row,) = re.findall(rf"^\| `{re.escape(module)}` \|(.*)", prose(ROOT / "docs" / "environments.md"), re.MULTILINE)
    imported = importlib.import_module(module)
    assert sorted(re.findall(r"`(\w+)`", row)) == sorted(imported.__all__)
    assert all(hasattr(imported, name) for name in imported.__all__)
