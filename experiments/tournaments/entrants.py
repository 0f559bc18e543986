"""From what the user gave to the players of a tournament."""

import contextlib
import hashlib
import os
import warnings
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from agents.players import shipped
from agents.players.build import build, load, weights_hash
from agents.players.spec import Factory, Spec, parse
from experiments.tournaments.plan import MAX_FIELD, Entry
from experiments.training import run_folder
from tabletop.core import watchdog
from tabletop.core.game import Game
from tabletop.core.players import Player
from tabletop.errors import InputError, InputWarning, brief, printable
from tabletop.storage.files import PathLike

Given = PathLike | Player
Field = Sequence[Given] | Mapping[str, Given]


class Entrant(NamedTuple):
    """The lists have one item, or for a pooled player one for each of its runs."""

    entry: Entry
    sources: list[Given]
    players: list[Player]

    @property
    def to_send(self) -> list[Player | str]:
        """A `module:factory` goes as that name, and is made where it plays."""
        pairs = zip(self.sources, self.players, strict=True)
        return [
            source if isinstance(source, str) and isinstance(parse(source), Factory) else player
            for source, player in pairs
        ]

    @property
    def modules(self) -> list[str]:
        """The user's, that its names import."""
        specs = (parse(source) for source in self.sources if isinstance(source, str))
        return [spec.factory.module for spec in specs if spec.factory]


class _Candidate(NamedTuple):
    name: str
    sources: list[Given]
    runs: tuple[str, ...] = ()
    run: str = ""
    steps: int = 0


def enter(game: Game, field: Field, snapshots: bool, stored: Sequence[Entry]) -> list[Entrant]:
    """`stored` are the players of the tournament that this one may carry on."""
    candidates = []
    for name, source in _named(field):
        candidates += _within_folder(name, source, snapshots) or [_Candidate(name, [source])]
    if snapshots and not any(candidate.run for candidate in candidates):
        raise InputError("--snapshots needs a run folder that has snapshots among the players")
    fewest = min(game.num_teams, 2)
    if not fewest <= len(candidates) <= MAX_FIELD:
        raise InputError(f"this tournament needs {fewest} to {MAX_FIELD} players, not {len(candidates)}")
    entrants: list[Entrant] = []
    for index, (name, sources, runs, run, steps) in enumerate(candidates):
        began_with = stored[index].weights if index < len(stored) else ""
        players = [_made(source, game, began_with) for source in sources]
        label = _label(name, {entrant.entry.label for entrant in entrants})
        entrants.append(Entrant(Entry(name, label, _weights(players), run, steps, runs), sources, players))
    return entrants


def _named(field: Field) -> Iterator[tuple[str, Given]]:
    if isinstance(field, str) or not isinstance(field, Sequence | Mapping):
        raise InputError(f"players must be a list, or a dictionary from names to players, not {brief(field)}")
    for name, source in field.items() if isinstance(field, Mapping) else ((None, source) for source in field):
        is_name = isinstance(source, str | os.PathLike)
        if not (is_name or isinstance(source, Player)) or isinstance(source, type):
            raise InputError(f"a player is a name, a path or an object with a method act(view), not {brief(source)}")
        yield str(name or (source if is_name else type(source).__name__)), source


def _within_folder(name: str, source: Given, snapshots: bool) -> list[_Candidate]:
    """The players that a folder stands for, or for a sweep those of each of its configs."""
    if not isinstance(source, str | os.PathLike):
        return []
    spec = parse(source)
    folder = Path(os.path.expanduser(spec.path or ""))  # noqa: PTH111 (it never raises)
    if not spec.path or not os.path.isdir(folder):  # noqa: PTH112
        return []
    expand = _snapshots if snapshots else _pools
    if own := list(expand(name, spec, folder)):
        return own
    is_sweep = (folder / run_folder.CONFIG).exists() and not (folder / run_folder.CHECKPOINTS).exists()
    configs = sorted(folder.iterdir()) if is_sweep else []
    return [one for config in configs for one in expand(f"{name.rstrip('/')}/{config.name}", spec, config)]


def _pools(name: str, spec: Spec, folder: Path) -> Iterator[_Candidate]:
    if runs := sorted(filter(Path.is_dir, folder.glob("seed-*"))):
        yield _Candidate(name, [str(spec.with_path(run)) for run in runs], tuple(run.name for run in runs))


def _snapshots(name: str, spec: Spec, folder: Path) -> Iterator[_Candidate]:
    name = name.rstrip("/")
    for run, place in ({name: folder} | {f"{name}/{run.name}": run for run in sorted(folder.glob("seed-*"))}).items():
        for steps, path in run_folder.snapshots(place).items():
            yield _Candidate(f"{run}@{steps}", [str(spec.with_path(path))], (), run, steps)


def _made(source: Given, game: Game, began_with: str) -> Player:
    """Where a shipped player has been replaced, this is the one whose weights the tournament began with."""
    if not isinstance(source, str | os.PathLike):
        return source
    with watchdog.waiting_for(f"the player {brief(str(source))} to be made", watchdog.PATIENCE):
        player = load(source, game)
    if isinstance(source, str) and began_with not in ("", weights_hash(player)):
        for name in {parse(source).pinned(edition) for edition in shipped.editions(game)} - {parse(source)}:
            with contextlib.suppress(InputError):  # that release may have had none for this table
                if weights_hash(earlier := build(name, game)) == began_with:
                    message = f"{source} carries on with the weights that it began with, now called {name}"
                    warnings.warn(message, InputWarning, stacklevel=2)
                    return earlier
    return player


def _label(name: str, taken: set[str]) -> str:
    stem = printable(name)
    choices = [stem, *(f"{stem} #{number}" for number in range(2, len(taken) + 2))]
    return next(label for label in choices if label not in taken)


def _weights(players: Sequence[Player]) -> str:
    """A run that is still training has another best checkpoint tomorrow, under the same name."""
    hashes = [weights_hash(player) for player in players]
    return hashes[0] if len(hashes) == 1 else hashlib.sha256(" ".join(hashes).encode()).hexdigest()[:16]
