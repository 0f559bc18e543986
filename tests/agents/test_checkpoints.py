import pickle
from pathlib import Path

import numpy as np
import pytest

import agents
import noria_env
import wavelength_env
from agents.networks.checkpoints import load_checkpoint, read_tensors, save_checkpoint, write_tensors
from tabletop import InputError
from tabletop.core.matches import one_against_many
from tests.agents.networks import untrained

SAMPLES = Path(__file__).parents[1] / "samples"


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
        ({"format_version": 3}, {}, "format version 3"),
        ({"options": None}, {}, "options cannot be None"),
        ({}, {"0.bias": np.full(4, np.nan)}, "not finite"),
        ({}, {"0.bias": np.zeros(5)}, "not those of a network"),
    ],
)
def test_an_altered_checkpoint_is_refused(path, header, tensors, cause):
    stored = read_tensors(path, 1)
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
