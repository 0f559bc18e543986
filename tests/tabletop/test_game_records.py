import json
import random
from pathlib import Path

import pytest

import noria_env
import wavelength_env
from experiments.games import built_in_game
from tabletop import InputError
from tabletop.display.replays import GameRecord, read_record, record_from
from tests.noria_env.positions import game_with
from tests.playing import accepts, damaged, play
from tests.records import random_record

SAMPLE = Path(__file__).parents[1] / "samples" / "record-v1.json"


def read(data):
    return record_from(data, "game.json", built_in_game)


@pytest.mark.parametrize("seed", [0, 2**64 - 1, 2**80])
@pytest.mark.parametrize("package", [noria_env, wavelength_env])
def test_a_saved_record_replays_exactly(package, seed, tmp_path):
    record = random_record(package.game(), seed)
    record.save(tmp_path / "game.json")
    loaded = read_record(tmp_path / "game.json", built_in_game)
    played = play(record.game.new(seed), *record.actions)
    assert played.is_over and loaded.scene_after(len(loaded.actions)).state.to_dict() == played.to_dict()


def test_the_sample_opens_with_its_typed_clue_and_remark():
    record = read_record(SAMPLE, built_in_game)
    assert (record.players, record.seed, record.words) == (["North", "South"], 7, {2: "Café crème", 3: "just a hunch"})
    assert "Clue: Café crème" in record.scene_after(2).text(1)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"format_version": 5}, "format version 5 is unknown"),
        ({"people": [12]}, "a seat in people must be"),
        ({"places": {"0": 61.5}}, "places has the key .0., which is not the number of a move"),
        ({"fallbacks": {"1": "random"}}, "fallbacks.1 cannot be .random.: did you mean .random_move"),
        ({"places": {"1": 101}}, "places"),
        ({"game": "tabletop/noria-v7"}, "this release plays tabletop/noria-v0"),
        ({"game": "tabletop/os:system-v0"}, "there is no game 'os:system'"),
        ({"options": {"num_player": 2}}, "did you mean 'num_players'"),
        ({"options": {"self": 2}}, "self"),
        ({"seed": 1.8e19}, "seed must be a whole number"),
        ({"actions": ["start energy", "end turn"]}, "move 2: 'end turn' .* is illegal now"),
        ({"actions": ["start enrgy"]}, "move 1: .* did you mean 'start energy'"),
        ({"actions": [0]}, "move 1: noria has no action 0"),
        ({"actions": ["start energy"]}, "after move 1 the game is not over"),
        ({"scores": [999, 0, 0, 0]}, r"are \[999, 0, 0, 0\], but after move \d+ the game ends"),
        ({"words": {"1": "hello"}}, "move 1: a move of noria takes no words"),
        ({"words": {"0": "hello"}}, "not the number of a move"),
        ({"players": ["alone"]}, "players: .* length >= 4"),
        ({"actions": ["end turn"] * 100_001}, "actions: .* length <= 100000"),
    ],
)
def test_a_damaged_record_is_refused_with_the_cause(changes, cause):
    with pytest.raises(InputError, match=f"^game.json.*{cause}"):
        read(random_record(noria_env.game()).to_dict() | changes)


def test_a_record_for_other_components_is_refused():
    data = random_record(game_with(game={"start_knowledge": 2})).to_dict()
    with pytest.raises(InputError, match="other components"):
        read(data | {"options": {}})


def test_an_illegal_move_is_refused_even_where_the_game_would_forgive_it():
    with pytest.raises(InputError, match="move 1: 'end turn'"):
        read(GameRecord(noria_env.game(illegal="random"), 0, []).to_dict() | {"actions": ["end turn"]})


def test_a_file_cut_short_anywhere_is_refused(tmp_path):
    whole = SAMPLE.read_bytes().rstrip()
    for length in range(0, len(whole), 9):
        (tmp_path / "cut.json").write_bytes(whole[:length])
        assert accepts(read_record, tmp_path / "cut.json", built_in_game) is None


def test_fuzzed_records_are_refused_or_read_as_written():
    rng, accepted = random.Random(0), 0
    originals = [random_record(noria_env.game(num_players=2), 1, 30).to_dict(), json.loads(SAMPLE.read_text())]
    for _ in range(250):
        data = damaged(rng.choice(originals), rng, donor=rng.choice(originals), numbers=[0, 2, 3])
        if record := accepts(read, data):
            assert (record.seed, record.actions) == (data["seed"], data["actions"])
            assert record.scene_after(len(record.actions)).picture(None)
            accepted += 1
    assert 0 < accepted < 125
