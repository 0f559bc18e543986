import os
import subprocess
import sys

import pytest

from tests.playthroughs import TABLES, TESTS, moves_in, path_of, playthrough, table, transcript


def stored(name):
    return path_of(name).read_text(encoding="utf-8")


@pytest.mark.parametrize("name", TABLES)
def test_the_stored_moves_play_and_are_observed_as_stored(name):
    game, _, digests = stored(name).partition("\n# Digests")
    assert digests and len(moves_in(game)) > 10
    assert transcript(name, moves_in(game)).splitlines() == game.splitlines()


@pytest.mark.parametrize("name", TABLES)
def test_the_heuristics_and_the_batch_play_as_stored(name):
    assert playthrough(name).splitlines() == stored(name).splitlines()


def test_the_playthroughs_match_with_the_compiler_off():
    test = f"{__file__}::{test_the_stored_moves_play_and_are_observed_as_stored.__name__}"
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", "-W", "error::RuntimeWarning", test]
    result = subprocess.run(
        command, cwd=TESTS.parent, env=os.environ | {"NUMBA_DISABLE_JIT": "1"}, capture_output=True, text=True
    )
    assert result.returncode == 0 and f"{len(TABLES)} passed" in result.stdout, result.stdout


@pytest.mark.parametrize("game", ["noria-4", "wavelength-4"])
def test_the_playthroughs_use_every_verb(game):
    played = {move.split()[0] for name in TABLES for move in moves_in(stored(name))}
    assert {action.split()[0] for action in table(game).action_names} <= played
