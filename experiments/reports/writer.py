"""From folders to a page, with each figure's files beside it."""

import html
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from agents.language import Transcript
from experiments.reports import page
from experiments.reports.labels import Labels
from experiments.reports.page import Section
from experiments.reports.sources import Sources, find_sources
from experiments.tournaments.analysis import Analysis
from experiments.tournaments.folder import REPLIES, read_games, read_plan
from tabletop.errors import InputError, require
from tabletop.storage.files import PathLike, write_atomically
from tabletop.storage.folders import held
from tabletop.storage.sheets import write_sheet

PAGE = "report.html"


class Page(type(Path())):  # type: ignore[misc]  # before Python 3.12, `Path` itself cannot be subclassed
    """The path of a report's page, which a notebook shows."""

    def _repr_html_(self) -> str | None:
        if self.name != PAGE:  # such as its parent
            return None
        text = html.escape(self.read_text("utf-8"))
        return f'<iframe srcdoc="{text}" sandbox="" style="width: 100%; height: 40em; border: 0"></iframe>'


def report(
    *folders: PathLike | Sequence[PathLike], out: PathLike | None = None, labels: Mapping[str, str] | None = None
) -> Path:
    """Make a page of figures. Each is also saved as PNG, PDF and SVG, with its numbers as CSV.

    Args:
        *folders: Runs, sweeps, tournaments, or folders of these. Tournaments of one game are also compared.
        out: Where the files go, in place of an earlier report's. The default is `report` in the first folder.
        labels: New words for runs, tournaments, players, or any title, unit or key in a figure.

    Returns:
        The path of the page. A notebook shows the page itself.

    Raises:
        InputError: A folder has nothing to show or is damaged, a label names nothing, or a file would be lost.
    """
    given: list[Any] = [one for item in folders for one in (item if isinstance(item, list | tuple) else [item])]
    chosen = Labels({} if labels is None else labels)
    sources = find_sources(given, chosen)
    folder = (Path(given[0], "report") if out is None else Path(out)).expanduser()
    earlier = _earlier_files(folder)
    require("matplotlib", "report")
    from experiments.reports import figures

    sections = [_with_file_names(section, number) for number, section in enumerate(_sections(sources, chosen), 1)]
    exhibits = [exhibit for section in sections for exhibit in section.exhibits]
    unused = chosen.unused
    if unused:
        chosen.check_used([text for exhibit in exhibits for text in figures.relabel(exhibit.picture, unused)])
    names = {f"{exhibit.name}.{kind}" for exhibit in exhibits for kind in page.KINDS}
    for name in sorted(names - earlier):
        if (folder / name).exists():
            raise InputError(f"{folder / name}: is not of an earlier report, and would be lost: choose another --out")
    pictures = {exhibit.name: figures.saved(exhibit.picture) for exhibit in exhibits}
    text = page.render(sections, {name: files["png"] for name, files in pictures.items()})
    with held(folder):
        for name in earlier - names:
            (folder / name).unlink(missing_ok=True)
        write_atomically(folder / PAGE, text)  # first, since it says which files are the report's
        for exhibit in exhibits:
            for kind, content in pictures[exhibit.name].items():
                write_atomically(folder / f"{exhibit.name}.{kind}", content)
            write_sheet(folder / f"{exhibit.name}.csv", exhibit.sheet)
    return Page(folder / PAGE)


def _sections(sources: Sources, labels: Labels) -> list[Section]:
    """These imports need matplotlib."""
    from experiments.reports.comparison_section import comparison_sections
    from experiments.reports.tournament_section import tournament_section
    from experiments.reports.training_section import training_sections

    analyses = {label: _analysis(folder, labels) for label, folder in sources.tournaments.items()}
    tournaments = [tournament_section(label, analysis) for label, analysis in analyses.items()]
    return [*training_sections(sources.experiments), *tournaments, *comparison_sections(analyses)]


def _analysis(folder: Path, labels: Labels) -> Analysis:
    stored = read_plan(folder)
    tallies = Transcript(folder / REPLIES).tally()
    plan = labels.of_players(stored)
    relabelled = {new: tallies[old] for old, new in zip(stored.labels, plan.labels, strict=True) if old in tallies}
    return Analysis(plan, read_games(folder, stored), relabelled)


def _with_file_names(section: Section, number: int) -> Section:
    exhibits = [
        exhibit._replace(name="-".join([str(number), *re.findall("[a-z0-9]+", exhibit.name.lower()[:60])]))
        for exhibit in section.exhibits
    ]
    return section._replace(exhibits=exhibits)


def _earlier_files(folder: Path) -> set[str]:
    if not (folder / PAGE).exists():
        return set()
    text = (folder / PAGE).read_text("utf-8", "replace")
    if page.MARK not in text:
        raise InputError(f"{folder / PAGE}: is not an earlier report, and would be lost: choose another --out")
    return page.files_of(text)
