import random
import re
import tomllib

import pytest
import tomli_w

import noria_env
from noria_env.rules import words
from noria_env.storage.components import SHIPPED_COMPONENTS
from tabletop import InputError
from tests.noria_env.positions import game_with, knowledge, own, position
from tests.playing import accepts, check_it_plays_to_the_end, damaged, legal, play
from tests.playthroughs import COMPONENTS

TEXT = COMPONENTS.read_text(encoding="utf-8")


@pytest.fixture
def load(tmp_path):
    def load(content, num_players=3):
        path = tmp_path / "mine.toml"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return noria_env.game(num_players=num_players, components=path)

    return load


def test_a_version_one_file_replaces_the_shipped_numbers(load):
    game = load(TEXT)
    state = game.new(0)
    assert (knowledge(state), own(state, "wheel")["m3"], state.to_dict()["market"]["city"]) == (9, "bonus", 2)
    state = play(position("s0=city", game=game, resources={"energy": 1}), "use s0", "invest settlement")
    assert (legal(state), own(state, "score")) == ({"pay energy"}, 1)


def test_the_options_default_to_the_shipped_ones(load):
    text = SHIPPED_COMPONENTS.read_text(encoding="utf-8")
    shorter, count = re.subn(r"(?m)^(start_res|start_steps|goods_per_kind|replace_discs|intrigue_base).*", "", text)
    assert count == 5 and load(shorter, 4).fingerprint == noria_env.game().fingerprint


SAVED_AS = {
    "byte-order mark": TEXT.encode("utf-8-sig"),
    "UTF-16": TEXT.encode("utf-16"),
    "Windows-1252": ("# Caffè\n" + TEXT).encode("cp1252"),
    "CRLF": TEXT.replace("\n", "\r\n"),
    "spaces and empty lines": TEXT.replace("\n", "  \n\n\t"),
    "capitals": TEXT.upper().replace("TRUE", "true"),
    "hyphens and spaces in keys": TEXT.replace("late_round", "late-round").replace("in_play", '"In play"'),
    "no-break spaces": TEXT.replace("in_play", '"In play"').replace(" ", "\xa0"),
    "spaces in words": TEXT.replace('"sail"', '" Sail "'),
    "decimal points": TEXT.replace("count = 3", "count = 3.0"),
    "another order": tomli_w.dumps(dict(reversed(tomllib.loads(TEXT).items()))),
    "no version": TEXT.replace("format_version = 1", ""),
}


@pytest.mark.parametrize("way", SAVED_AS)
@pytest.mark.filterwarnings("ignore:.*Windows-1252")
def test_components_are_the_same_however_they_were_saved(load, way):
    assert load(SAVED_AS[way]).board.tobytes() == noria_env.game(num_players=3, components=COMPONENTS).board.tobytes()


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("start_steps", "start_stpes", "game has an unknown key 'start_stpes': did you mean 'start_steps'"),
        ("[market]", "[markt]", "did you mean 'market'"),
        ("count = 3", "count = 3\nCount = 4", "the key 'count' appears twice"),
        ("count = 3", "", "factories has no key 'count'"),
        ("count = 3", "count = 3,5", "not valid TOML.*line 24"),
        ("count = 3", "count = 2.5", "factories.count cannot be 2.5: .*int"),
        ("count = 3", "count = true", "factories.count cannot be True: .*int"),
        ("count = 3", "count = 4", "factories.income must be a list of 5 items"),
        ("[8, 6, 5]", "[8, 6, 101]", r"game.rounds\[2\] cannot be 101: .* <= 100"),
        ("start_knowledge = 9", "start_knowledge = 4294967305", "start_knowledge cannot be 4294967305: .* <= 1000"),
        ("start_steps = 2", "start_steps = 10", "start_steps cannot be 10: .* <= 9"),
        ("replace_discs = true", 'replace_discs = "no"', "replace_discs cannot be 'no': .*bool"),
        ("[1, 1, 2]", "[]", "intrigue_base: .* length >= 1"),
        ('"resource", "tool"', '"", "tool"', "'resource' in exactly 3 slots, not 2"),
        ('["piston"]', '["pistol"]', r"tiles\[1\].spaces\[2\]\[0\] cannot be 'pistol': did you mean 'piston'"),
        ('["piston"]', "[], []", "spaces: .* length <= 4"),
        ("in_play = [2, 3, 3]", "in_play = [2, 3, 5]", "from 0 to 4"),
        ("ship_supply = 9", "ship_supply = 3", "ship_supply cannot be 3: .* >= 4"),
        ("format_version = 1", "format_version = 2", "format version 2 is unknown"),
        pytest.param("count = 3", "count = " + "[" * 5000, "not valid TOML", id="deep lists"),
        pytest.param("[game]", f"[{'a.' * 450}a]\n{'a.' * 450}a = 1\n[game]", "unknown key 'a'", id="deep keys"),
        pytest.param("[game]", "#" * 2**20, "larger than the limit of 1 MB", id="large"),
    ],
)
def test_a_mistake_is_refused_with_its_file_its_key_or_line_and_its_cause(load, old, new, cause):
    with pytest.raises(InputError, match=rf"mine\.toml.*{cause}"):
        load(TEXT.replace(old, new, 1))


def test_every_number_of_the_file_is_read(load):
    numbers = [match for match in re.finditer(r"-?\d+", TEXT) if match.start() > TEXT.index("start_knowledge")]
    by_players = [re.search(rf"{key} = .*", TEXT) for key in ("stock", "in_play")]
    numbers = [one for one in numbers if not any(line.start() < one.start() < line.end() for line in by_players)]
    games = [accepts(load, f"{TEXT[: one.start()]}{int(one[0]) + 1}{TEXT[one.end() :]}") for one in numbers]
    assert games.count(None) == 1  # one more factory needs one more income
    assert len({game.fingerprint for game in (load(TEXT), *games) if game}) == len(numbers)


def test_damaged_components_are_refused_or_play_to_the_end(load):
    rng, data, accepted = random.Random(0), tomllib.loads(TEXT), 0
    shipped = tomllib.loads(SHIPPED_COMPONENTS.read_text(encoding="utf-8"))
    for seed in range(150):
        changed = damaged(data, rng, donor=shipped, numbers=(0, 0, 9, 100, 1000, -1000))
        if "None" not in repr(changed) and (game := accepts(load, tomli_w.dumps(changed), 2 + seed % 3)):
            check_it_plays_to_the_end(game.new(seed), seed)
            accepted += 1
    assert 25 < accepted < 120


def test_damaged_bytes_load_or_are_refused_in_one_line(load):
    rng, accepted = random.Random(0), 0
    for _ in range(200):
        data, place = bytearray(TEXT.encode()), rng.randrange(len(TEXT))
        data[place : place + rng.randint(0, 2)] = bytes([rng.choice(b'"[]{},=.#\n\0\x1b\xff-9 ')])
        accepted += bool(accepts(load, data))
    assert 0 < accepted < 200


@pytest.mark.parametrize("number", [0, 1000])
def test_components_at_their_limits_play_to_the_end(number):
    is_most, space = bool(number), ["lamp"] * min(number, 3)
    tile = {"ships": dict.fromkeys(words.RESOURCES, number), "spaces": [space] * 4}
    game = game_with(
        game={"rounds": [100 if is_most else 1] * 3, "start_knowledge": number, "start_steps": 9 * is_most},
        market={"stock": [number] * 3, "price": dict.fromkeys(words.KINDS, 0)},
        factories={"count": 36 * is_most, "income": [number // 100] * (1 + 36 * is_most)},
        chambers={name: [number] * 5 for name in words.CHAMBERS},
        islands={"in_play": [9 * is_most] * 3, "ship_supply": max(number, 4), "tiles": [tile] * 64 * is_most},
    )
    check_it_plays_to_the_end(game.new(0), 0)


@pytest.mark.parametrize("options", [{"num_players": 1}, {"num_players": 5}, {"components": 3}, {"rounds": 3}])
def test_a_bad_option_is_refused(options):
    with pytest.raises(InputError):
        noria_env.game(**options)
