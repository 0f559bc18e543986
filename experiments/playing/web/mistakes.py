"""Each seat's chance of winning throughout a record, and the turns that cost most of it, as `master` sees them."""

import itertools
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from agents.networks.checkpoints import read_checkpoint
from agents.players.shipped import find_master
from experiments.playing.history import Played, Turn, play_and_note, summary, turns
from tabletop.core.game import Game
from tabletop.core.state import State
from tabletop.display.replays import GameRecord
from tabletop.errors import InputError
from tabletop.language.conversation import Said

JUDGE = "master"
LEAST_FALL = 0.03  # of a player's chance, in a turn that is marked
LEAST_GAIN = 0.05  # of the better turn over it. A chance has noise of about 0.02.
_MARKED = 3  # turns of each seat
_GUESSES = 8  # at what a turn will reveal
_UNTRAINED = "master was not trained on these components, so its chances and its advice may be far off."


class Better(NamedTuple):
    """A better way to play a turn, from move `start` on. Its actions stop at one that reveals a secret."""

    start: int
    actions: list[str]
    chance: float
    is_whole: bool


def judged(judge: Any, record: GameRecord, history: Sequence[Played]) -> dict[str, Any]:
    """`chances` has a row for the start and for each move. The costliest of the `mistakes` comes first."""
    verdicts = _Verdicts(judge, record, history)
    whole = turns(history)
    return {
        "chances": verdicts.chances.tolist(),
        "rounds": _rounds(whole),
        "mistakes": verdicts.mistakes(whole),
        "doubt": "" if _was_trained_on(record.game) else _UNTRAINED,
    }


class _Verdicts:
    def __init__(self, judge: Any, record: GameRecord, history: Sequence[Played]) -> None:
        self._judge = judge
        self._record = record
        self._history = history
        self._states = [scene.state.clone() for scene in record.scenes()]
        self._reveals = record.scene_after(0).reveals
        self.chances: np.ndarray = judge.chances(self._states)

    def mistakes(self, played: Sequence[Turn]) -> list[dict[str, Any]]:
        found: list[dict[str, Any]] = []
        for turn in sorted(played, key=self._fall, reverse=True):
            is_unfinished = turn.end == len(self._history) and self._states[-1].to_move == turn.seat
            has_enough = sum(one["seat"] == turn.seat for one in found) == _MARKED
            if is_unfinished or has_enough or self._fall(turn) < LEAST_FALL:
                continue
            better = next(self._improvements(turn), None)
            if better:
                found.append(self._described(turn, better))
        return found

    def _fall(self, turn: Turn) -> float:
        return float(self.chances[turn.start, turn.seat] - self.chances[turn.end, turn.seat])

    def _improvements(self, turn: Turn) -> Iterator[Better]:
        """A turn is judged in parts, which end where it revealed a secret, so that bad luck is no mistake."""
        actions = self._record.actions
        cuts = [move for move in range(turn.start + 1, turn.end) if self._reveals(actions[move - 1])]
        for start, end in itertools.pairwise([turn.start, *cuts, turn.end]):
            state = self._states[start]
            played = list(actions[start:end])
            best = self._judge.best_turn(state)
            proposed = [state.game.action_names[action] for action in best.actions]
            if proposed == played[: len(proposed)]:
                continue
            chance = self._outlook(state, proposed)
            to_beat = max(self.chances[turn.end, turn.seat], self._outlook(state, played))
            if chance >= to_beat + LEAST_GAIN:
                yield Better(start, proposed, chance, best.is_whole)

    def _outlook(self, state: State, actions: Sequence[str]) -> float:
        """The mover's chance once these actions are played, and the judge has finished the turn. It uses no secret."""
        seat = state.seat
        ends = []
        for guess in range(_GUESSES if self._reveals(actions[-1]) else 1):
            end = state.resample(seat, guess)
            for name in actions:
                end.apply(name)
            while end.to_move == seat:
                for action in self._judge.best_turn(end).actions:
                    end.apply(action)
            ends.append(end)
        return float(self._judge.chances(ends)[:, seat].mean())

    def _described(self, turn: Turn, better: Better) -> dict[str, Any]:
        scene = self._record.scene_after(better.start)
        tried = [play_and_note(scene, Said(action)) for action in better.actions]
        moves = [*self._history[turn.start : better.start], *tried]
        played = self._history[turn.start : turn.end]
        pairs = zip(played, moves, strict=False)
        own, other = next((own, other) for own, other in pairs if own.said.action != other.said.action)
        return turn._asdict() | {
            "before": float(self.chances[turn.start, turn.seat]),
            "played": _line(played, self.chances[turn.end, turn.seat]),
            "better": _line(moves, better.chance) | {"is_whole": better.is_whole},
            "instead": {"played": own.told, "better": other.told},
        }


def _line(moves: Sequence[Played], chance: float) -> dict[str, Any]:
    return {"chance": float(chance), "summary": summary(moves), "moves": [played.told for played in moves]}


def _rounds(played: Sequence[Turn]) -> list[dict[str, int]]:
    """The move at which each period with a number begins, such as "Round 3"."""
    starts: dict[int, int] = {}
    for turn in played:
        number = turn.period.rpartition(" ")[2]
        if number.isdecimal():
            starts.setdefault(int(number), turn.start)
    return [{"number": number, "start": start} for number, start in starts.items()]


def _was_trained_on(game: Game) -> bool:
    """Read as a user's own, the shipped checkpoint is refused unless its fingerprint is the game's."""
    try:
        read_checkpoint(find_master(game), game)
    except InputError:
        return False
    return True
