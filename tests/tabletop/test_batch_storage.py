import copy
import json
import random
from pathlib import Path

import pytest

import noria_env
import wavelength_env
from tabletop import InputError
from tests.tabletop.tables import advance, both_games, contents, every_table, mid_game

SAMPLE = Path(__file__).parent.parent / "samples" / "batch-v1.json"
_JUNK = [
    None,
    True,
    -1,
    0,
    1,
    7,
    2**31,
    2**64,
    1.5,
    float("nan"),
    "",
    "ff",
    "f" * 17,
    "\x1b[2J\n",
    [],
    [0],
    {},
    {"a": 1},
]


def _stored(package, steps=25, **options):
    batch = package.batch(2, seed=0, **options)
    advance(batch, steps)
    return batch, json.loads(json.dumps(batch.to_dict()))


@every_table
def test_a_restored_batch_carries_on_exactly_into_later_games(package, options):
    batch, data = _stored(package, **options)
    other = package.batch(2, seed=99, **options)
    step, view = other.restore(data), batch.view()
    assert (step.observation == view.observation).all()
    assert (step.action_mask == view.action_mask).all()
    assert (step.to_move == view.seat).all()
    assert contents(advance(other, 900)) == contents(advance(batch, 900))
    assert other.to_dict() == batch.to_dict()
    assert contents(other.reset()) == contents(batch.reset())


def test_the_sample_of_version_1_opens(pig):
    batch = pig.batch(2, num_players=2)
    assert batch.restore(json.loads(SAMPLE.read_text())).to_move.tolist() == [1, 0]
    assert batch.seeds.tolist() == [0x2A, 0xFF]
    batch.step([1, 0])
    assert batch.state(0).scores() == [12, 7 + 9]


def test_no_version_means_version_1():
    batch, data = _stored(noria_env)
    other = noria_env.batch(2)
    other.restore({key: value for key, value in data.items() if key != "format_version"})
    assert other.to_dict() == batch.to_dict()


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda data: data.update(format_version=2), "format version 2 is unknown"),
        (lambda data: data.update(sead="0"), "unknown key 'sead'"),
        (lambda data: data["games"].pop(), "games: .* length >= 2"),
        (lambda data: data["games"][1].update(id=0), r"games\[1\].id must be 1 plus a multiple of 2"),
        (lambda data: data["games"][1].update(state=noria_env.game().new(0).to_dict()), r"games\[1\].* another game"),
        (
            lambda data: data["games"][0].update(state=mid_game(wavelength_env.game(), steps=10**6).to_dict()),
            r"games\[0\].state is over",
        ),
    ],
)
def test_damage_is_named(damage, cause):
    batch, data = _stored(wavelength_env)
    damage(data)
    with pytest.raises(InputError, match=cause):
        batch.restore(data)


def _damaged(value, rng):
    """A copy with one value, at any depth, replaced or left out."""
    if not (isinstance(value, dict | list) and value) or rng.random() < 0.03:
        return rng.choice(_JUNK)
    value, key = copy.copy(value), rng.choice(list(value) if isinstance(value, dict) else range(len(value)))
    if rng.random() < 0.05:
        del value[key]
    else:
        value[key] = _damaged(value[key], rng)
    return value


@both_games
def test_damaged_data_is_refused_whole_or_else_read_as_it_stands(package):
    (batch, data), rng, refused = _stored(package), random.Random(0), 0
    for _ in range(400):
        damaged, before = _damaged(data, rng), batch.to_dict()
        try:
            batch.restore(damaged)
        except InputError as error:
            assert str(error).isprintable()
            assert batch.to_dict() == before
            refused += 1
        else:
            assert batch.seeds.tolist() == [int(row["seed"], 16) for row in damaged["games"]]
            advance(batch, 100)  # with bounds checks on
    assert 200 < refused < 400
