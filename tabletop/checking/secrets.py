"""Finding a secret that `resample` keeps.

A game's twin differs from it in one random number, or in one move. While a seat has seen the same in both, it cannot
tell them apart, so `resample` must give that seat the same spread of states for both.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from tabletop.checking.guarded import Guarded, Luck, RuleError
from tabletop.core.state import State

_MOVES_FOLLOWED = 12
_RESAMPLES = 200
_CLEAR_DIFFERENCE = 0.35  # between two frequencies among so many resamples: seven standard errors
_PLAYOUTS = 8
_MOVES_IN_A_PLAYOUT = 300


def check_twin(
    guarded: Guarded, seed: int, states: Sequence[State], actions: Sequence[int], rng: np.random.Generator
) -> int:
    """Try one twin of the game that has these states. Returns how many of its decisions could be compared."""
    step = int(rng.integers(len(states))) if rng.random() < 0.7 else 0
    twin, seats = _twin(guarded, seed, states, actions, step, rng)
    compared = 0
    for state, action in zip(states[step : step + _MOVES_FOLLOWED], actions[step:], strict=False):
        seats = {seat for seat in seats if _looks_alike(guarded, state, twin, seat)}
        if not seats or not twin.mask[action]:
            break
        if state.seat in seats:
            _compare(guarded, state, twin, rng)
            compared += 1
        twin = guarded.after(twin, action)
    return compared


def _twin(
    guarded: Guarded, seed: int, states: Sequence[State], actions: Sequence[int], step: int, rng: np.random.Generator
) -> tuple[State, set[int]]:
    """Another state than `states[step]` with the same past, and the seats that may not know the difference."""
    seats = set(range(guarded.game.num_players))

    def replayed(luck: Luck | None) -> State:
        if step == 0:
            return guarded.new(seed, luck)
        return guarded.after(states[step - 1], actions[step - 1], luck)

    replayed(None)
    if guarded.draws and (step == 0 or rng.random() < 0.7):
        return replayed(Luck(int(rng.integers(guarded.draws)), int(rng.integers(1 << 63)))), seats
    if step == 0:
        return states[0], set()
    before = states[step - 1]
    others = [action for action in before.legal_actions() if action != actions[step - 1]]
    if not others:
        return before, set()
    return guarded.after(before, int(rng.choice(others))), seats - {before.seat}


def _looks_alike(guarded: Guarded, state: State, twin: State, seat: int) -> bool:
    if state.seat != twin.seat or (seat == state.seat and not np.array_equal(state.mask, twin.mask)):
        return False
    return np.array_equal(state.observe(seat), guarded.observe(twin, seat))


def _compare(guarded: Guarded, state: State, twin: State, rng: np.random.Generator) -> None:
    seat = state.seat
    guarded.resample(twin, seat, 0)
    seeds = rng.integers(1 << 63, size=_RESAMPLES).astype(np.uint64)
    ours, theirs = (dict(_fields(_resampled(one, seeds))) for one in (state, twin))
    kept = [name for name in ours if _differ(ours[name], theirs[name])]
    if kept and _difference_shows(guarded, state, twin, rng):
        raise RuleError(
            "resample",
            f"keeps a secret: seat {seat} cannot see all of `{kept[0]}`, yet what `resample` gives it depends on the "
            "true value, so search would cheat. Draw it again there, or show it in `observe`",
        )


def _resampled(state: State, seeds: np.ndarray) -> np.ndarray:
    engine = state.game.engine
    rows = np.tile(state.data, (len(seeds), 1))
    engine.kernels.resample(rows, engine.board_bytes, np.full(len(seeds), state.seat), seeds)
    return engine.records(rows)


def _fields(records: np.ndarray, prefix: str = "") -> Iterator[tuple[str, np.ndarray]]:
    """Each field of numbers, by resample and entry."""
    for name in records.dtype.names or ():
        values = records[name]
        if values.dtype.names:
            yield from _fields(values, f"{prefix}{name}.")
        else:
            yield prefix + name, values.reshape(len(values), -1)


def _differ(ours: np.ndarray, theirs: np.ndarray) -> bool:
    """Whether some entry has another distribution. A shuffle in place gives other states, and the same distribution."""
    for entry in np.flatnonzero((ours != theirs).any(axis=0)):
        one = np.sort(ours[:, entry])
        other = np.sort(theirs[:, entry])
        values = np.concatenate([one, other])
        gaps = np.searchsorted(one, values, "right") - np.searchsorted(other, values, "right")
        if np.abs(gaps).max() > _CLEAR_DIFFERENCE * len(one):
            return True
    return False


def _difference_shows(guarded: Guarded, state: State, twin: State, rng: np.random.Generator) -> bool:
    """Whether two resampled games can go differently. What is left in room for working is no secret."""
    seat = state.seat
    for seed in rng.integers(1 << 63, size=_PLAYOUTS).tolist():
        one = guarded.resample(state, seat, seed)
        other = guarded.resample(twin, seat, seed)
        for _ in range(_MOVES_IN_A_PLAYOUT):
            if not _looks_alike(guarded, one, other, max(one.seat, 0)) or one.scores() != other.scores():
                return True
            if one.is_over:
                break
            action = int(rng.choice(one.legal_actions()))
            one = guarded.after(one, action)
            other = guarded.after(other, action)
    return False
