"""The words that a user chooses for runs, tournaments, players and axes."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from msgspec.structs import replace

from experiments.tournaments.plan import Plan
from tabletop.errors import InputError, brief, printable, suggestion


class Labels:
    """It notes which were used, since one that names nothing is a slip."""

    def __init__(self, chosen: Mapping[str, str]) -> None:
        if not isinstance(chosen, Mapping) or not all(isinstance(text, str) and text for text in chosen.values()):
            raise InputError(f"labels must give a text for each name, not {brief(chosen)}")
        self._chosen = {printable(str(name)): printable(text) for name, text in chosen.items()}
        self._known: set[str] = set()

    def of(self, name: str) -> str:
        self._known.add(name)
        return self._chosen.get(name, name)

    def of_folders(self, folders: Mapping[str, Path]) -> list[str]:
        """A folder may be named by its label in the report, or by any path to it."""
        by_path = {Path(name).expanduser().resolve(): name for name in self._chosen if name not in folders}
        names = {label: by_path.get(folder.resolve(), label) for label, folder in folders.items()}
        return _distinct(map(self.of, names.values()))

    def of_players(self, plan: Plan) -> Plan:
        """A run's label goes to its snapshots too."""
        entries = [replace(entry, run=self.of(printable(entry.run))) if entry.run else entry for entry in plan.players]
        labels = _distinct(
            self.of(one.label) if not one.run or one.label in self._chosen else f"{one.run}@{one.steps}"
            for one in entries
        )
        return replace(plan, players=tuple(replace(one, label=text) for one, text in zip(entries, labels, strict=True)))

    @property
    def unused(self) -> dict[str, str]:
        return {name: text for name, text in self._chosen.items() if name not in self._known}

    def check_used(self, texts: Iterable[str]) -> None:
        """`texts` are those that the figures had."""
        self._known.update(texts)
        for name in self.unused:
            hint = suggestion(name, sorted(filter(None, self._known)))
            raise InputError(f"no run, tournament, player or text of a figure is called {brief(name)}: {hint}")


def _distinct(labels: Iterable[str]) -> list[str]:
    found: list[str] = []
    for label in labels:
        if label in found:
            raise InputError(f"the label {brief(label)} would stand for two things in one figure")
        found.append(label)
    return found
