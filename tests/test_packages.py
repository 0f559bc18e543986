"""What importing costs, and what is public. `lint-imports` checks the layers."""

import subprocess
import sys

from tests.manual import ROOT

_HEAVY = {"torch", "stable_baselines3", "matplotlib", "pandas", "ray", "jax", "starlette", "PIL", "resvg_py"}


def test_importing_the_games_and_the_players_loads_no_heavy_library():
    code = "import sys, noria_env, wavelength_env, agents, experiments, tabletop.kit; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], cwd=ROOT, capture_output=True, text=True, check=True).stdout
    assert "numba" in loaded.split()
    assert not _HEAVY & set(loaded.split())
