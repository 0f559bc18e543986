"""From folders to a page, with each figure's files beside it."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from experiments.reports import page
from experiments.reports.page import Section
from experiments.reports.sources import find_sources
from tabletop.errors import InputError, require
from tabletop.storage.files import PathLike, write_atomically
from tabletop.storage.folders import held
from tabletop.storage.sheets import write_sheet

PAGE = "report.html"


def report(*folders: PathLike | Sequence[PathLike], out: PathLike | None = None) -> Path:
    """Make a page from run folders, tournaments' folders or folders of these, and return its path.

    It goes in `out`, or else in `report` within the first folder, and replaces an earlier report there.
    """
    given: list[Any] = [one for item in folders for one in (item if isinstance(item, list | tuple) else [item])]
    sources = find_sources(given)
    folder = Path(given[0], "report") if out is None else Path(out)
    folder = folder.expanduser()
    earlier = _earlier_files(folder)
    require("matplotlib", "report")
    from experiments.reports import figures
    from experiments.reports.tournament_section import tournament_section
    from experiments.reports.training_section import training_sections

    sections = training_sections(sources.experiments)
    sections += [tournament_section(label, place) for label, place in sources.tournaments.items()]
    sections = [_with_file_names(section, number) for number, section in enumerate(sections, 1)]
    exhibits = [exhibit for section in sections for exhibit in section.exhibits]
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
    return folder / PAGE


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
