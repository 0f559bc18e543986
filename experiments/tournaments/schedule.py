"""Who plays which deal from which seat, cut into chunks that are the same wherever they are played."""

import itertools
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from experiments.tournaments.plan import MAX_GAMES, Kind, Plan, Stage
from experiments.tournaments.seating import balanced_tables, rotations

ABSENT = -1  # in a line-up, for a player that left before it had finished a game
_CHUNK_GROWTH = 8  # a chunk is at most an eighth of the games before it in its stage
_LINE_UPS, _SEEDS, _PLAY, _IDS, _TURNS = range(5)
_TURNS_PERIOD = 5000


class Chunk(NamedTuple):
    """Games that are played in one batch. The arrays are by game."""

    kind: Kind
    numbers: np.ndarray
    deals: np.ndarray
    seeds: np.ndarray  # for `game.new`
    line_ups: np.ndarray  # the index of a player for each of `Plan.places`
    ids: np.ndarray  # the `game_id` that players see
    newest: int  # the number of the last player to have joined, when it was scheduled


def chunks(plan: Plan, kind: Kind) -> list[Chunk]:
    """In the order of their games' numbers, which count up from 0."""
    first_seed = _first(plan, _SEEDS, kind)
    first_id = _first(plan, _IDS, kind)  # an id must not tell its seed
    index = np.full(unused_number(plan), ABSENT)
    index[plan.numbers] = np.arange(len(plan.players))
    found = []
    start = 0
    for stage, deals, line_ups in _scheduled(plan, kind):
        for rows in _cut(stage, plan.rotations(kind)):
            numbers = start + rows
            seeds = first_seed + deals[rows]
            players = index[line_ups[rows]]
            found.append(Chunk(kind, numbers, deals[rows], seeds, players, first_id + numbers, max(stage.players)))
        start += stage.games
    return found


def unused_number(plan: Plan) -> int:
    """The lowest above those of all the players that have ever been scheduled."""
    return 1 + max(plan.numbers + [max(stage.players) for stage in plan.stages])


def shared_deals(deals: np.ndarray) -> np.ndarray:
    """The deal that each game would have had, if copies of a player got no fresh ones."""
    return deals % MAX_GAMES


def games_short(plan: Plan, kind: Kind, players: Sequence[int], deals: int) -> int:
    """Of cross-play or lone games: how many more it takes for every pair of these players to have so many deals."""
    played: Counter[tuple[int, ...]] = Counter()
    for stage in plan.stages_of(kind):
        _next_in_turn(plan, stage, played)
    return plan.rotations(kind) * sum(max(deals - played[table], 0) for table in _tables(plan, kind, players))


def play_stream(plan: Plan, chunk: Chunk) -> np.random.SeedSequence:
    """For the players' random numbers."""
    return _stream(plan, _PLAY, chunk.kind, int(chunk.numbers[0]))


def turns(plan: Plan, player: int, deals: np.ndarray) -> np.ndarray:
    """Which of a pooled player's runs plays each deal. Each has its turn, in an order that no rival shares."""
    entry = plan.players[player]
    runs = np.arange(max(len(entry.runs), 1))
    rng = np.random.default_rng(_stream(plan, _TURNS, entry.number))
    order = rng.permuted(np.tile(runs, (_TURNS_PERIOD, 1)), axis=1).ravel()
    return order[deals % len(order)]


def _scheduled(plan: Plan, kind: Kind) -> Iterator[tuple[Stage, np.ndarray, np.ndarray]]:
    """Each stage, with the deal and the line-up of each of its games. Players go by their numbers here."""
    earlier = np.empty((0, plan.places(kind)), np.int64)
    played: Counter[tuple[int, ...]] = Counter()
    for stage in plan.stages_of(kind):
        if kind == Kind.RATED and not plan.is_coop:
            tables = _balanced(plan, stage, earlier)
            deals = len(earlier) + np.arange(len(tables))
            earlier = np.concatenate([earlier, tables])
        else:
            deals, tables = _next_in_turn(plan, stage, played)
        line_ups = tables[:, None] if kind == Kind.CROSS_PLAY else rotations(tables)
        deals = np.repeat(deals, plan.rotations(kind))
        if kind == Kind.RATED:
            deals += MAX_GAMES * _repeats(stage, line_ups)
        yield stage, deals, line_ups.reshape(len(deals), -1)


def _balanced(plan: Plan, stage: Stage, earlier: np.ndarray) -> np.ndarray:
    players = np.array(stage.players)
    seats = (earlier[:, :, None] == players).sum(axis=1, dtype=float)
    purpose = (_LINE_UPS, len(earlier)) if len(earlier) else (_LINE_UPS,)
    rng = np.random.default_rng(_stream(plan, *purpose))
    teams = plan.num_teams
    tables = balanced_tables(len(players), teams, stage.drawn // teams, rng, seats)
    return players[tables[: stage.games // teams]]


def _tables(plan: Plan, kind: Kind, players: Sequence[int]) -> list[tuple[int, ...]]:
    """Of the kinds in which every table plays the same deals: co-op, cross-play and alone."""
    if kind == Kind.CROSS_PLAY:
        return list(itertools.product(players, repeat=2))
    if kind == Kind.ALONE:
        others = plan.places(kind) - 1
        return [(lone, *[among] * others) for lone, among in itertools.permutations(players, 2)]
    return [(player,) for player in players]


def _next_in_turn(plan: Plan, stage: Stage, played: Counter[tuple[int, ...]]) -> tuple[np.ndarray, np.ndarray]:
    """The earliest deals that any tables have yet to play, and those tables. `played` counts them."""
    tables = _tables(plan, stage.kind, stage.players)
    count = stage.games // plan.rotations(stage.kind)
    begun = np.array([played[table] for table in tables])
    every_deal = np.arange(begun.max() + count // len(tables) + 1)
    deals, chosen = (index[:count] for index in np.nonzero(every_deal[:, None] >= begun))
    played.update(dict(zip(tables, np.bincount(chosen, minlength=len(tables)).tolist(), strict=True)))
    return deals, np.array(tables)[chosen]


def _repeats(stage: Stage, line_ups: np.ndarray) -> np.ndarray:
    """For each game, how many earlier ones of its deal have the same players in the same seats, but for their labels.

    `line_ups` is by table, rotation and place.
    """
    by_number = np.zeros((max(stage.players) + 1, 2), np.int64)
    for place, (player, original) in enumerate(zip(stage.players, stage.originals, strict=True)):
        by_number[player] = (original, stage.originals[:place].count(original))
    if line_ups.shape[2] == 1:  # in co-op each copy has a table to itself
        return by_number[line_ups.ravel(), 1]
    originals = by_number[line_ups, 0]
    repeats = np.zeros(line_ups.shape[:2], np.int64)
    for first, second in itertools.combinations(range(line_ups.shape[1]), 2):
        repeats[:, second] += (originals[:, first] == originals[:, second]).all(axis=1)
    return repeats.ravel()


def _cut(stage: Stage, unit: int) -> Iterator[np.ndarray]:
    """Chunks start small and grow, so that slow players finish games early, and fast ones get large batches."""
    start = 0
    while start < stage.games:
        size = max(start // _CHUNK_GROWTH // unit * unit, stage.smallest_chunk)
        end = min(start + min(size, stage.largest_chunk), stage.games)
        yield np.arange(start, end)
        start = end


def _first(plan: Plan, *purpose: int) -> int:
    """The start of a run of numbers. It is below 10^15, so that a spreadsheet keeps every digit."""
    return int(_stream(plan, *purpose).generate_state(1, np.uint64)[0]) >> 16


def _stream(plan: Plan, *purpose: int) -> np.random.SeedSequence:
    return np.random.SeedSequence(plan.seed, spawn_key=purpose)
