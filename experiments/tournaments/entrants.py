"""From what the user gave to the players of a tournament."""

import hashlib
import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from agents.names import load, names_code
from agents.network import Network
from experiments.tournaments.plan import MAX_FIELD, Entry
from experiments.training import run_folder
from tabletop.core.game import Game
from tabletop.core.players import Player
from tabletop.errors import InputError, brief, printable
from tabletop.storage.files import PathLike

Given = PathLike | Player
Field = Sequence[Given] | Mapping[str, Given]


class _Candidate(NamedTuple):
    name: str
    source: Given
    run: str = ""
    steps: int = 0


def enter(game: Game, field: Field, snapshots: bool) -> tuple[tuple[Entry, ...], list[Player | str]]:
    """Each player's entry, and the player itself or, for `module:factory`, that name: it is made where it plays."""
    candidates = list(_candidates(field))
    if snapshots:
        candidates = [one for candidate in candidates for one in _snapshots(candidate) or [candidate]]
        if not any(candidate.run for candidate in candidates):
            raise InputError("--snapshots needs a run folder that has snapshots among the players")
    fewest = min(game.num_teams, 2)
    if not fewest <= len(candidates) <= MAX_FIELD:
        raise InputError(f"this tournament needs {fewest} to {MAX_FIELD} players, not {len(candidates)}")
    entries: list[Entry] = []
    players: list[Player | str] = []
    for name, source, run, steps in candidates:
        player = load(source, game) if isinstance(source, str | os.PathLike) else source
        entries.append(Entry(name, _label(name, entries), _weights(player), run, steps))
        players.append(source if isinstance(source, str) and names_code(source) else player)
    return tuple(entries), players


def _candidates(field: Field) -> Iterator[_Candidate]:
    if isinstance(field, str) or not isinstance(field, Sequence | Mapping):
        raise InputError(f"players must be a list, or a dictionary from names to players, not {brief(field)}")
    for name, source in field.items() if isinstance(field, Mapping) else ((None, source) for source in field):
        is_name = isinstance(source, str | os.PathLike)
        if not (is_name or isinstance(source, Player)) or isinstance(source, type):
            raise InputError(f"a player is a name, a path or an object with a method act(view), not {brief(source)}")
        yield _Candidate(str(name or (source if is_name else type(source).__name__)), source)


def _snapshots(candidate: _Candidate) -> list[_Candidate]:
    if not isinstance(candidate.source, str | os.PathLike):
        return []
    folder, name = Path(candidate.source).expanduser(), candidate.name.rstrip("/")
    runs = {name: folder} | {f"{name}/{run.name}": run for run in sorted(folder.glob("seed-*"))}
    return [
        _Candidate(f"{run}@{steps}", path, run, steps)
        for run, place in runs.items()
        for steps, path in run_folder.snapshots(place).items()
    ]


def _label(name: str, earlier: Sequence[Entry]) -> str:
    taken, stem = {entry.label for entry in earlier}, printable(name)
    choices = [stem, *(f"{stem} #{number}" for number in range(2, len(taken) + 2))]
    return next(label for label in choices if label not in taken)


def _weights(player: object) -> str:
    """A run that is still training has another best checkpoint tomorrow, under the same name."""
    held = getattr(player, "__dict__", {}).values()
    layers = [layer for network in held if isinstance(network, Network) for layer in network.layers]
    weights = b"".join(tensor.tobytes() for layer in layers for tensor in layer)
    return hashlib.sha256(weights).hexdigest()[:16] if weights else ""
