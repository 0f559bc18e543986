"""Each seat's chance of winning throughout a record, and the turns that cost most of it, as `master` sees them."""

from collections.abc import Sequence
from typing import Any

from experiments.playing.history import Played, Turn, play_and_note, summary, turns
from tabletop.display.replays import GameRecord
from tabletop.language.conversation import Said

JUDGE = "master"
_MARKED = 3  # turns of each seat
_LEAST_COST = 0.01  # of a turn that is worth marking


def judged(judge: Any, record: GameRecord, history: Sequence[Played]) -> dict[str, Any]:
    """`chances` has a row for the start and for each move. The costliest of the `mistakes` comes first."""
    states = [scene.state.clone() for scene in record.scenes()]
    whole = turns(history)
    if whole and whole[-1].seat == states[-1].to_move:  # the record stops in mid-turn
        whole.pop()
    chances = judge.chances(states)
    ends = [turn.end for turn in whole]
    best = {turn: judge.best_turn(states[turn.start]) for turn in whole}
    costs = {turn: best[turn].chances[turn.seat] - chances[turn.end, turn.seat] for turn in whole}
    mistakes: list[dict[str, Any]] = []
    for turn in sorted(whole, key=lambda turn: -costs[turn]):
        actions = [record.game.action_names[action] for action in best[turn].actions]
        differs = actions != list(record.actions[turn.start : turn.end][: len(actions)])
        if differs and costs[turn] >= _LEAST_COST and sum(one["seat"] == turn.seat for one in mistakes) < _MARKED:
            played = _line(history[turn.start : turn.end], chances[turn.end, turn.seat])
            better = _line(_tried(record, turn, actions), best[turn].chances[turn.seat])
            mistakes.append(turn._asdict() | {"played": played, "better": better | {"is_whole": best[turn].is_whole}})
    return {"chances": chances.round(4).tolist(), "turn_ends": ends, "mistakes": mistakes}


def _tried(record: GameRecord, turn: Turn, actions: Sequence[str]) -> list[Played]:
    scene = record.scene_after(turn.start)
    return [play_and_note(scene, Said(action)) for action in actions]


def _line(moves: Sequence[Played], chance: float) -> dict[str, Any]:
    return {"chance": round(float(chance), 4), "summary": summary(moves), "moves": [played.told for played in moves]}
