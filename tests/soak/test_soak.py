import itertools
import mmap
import os
import subprocess
import sys

import numpy as np
import pytest

from tabletop import Batch
from tests.playing import play
from tests.playthroughs import TESTS
from tests.soak import noria, run, wavelength
from tests.soak.__main__ import main
from tests.soak.columns import Columns
from tests.soak.inspection import Breach, Inspection

# For each invariant, a field of the state, an index into it, and a value that breaks the invariant.
NORIA_FAULTS = {
    "nothing is negative": ("players.knowledge", 2, -1),
    "levels lie on their paths": ("players.levels", (1, 3), 10),
    "the round is one of the game's": ("round_number", (), 15),
    "the game is over only after its last round": ("to_move", (), -1),
    "no chamber gains politicians": ("seated", 0, 1),
    "each politician dismissed made way for one seated": ("waiting", 0, 3),
    "no island is lost or repeated": ("islands.tile", slice(5, 7), 0),
    "ambassadors are on revealed islands": ("players.island", 3, 0),
    "ships are conserved": ("players.ships", (0, 2), 0),
    "discs are conserved": ("market", 6, 5),
    "factories built stand on the islands": ("players.factories_built", 1, 1),
    "factories run out": ("players.factories_built", 1, 8),
    "warehouses come from factories": ("players.goods", (3, 4), 1),
    "the spent slots lie on one chain": ("turn.spent", (), 0b1100),
    "what is owed can be paid": ("turn.owed", 2, 1),
}
WAVELENGTH_FAULTS = {
    "the turn is within the limit": ("turn", (), 201),
    "only the last turn truncates": ("truncated", (), 1),
    "each turn uses up one card": ("used_cards", 0, 7),
    "the dial is on the scale": ("dial", (), 101),
    "the right kind of seat moves": ("to_move", (), 0),
    "the last turn scored its wedge": ("last_turn.team", (), 0),
    "the centre wedge is visible": ("target", (), 24),
    "the hand is full": ("hand_count", (), 15),
    "the hand is of the spectrum": ("hand.clue", 15, 5000),
    "no clue is held twice": ("hand.clue", slice(14, 16), 0),
    "the hand is sorted": ("hand.reading", 3, 5000),
    "readings are on the scale": ("seats.reading", 3, 1001),
    "the psychic keeps its reading": ("given", (), 9),
}
TEAMS_FAULTS = {"a turn gives at most 4 points": ("scores", 0, 1), "the game ends when it is won": ("scores", 0, 10)}
COOP_FAULTS = {
    "a bonus card comes with 3 points": ("cards_left", (), 8),
    "the game ends with the last card": ("cards_left", (), 0),
}


@pytest.mark.parametrize(
    ("module", "options", "moves", "faults"),
    [
        (noria, {}, (), NORIA_FAULTS),
        (wavelength, {}, ("side 0", "clue 0"), WAVELENGTH_FAULTS | TEAMS_FAULTS),
        (wavelength, {"mode": "coop"}, ("side 0", "clue 0"), WAVELENGTH_FAULTS | COOP_FAULTS),
    ],
    ids=["noria", "teams", "coop"],
)
def test_each_invariant_catches_its_fault_and_only_in_the_faulty_game(module, options, moves, faults):
    game = module.make_game(**options)
    sound = play(game.new(0), *moves).data
    for name, (path, index, value) in faults.items():
        field = records = np.array([sound] * 3).view(game.rules.STATE)[:, 0]
        for key in path.split("."):
            field = field[key]
        field[1, ...][index] = value
        found = module.invariants(Columns(records), game.board)
        assert found.keys() == faults.keys()
        assert found[name].reshape(-1, 3).all(axis=0).tolist() == [True, False, True], name


def after_each_step(monkeypatch, fault):
    def faulty_step(batch, *arguments, step=Batch.step):
        result = step(batch, *arguments)
        fault(batch, result)
        return result

    monkeypatch.setattr(Batch, "step", faulty_step)


@pytest.mark.parametrize(
    ("field", "value", "cause"),
    [
        ("observation", 1.5, "in bounds"),
        ("observation", -0.5, "in bounds"),
        ("observation", np.nan, "in bounds"),
        ("action_mask", 0, "has a legal action"),
        ("rewards", 1, "rewards cancel"),
        ("win_shares", 1, "one win to share"),
    ],
)
def test_a_faulty_step_is_a_breach(monkeypatch, field, value, cause):
    after_each_step(monkeypatch, lambda _, step: getattr(step, field)[1].fill(value))
    with pytest.raises(Breach, match=cause):
        Inspection(noria.make_game(), noria.invariants, 2, seed=0).play(1)


@pytest.fixture
def three_tables(monkeypatch):
    monkeypatch.setattr(noria, "tables", lambda folder, tables=noria.tables: itertools.islice(tables(folder), 3))


def new_pages(size):
    """An array could take memory that earlier tests have freed, and the process would not grow."""
    pages = mmap.mmap(-1, size)
    pages.write(bytes(size))
    return pages


def records(batch):
    return batch.states.view(batch.game.rules.STATE)


def test_a_sound_engine_passes(three_tables, capsys):
    assert main(["noria", "--steps", "3e3"]) == 0
    assert "noria: no breach in 3,000 steps" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (lambda batch, _: records(batch)["market"].fill(1), "discs are conserved"),
        (lambda batch, _: records(batch)["players"]["island"].fill(9), "index is out of bounds"),
        (lambda *_, hoard=[]: hoard.append(new_pages(320_000)), "memory has grown"),
    ],
    ids=["invariant", "bounds", "memory"],
)
def test_a_breach_gives_exit_status_one(three_tables, monkeypatch, capsys, fault, cause):
    after_each_step(monkeypatch, fault)
    assert main(["noria", "--steps", "1"]) == 1
    assert cause in capsys.readouterr().err


def test_the_tables_cover_every_player_count_and_option(tmp_path):
    games = run.games_of(wavelength, tmp_path)
    used = {key: {game.options[key] for game in games} for key in games[0].options}
    assert len({(game.options["mode"], game.num_players) for game in games}) == 9 + 11
    assert (used["hand_size"], used["talk_rounds"]) == (set(range(1, 33)), set(range(5)))
    assert all(len(values) > 1 for values in used.values())
    assert len({(game.num_players, game.fingerprint) for game in run.games_of(noria, tmp_path)}) == 3 * 10


def test_the_command_forces_bounds_checks_on():
    command = [sys.executable, "-m", "tests.soak", "wavelength", "--steps", "1"]
    environment = os.environ | {"NUMBA_BOUNDSCHECK": "0"}
    result = subprocess.run(command, cwd=TESTS.parent, env=environment, capture_output=True, text=True)
    assert result.returncode == 0 and "no breach" in result.stdout, result.stderr
