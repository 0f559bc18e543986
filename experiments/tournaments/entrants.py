"""From what the user gave to the players of a tournament."""

import os
import warnings
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from agents.language import Limits
from agents.players import shipped
from agents.players.build import build, load
from agents.players.spec import Factory, Spec, parse
from experiments.tournaments.identity import identify, pooled
from experiments.tournaments.plan import MAX_FIELD, Entry
from experiments.training import run_folder
from tabletop.core import watchdog
from tabletop.core.game import Game
from tabletop.core.players import Player
from tabletop.errors import InputError, InputWarning, brief
from tabletop.storage.files import PathLike

Given = PathLike | Player
Field = Sequence[Given] | Mapping[str, Given]


class Entrant(NamedTuple):
    """The lists have one item, or for a pooled player one for each of its runs. The roster labels the entry."""

    entry: Entry
    specs: list[Spec | None]  # None for a player that was given as an object
    players: list[Player]

    @property
    def to_send(self) -> list[Player | Factory]:
        """A `module:factory` goes as that name, and is made where it plays."""
        pairs = zip(self.specs, self.players, strict=True)
        return [spec if isinstance(spec, Factory) else player for spec, player in pairs]

    @property
    def modules(self) -> list[str]:
        """The user's, that its names import."""
        return [spec.factory.module for spec in self.specs if spec and spec.factory]


class _Candidate(NamedTuple):
    name: str
    sources: list[Given]
    runs: tuple[str, ...] = ()
    run: str = ""
    steps: int = 0


def enter(game: Game, field: Field, snapshots: bool, editions: Mapping[str, int], limits: Limits) -> list[Entrant]:
    """`editions` says by name which a bare `champion` means, where a stored tournament has fixed that."""
    candidates = []
    for name, source in _named(field):
        candidates += _within_folder(name, source, snapshots) or [_Candidate(name, [source])]
    if snapshots and not any(candidate.run for candidate in candidates):
        raise InputError("--snapshots needs a run folder that has snapshots among the players")
    fewest = min(game.num_teams, 2)
    if not fewest <= len(candidates) <= MAX_FIELD:
        raise InputError(f"this tournament needs {fewest} to {MAX_FIELD} players, not {len(candidates)}")
    return [_entrant(game, candidate, editions.get(candidate.name), limits) for candidate in candidates]


def _entrant(game: Game, candidate: _Candidate, stored_edition: int | None, limits: Limits) -> Entrant:
    newest = shipped.newest_edition(game)
    edition = None
    specs: list[Spec | None] = []
    players = []
    for source in candidate.sources:
        if not isinstance(source, str | os.PathLike):
            specs.append(None)
            players.append(source)
            continue
        spec = parse(source)
        if spec.pinned(newest) != spec:
            edition = stored_edition or newest
        with watchdog.waiting_for(f"the player {brief(str(source))} to be made", watchdog.PATIENCE):
            if edition in (None, newest):
                players.append(load(source, game))
            else:
                players.append(build(spec.pinned(edition), game))
                message = f"{source} carries on with the weights that it began with, now called {spec.pinned(edition)}"
                warnings.warn(message, InputWarning, stacklevel=1)
        specs.append(spec)
    entry = Entry(
        name=candidate.name,
        label="",
        identity=pooled([identify(spec, player, limits) for spec, player in zip(specs, players, strict=True)]),
        edition=edition,
        run=candidate.run,
        steps=candidate.steps,
        runs=candidate.runs,
    )
    return Entrant(entry, specs, players)


def _named(field: Field) -> Iterator[tuple[str, Given]]:
    if isinstance(field, str) or not isinstance(field, Sequence | Mapping):
        raise InputError(f"players must be a list, or a dictionary from names to players, not {brief(field)}")
    pairs = field.items() if isinstance(field, Mapping) else [("", source) for source in field]
    for name, source in pairs:
        if isinstance(source, str | os.PathLike):
            yield str(name or source), source
        elif isinstance(source, Player) and not isinstance(source, type):
            yield str(name or type(source).__name__), source
        else:
            raise InputError(f"a player is a name, a path or an object with a method act(view), not {brief(source)}")


def _within_folder(name: str, source: Given, snapshots: bool) -> list[_Candidate]:
    """The players that a folder stands for, or for a sweep those of each of its configs."""
    if not isinstance(source, str | os.PathLike):
        return []
    spec = parse(source)
    folder = Path(os.path.expanduser(spec.path or ""))  # noqa: PTH111 (it never raises)
    if not spec.path or not os.path.isdir(folder):  # noqa: PTH112
        return []
    expand = _snapshots if snapshots else _pools
    candidates = list(expand(name, spec, folder))
    is_sweep = (folder / run_folder.CONFIG).exists() and not (folder / run_folder.CHECKPOINTS).exists()
    if is_sweep and not candidates:
        for config in sorted(folder.iterdir()):
            candidates += expand(f"{name.rstrip('/')}/{config.name}", spec, config)
    return candidates


def _pools(name: str, spec: Spec, folder: Path) -> Iterator[_Candidate]:
    runs = sorted(filter(Path.is_dir, folder.glob("seed-*")))
    if runs:
        yield _Candidate(name, [str(spec.with_path(run)) for run in runs], tuple(run.name for run in runs))


def _snapshots(name: str, spec: Spec, folder: Path) -> Iterator[_Candidate]:
    name = name.rstrip("/")
    runs = {name: folder} | {f"{name}/{run.name}": run for run in sorted(folder.glob("seed-*"))}
    for run, place in runs.items():
        for steps, path in run_folder.snapshots(place).items():
            yield _Candidate(f"{run}@{steps}", [str(spec.with_path(path))], (), run, steps)
