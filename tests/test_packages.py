"""What importing costs, and what is public. `lint-imports` checks the layers."""

import importlib
import re
import subprocess
import sys

import pytest

from tests.manual import ROOT, prose

_HEAVY = {"torch", "stable_baselines3", "matplotlib", "pandas", "ray", "jax", "starlette", "PIL", "resvg_py"}


def test_importing_the_games_and_the_players_loads_no_heavy_library():
    code = "import sys, noria_env, wavelength_env, agents, experiments, tabletop.kit; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], cwd=ROOT, capture_output=True, text=True, check=True).stdout
    assert "numba" in loaded.split()
    assert not _HEAVY & set(loaded.split())


@pytest.mark.parametrize("module", ["tabletop", "agents", "experiments"])
def test_the_reference_lists_every_public_name(module):
    listed = re.findall(rf"^::: {module}\.(\w+)$", prose(ROOT / "docs" / "reference.md"), re.MULTILINE)
    imported = importlib.import_module(module)
    assert set(imported.__all__) <= set(listed)
