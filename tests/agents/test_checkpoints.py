import math
import pickle
from pathlib import Path

import numpy as np
import pytest

import agents
import noria_env
import wavelength_env
from agents import save_checkpoint
from agents.networks import checkpoints
from agents.networks.tensors import read_tensors, write_tensors
from tabletop import InputError
from tabletop.core.matches import one_against_many
from tests.agents.networks import constant, untrained

SAMPLES = Path(__file__).parents[1] / "samples"


def load_checkpoint(path, game):
    return agents.load(path, game).network


@pytest.fixture
def path(tmp_path):
    save_checkpoint(tmp_path / "a.safetensors", untrained(noria_env.game()), noria_env.game(), 7)
    return tmp_path / "a.safetensors"


def test_a_checkpoint_loads_alone_with_the_same_weights(path):
    loaded = load_checkpoint(path, noria_env.game(reward="score", illegal="random"))
    np.testing.assert_equal(loaded.tensors, untrained(noria_env.game()).tensors)


def test_a_checkpoint_cut_short_anywhere_says_so(path):
    data = path.read_bytes()
    for length in (0, 5, 8, 100, len(data) // 2, len(data) - 1):
        path.write_bytes(data[:length])
        with pytest.raises(InputError, match="cut short"):
            agents.load(path, noria_env.game())


def test_a_checkpoint_for_another_game_or_table_says_so(path, tmp_path):
    with pytest.raises(InputError, match="another game"):
        agents.load(path, wavelength_env.game())
    with pytest.raises(InputError, match="for 4 players, not 3"):
        agents.load(path, noria_env.game(num_players=3))
    shipped = (Path(noria_env.__file__).parent / "components.toml").read_text()
    (tmp_path / "own.toml").write_text(shipped.replace("replace_discs = false", "replace_discs = true"))
    with pytest.raises(InputError, match="other components"):
        agents.load(path, noria_env.game(components=tmp_path / "own.toml"))
    save_checkpoint(path, untrained(wavelength_env.game()), wavelength_env.game(), 0)
    with pytest.raises(InputError, match="another mode"):
        agents.load(path, wavelength_env.game(mode="coop"))


@pytest.mark.parametrize(
    ("header", "tensors", "cause"),
    [
        ({"format_version": 4}, {}, "format version 4"),
        ({"options": None}, {}, "options cannot be None"),
        ({}, {"0.bias": np.full(4, np.nan)}, "not finite"),
        ({}, {"0.bias": np.zeros(5)}, "not those of a network"),
    ],
)
def test_an_altered_checkpoint_is_refused(path, header, tensors, cause):
    stored = read_tensors(path, 3)
    write_tensors(path, stored[0] | tensors, stored[1] | header)
    with pytest.raises(InputError, match=cause):
        agents.load(path, noria_env.game())


def test_damage_to_the_header_is_refused_or_harmless(path):
    data, rng, game, refused = path.read_bytes(), np.random.default_rng(0), noria_env.game(), 0
    for place in rng.integers(8 + int.from_bytes(data[:8], "little"), size=300):
        path.write_bytes(data[:place] + rng.bytes(1) + data[place + 1 :])
        try:
            np.testing.assert_equal(load_checkpoint(path, game).tensors, untrained(game).tensors)
        except InputError:
            refused += 1
    assert refused > 200


def test_a_pickle_is_not_run(path, tmp_path):
    class Payload:
        def __reduce__(self):
            return Path.touch, (tmp_path / "ran",)

    path.write_bytes(pickle.dumps(Payload()))
    with pytest.raises(InputError, match="not a checkpoint"):
        agents.load(path, noria_env.game())
    assert not (tmp_path / "ran").exists()


def test_the_sample_of_version_1_plays():
    game = wavelength_env.game()
    state = game.new(0)
    assert agents.load(SAMPLES / "run-v1", game).act(state.view(0))[0] in state.legal_actions()


@pytest.mark.parametrize("players", [2, 3, 4])
def test_the_sample_of_a_value_for_several_sizes_of_table_still_knows_how_to_win(players):
    game = noria_env.game(num_players=players)
    player = agents.load(f"master:1:{SAMPLES / 'value-checkpoint-v2.safetensors'}", game)
    assert one_against_many(game, player, agents.load("heuristic", game), 8, 0).win_shares.mean() > 0.6


@pytest.mark.parametrize("sample", [False, True])
def test_a_bare_name_plays_as_its_checkpoint_says_and_a_prefix_overrules_it(tmp_path, sample):
    game, path = wavelength_env.game(), tmp_path / "a.safetensors"
    save_checkpoint(path, constant(game, {"side 1": math.log(3)}), game, sample=sample)
    view = wavelength_env.batch(4000, seed=0).view(seed=0)
    shares = {name: agents.load(f"{name}{path}", game).act(view).mean() for name in ("", "sample:", "greedy:")}
    assert shares == pytest.approx({"": 0.75 if sample else 1, "sample:": 0.75, "greedy:": 1}, abs=0.03)


def test_the_checkpoints_of_earlier_versions_play_their_likeliest_action_and_that_of_version_3_samples():
    game = wavelength_env.game()
    assert not agents.load(SAMPLES / "run-v1", game).sample
    assert agents.load(SAMPLES / "run-v3", game).sample


def test_a_checkpoint_over_the_limit_is_neither_written_nor_read(path, monkeypatch):
    monkeypatch.setattr(checkpoints, "MAX_BYTES", 1000)
    monkeypatch.setattr("safetensors.safe_open", None)
    with pytest.raises(InputError, match="larger than the limit"):
        agents.load(path, noria_env.game())
    before = path.read_bytes()
    with pytest.raises(InputError, match="limit is 2 GB"):
        save_checkpoint(path, untrained(noria_env.game(), seed=1), noria_env.game())
    assert path.read_bytes() == before


@pytest.mark.parametrize(
    ("tensors", "cause"),
    [
        ({"layer.weight": np.zeros((2, 2)), "layer.bias": np.zeros(2)}, "must be named 0.weight"),
        ({"0.weight": np.zeros((2, 3)), "0.bias": np.zeros(3)}, "layer 0 has a weight of"),
        ({"0.weight": np.zeros((2, 3)), "0.bias": np.zeros(2)}, "has 458 inputs"),
        ({"0.weight": np.full((182, 458), np.nan), "0.bias": np.zeros(182)}, "not finite"),
    ],
)
def test_a_network_that_would_not_open_is_not_written(tmp_path, tensors, cause):
    with pytest.raises(InputError, match=cause):
        save_checkpoint(tmp_path / "a.safetensors", agents.Network(tensors), noria_env.game())
    assert not list(tmp_path.iterdir())
