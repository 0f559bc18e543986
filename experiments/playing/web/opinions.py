"""What an agent makes of one position of a record. It sees what the seat to move saw."""

from typing import Any

import numpy as np

from agents.networks.dense import NeuralPlayer
from experiments.playing.sitting import decide, dice
from tabletop.core.asking import blaming
from tabletop.core.players import Player
from tabletop.display.replays import GameRecord
from tabletop.display.scene import Move, Scene
from tabletop.errors import brief
from tabletop.language.conversation import Said
from tabletop.language.speaking import in_words

_LIKELIEST = 8  # moves to list, besides the one that was played
_CRITIC = "The network's guess at the training reward still to come. It is not a chance of winning."
_UNKNOWN = "This player does not say what its value measures: give it a value_meaning."
_ONLY_ITS_CHOICE = "This player gives only its choice."


def opinion(player: Player, name: str, record: GameRecord, scene: Scene, move: int) -> dict[str, Any]:
    """`scene` is the record's after `move` moves, and may be played on."""
    state = scene.state
    if state.is_over:
        return {"note": "The game is over."}
    if not (scene.suits_agents() or in_words(player)):
        return {"note": "It cannot read a typed clue."}
    played = record.moves[move] if move < len(record.moves) else None
    analyse = getattr(player, "analyse", None)
    if analyse is None:
        return _choice(scene, decide(player, name, scene, record.seed, move), played)
    with blaming(f"the player {brief(name)}"):
        rows, values = analyse(state.view(int(dice(record.seed, move).integers(1 << 63))))
    moves = _ranked(scene, np.nan_to_num(rows[0]), played)
    return {"moves": moves, "value": float(np.nan_to_num(values[0]))} | _meanings(player)


def _choice(scene: Scene, said: Said, played: Said | None) -> dict[str, Any]:
    if said.fallback:
        return {"note": "It gave no legal move. In a game, a random one would stand in."}
    weights = np.zeros(scene.state.game.num_actions)
    if _is_typed_clue(scene, said):
        others = _ranked(scene, weights, played)
        typed = Move(said.action, scene.narrate(*said))._asdict()
        is_played = played is not None and played.words == said.words
        return {"moves": [typed | {"probability": 1.0, "played": is_played}, *others], "note": _ONLY_ITS_CHOICE}
    weights[scene.state.game.action_id(said.action)] = 1
    remark = f" It would say: “{said.words}”" if said.words else ""
    return {"moves": _ranked(scene, weights, played), "note": _ONLY_ITS_CHOICE + remark}


def _is_typed_clue(scene: Scene, said: Said) -> bool:
    """Its action only stands for the words."""
    return bool(said.words) and scene.typing() == "clue"


def _ranked(scene: Scene, weights: np.ndarray, played: Said | None) -> list[dict[str, Any]]:
    chosen = None
    if played and not _is_typed_clue(scene, played):
        chosen = scene.state.game.action_id(played.action)
    ranked = sorted(scene.state.legal_actions(), key=lambda action: -weights[action])
    return [
        scene.move(action)._asdict() | {"probability": float(weights[action]), "played": action == chosen}
        for rank, action in enumerate(ranked)
        if action == chosen or (rank < _LIKELIEST and weights[action] > 0)
    ]


def _meanings(player: Player) -> dict[str, str]:
    is_network = isinstance(player, NeuralPlayer)
    return {
        "unit": str(getattr(player, "value_unit", "training reward" if is_network else "")),
        "meaning": str(getattr(player, "value_meaning", _CRITIC if is_network else _UNKNOWN)),
    }
