"""What must hold in every position of a game, and the random play that looks for one where it does not."""

import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numba.core.errors import NumbaError

from tabletop.checking.guarded import Guarded, RuleError
from tabletop.checking.secrets import check_twin
from tabletop.core.game import Game
from tabletop.core.state import State
from tabletop.errors import InputError, brief, whole_number

GAMES = 300
LONGEST_GAME = 100_000  # moves, which is the most that a record holds
# Unless the user says how many games to play, the next two limit the work.
_MOST_LINES = 1_000_000  # of the rules, after which further games have no bounds checks
_MOST_MOVES = 10_000
_MOVES_EXAMINED = 1000  # in a game; the later ones are only played
_FEWEST_TWINS = 4  # of a game
_MOVES_FOR_A_TWIN = 8
_MOVES_QUOTED = 6


class Checked(NamedTuple):
    """What a check that found no fault has covered. It prints as a sentence."""

    game: str
    games: int
    moves: int
    guarded_games: int  # those that were played under bounds checks

    def __str__(self) -> str:
        found = f"{self.game}: no fault found in {self.games:,} random games, with {self.moves:,} moves"
        if self.guarded_games == self.games:
            return found
        return f"{found}. Bounds and secrets were checked in {self.guarded_games:,} of them"


def check_game(game: Game, *, games: int | None = None, seed: int = 0) -> Checked:
    """Play a game at random under bounds checks, and look for the mistakes that compiled code would hide.

    Args:
        game: Such as `pig.game(num_players=3)`. Only these options are checked.
        games: How many to play. By default it is up to 300, and in a large game only the first have bounds checks.
        seed: Fixes the games.

    Returns:
        How many `games` and `moves` were checked.

    Raises:
        InputError: A rule is at fault. The message names it, and the game and the move that show it.
    """
    if not isinstance(game, Game):
        raise InputError(f"game must be a game, such as noria_env.game(), not {brief(game)}")
    game.check_numeric()
    most = GAMES if games is None else whole_number("games", games, 1, 1_000_000)
    rng = np.random.default_rng(whole_number("seed", seed, 0, (1 << 64) - 1))
    guarded = Guarded(game)
    played = 0
    moves = 0
    guarded_games = 0
    while played < most and (games or moves < _MOST_MOVES):
        guarded.is_on = bool(games) or guarded.lines < _MOST_LINES
        deal = int(rng.integers(1_000_000_000))
        actions: list[int] = []
        try:
            _play(guarded, deal, actions, rng)
        except RuleError as error:
            raise InputError(f"{game.name}: {error} ({_occasion(game, deal, actions)})") from error
        except NumbaError as error:
            raise InputError(f"{game.name}: {_compiler_message(game, error)}") from error
        played += 1
        guarded_games += guarded.is_on
        moves += len(actions)
    return Checked(game.name, played, moves, guarded_games)


def _play(guarded: Guarded, deal: int, actions: list[int], rng: np.random.Generator) -> None:
    """`actions` gains each move before it is played, so that it leads to any fault."""
    state = guarded.new(deal)
    if state.is_over:
        raise RuleError("start", "leaves no seat to move")
    states = []
    while True:
        if not (state.is_over or state.mask.any()):
            raise RuleError("legal_actions", f"gives seat {state.seat} no legal action")
        if len(actions) < _MOVES_EXAMINED or state.is_over:
            _examine(guarded, state, rng)
            states.append(state)
        if state.is_over:
            break
        if len(actions) == LONGEST_GAME:
            advice = "set to_move to NOBODY, and at a limit on length also set truncated"
            raise RuleError("apply", f"never ends the game, in {LONGEST_GAME:,} random moves: {advice}")
        legal = state.legal_actions()
        actions.append(legal[rng.integers(len(legal))])
        state = guarded.after(state, actions[-1])
    if not guarded.is_on:
        return
    states = states[:_MOVES_EXAMINED]
    for _ in range(max(len(states) // _MOVES_FOR_A_TWIN, _FEWEST_TWINS)):
        check_twin(guarded, deal, states, actions, rng)


def _examine(guarded: Guarded, state: State, rng: np.random.Generator) -> None:
    game = guarded.game
    if not np.isin(state.mask, (0, 1)).all():
        raise RuleError("legal_actions", f"marks an action with {state.mask[state.mask != 0].max()}, and not with 1")
    if state.is_truncated and not state.is_over:
        raise RuleError("apply", "sets truncated, and leaves a seat to move")
    seats = {int(rng.integers(game.num_players)), max(state.seat, 0)}
    for seat in sorted(seats):
        _check_observation(guarded, state, seat)
    for team in range(game.num_teams):
        guarded.score(state, team)
    _check_storage(state)
    if not state.is_over:
        for seat in sorted(seats):
            resampled = _check_resample(guarded, state, seat, rng)
            if seat == state.seat:
                _check_heuristic(guarded, resampled, rng)


def _check_observation(guarded: Guarded, state: State, seat: int) -> None:
    layout = state.game.rules.OBSERVATION
    observation = guarded.observe(state, seat)
    outside = np.flatnonzero(~((observation >= layout.low) & (observation <= 1)))
    if len(outside):
        entry = outside[0]
        bounds = f"{layout.low[entry]:g} to 1"
        advice = "raise its limit in OBSERVATION, or make it signed"
        found = f"`{layout.names[entry]}` is {observation[entry]:g} after scaling for seat {seat}"
        raise RuleError("observe", f"goes out of bounds: {found}, outside {bounds}: {advice}")


def _check_storage(state: State) -> None:
    try:
        data = state.to_dict()
        restored = state.game.from_dict(json.loads(json.dumps(data)))
    except Exception as error:
        raise RuleError("to_dict", f"gives a state that `from_dict` cannot restore: {error}") from error
    difference = _difference(state, restored, range(state.game.num_players))
    if restored.to_dict() != data or restored.scores() != state.scores() or difference:
        raise RuleError("to_dict", f"and then `from_dict` change {difference or 'the state'}")


def _check_resample(guarded: Guarded, state: State, seat: int, rng: np.random.Generator) -> State:
    resampled = guarded.resample(state, seat, int(rng.integers(1 << 63)))
    guarded.observe(resampled, seat)
    difference = _difference(state, resampled, [seat])
    if difference:
        raise RuleError("resample", f"changes what the seat sees: {difference}")
    return resampled


def _difference(state: State, other: State, seats: Iterable[int]) -> str:
    """The first thing by which one of these seats could tell two states apart."""
    if state.seat != other.seat:
        return "`to_move`"
    for seat in seats:
        changed = np.flatnonzero(state.observe(seat) != other.observe(seat))
        if len(changed):
            return f"`{state.game.observation_names[changed[0]]}` for seat {seat}"
        if seat == state.seat and not np.array_equal(state.mask, other.mask):
            return f"the legal actions of seat {seat}"
    return ""


def _check_heuristic(guarded: Guarded, state: State, rng: np.random.Generator) -> None:
    game = guarded.game
    style = list(game.styles)[rng.integers(len(game.styles))]
    action = guarded.heuristic(state, style)
    if action not in state.legal_actions():
        raise RuleError("heuristic", f"is at fault: {game.engine.refusal(action, state.legal_actions())}")


def _occasion(game: Game, deal: int, actions: list[int]) -> str:
    occasion = f"seen in game.new({deal})"
    if len(actions) > _MOVES_QUOTED:
        return f"{occasion}, after {len(actions):,} random moves, the last {game.action_names[actions[-1]]!r}"
    if actions:
        return f"{occasion}, after " + ", ".join(repr(game.action_names[action]) for action in actions)
    return occasion


def _compiler_message(game: Game, error: NumbaError) -> str:
    """Numba's message has many lines, and the game's own place comes first."""
    text = re.sub(r"\x1b\[[0-9;]*m", "", str(error))
    ours = Path(__file__).parents[1]
    places = re.finditer(r'File "(.+?)", line (\d+):\s+def (\w+)', text)
    own = [place for place in places if not Path(place[1]).resolve().is_relative_to(ours)]
    advice = "mark each function with @rule, and make no arrays, lists or strings. Playing it shows numba's message"
    if not own:
        return f"the rules do not compile: {advice}"
    return f"`{own[0][3]}` does not compile, at {Path(own[0][1]).name} line {own[0][2]}: {advice}"
