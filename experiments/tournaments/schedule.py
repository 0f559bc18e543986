"""Who plays which deal from which seat, cut into chunks that are the same wherever they are played."""

from typing import NamedTuple

import numpy as np

from experiments.tournaments.plan import Kind, Plan
from tabletop.errors import InputError

_PERIOD = 5000  # deals, after which the choice of who meets whom repeats
_CHUNKS, _SMALLEST_CHUNK, _LARGEST_CHUNK = 16, 64, 2048
_GAMES_FOR_EACH_PLAYER = 60  # in a chunk, past the first few players: with fewer, calls cost more than thinking
_LINE_UPS, _SEEDS, _PLAY, _IDS, _TURNS = range(5)
Key = tuple[Kind, int]


class Chunk(NamedTuple):
    """Whole deals, played in one batch. The arrays are by game."""

    kind: Kind
    numbers: np.ndarray
    deals: np.ndarray
    seeds: np.ndarray  # for `game.new`
    line_ups: np.ndarray  # the index of a player for each of `Plan.places`
    first_id: int  # the `game_id` that players see
    stream: np.random.SeedSequence  # for the players' random numbers

    @property
    def key(self) -> Key:
        return self.kind, int(self.numbers[0])


def rounded_games(games: int, field: int, teams: int) -> int:
    """A deal is played in every rotation of seats or, in co-op, by every player."""
    each = field if teams == 1 else teams
    games = -(-games // each) * each
    if games < field:
        raise InputError(f"{field} players need at least {-(-field // each) * each} games, so that each has a deal")
    return games


def chunks(plan: Plan) -> list[Chunk]:
    field, teams = len(plan.players), plan.num_teams
    if plan.is_coop:
        line_ups = np.tile(np.arange(field)[:, None], (plan.games // field, 1, 1))
    else:
        tables = balanced_tables(field, teams, plan.games // teams, np.random.default_rng(_stream(plan, _LINE_UPS)))
        line_ups = _rotations(tables)
    pairs = np.indices((field, field)).reshape(2, -1).T
    places = plan.places(Kind.ALONE)
    lone = _rotations(pairs[pairs[:, 0] != pairs[:, 1]][:, [0] + [1] * (places - 1)]).reshape(-1, places)
    by_kind = line_ups, np.tile(pairs, (plan.cross_play, 1, 1)), np.tile(lone, (plan.alone, 1, 1))
    return [chunk for kind in plan.kinds for chunk in _cut(plan, by_kind[kind], kind)]


def turns(plan: Plan, player: int, deals: np.ndarray) -> np.ndarray:
    """Which of a pooled player's runs plays each deal. Each has its turn, in an order that no rival shares."""
    runs = np.arange(max(len(plan.players[player].runs), 1))
    rng = np.random.default_rng(_stream(plan, _TURNS, player))
    return rng.permuted(np.tile(runs, (_PERIOD, 1)), axis=1).take(deals, mode="wrap")


def _rotations(tables: np.ndarray) -> np.ndarray:
    """By table, rotation and place. Whoever was first has place K in rotation K."""
    return np.stack([np.roll(tables, turn, axis=1) for turn in range(tables.shape[1])], axis=1)


def balanced_tables(field: int, teams: int, deals: int, rng: np.random.Generator) -> np.ndarray:
    """Each place goes to a player who has had fewest, and of those to one who has met this table least."""
    tables = np.empty((min(deals, _PERIOD // field * field), teams), np.int64)
    played, met = np.zeros(field), np.zeros((field, field))
    for table in tables:
        here, luck = np.zeros(field), rng.random(field)
        for place in range(teams):
            table[place] = chosen = np.lexsort((luck, met @ here, played, here))[0]
            here[chosen] += 1
            played[chosen] += 1
        met += np.outer(here, here)
    return rng.permuted(np.resize(tables, (deals, teams)), axis=1)  # nobody always sits after the same rival


def _cut(plan: Plan, line_ups: np.ndarray, kind: Kind) -> list[Chunk]:
    """`line_ups` is by deal, game of that deal, and place."""
    deals, each, places = line_ups.shape
    size = np.clip(deals * each // _CHUNKS, _SMALLEST_CHUNK, _LARGEST_CHUNK)
    size = -(-max(int(size), _GAMES_FOR_EACH_PLAYER * (len(plan.players) - 3)) // each) * each
    seeds, ids = (_first(plan, purpose, kind) for purpose in (_SEEDS, _IDS))  # an id must not tell its seed
    by_game, found = line_ups.reshape(-1, places), []
    for start in range(0, len(by_game), size):
        numbers = np.arange(start, min(start + size, len(by_game)))
        stream, deal = _stream(plan, _PLAY, kind, start), numbers // each
        found.append(Chunk(kind, numbers, deal, seeds + deal, by_game[numbers], ids + start, stream))
    return found


def _first(plan: Plan, *purpose: int) -> int:
    """The start of a run of numbers. It is below 10^15, so that a spreadsheet keeps every digit."""
    return int(_stream(plan, *purpose).generate_state(1, np.uint64)[0]) >> 16


def _stream(plan: Plan, *purpose: int) -> np.random.SeedSequence:
    return np.random.SeedSequence(plan.seed, spawn_key=purpose)
