"""The report's one page. It holds its pictures and its style, and runs no script."""

import base64
import re
from collections.abc import Mapping, Sequence
from html import escape
from typing import Any, NamedTuple

from tabletop.storage.sheets import Sheet

REPORT_FORMAT = 1
KINDS = ("png", "pdf", "svg", "csv")
INTERVALS = "Intervals are at 95%, over deals."
MARK = '<meta name="generator" content="tabletop report">'
_STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; color: #1c2430; background: #fff; max-width: 62rem; margin: 2rem auto;
  padding: 0 1rem; overflow-wrap: anywhere; }
h2 { margin-top: 3rem; border-bottom: 2px solid #1c2430; }
h3 { margin: 2rem 0 .3rem; }
img { display: block; max-width: 100%; }
p { margin: .3rem 0; }
a { color: #0b5c99; }
.note { color: #4a5565; font-size: .9rem; }
.wide { overflow-x: auto; }
table { border-collapse: collapse; margin: 1rem 0; font-size: .9rem; font-variant-numeric: tabular-nums; }
th, td { padding: .25rem .6rem; text-align: right; white-space: nowrap; border-bottom: 1px solid #dde2e8; }
tr > :nth-child(2) { text-align: left; white-space: normal; min-width: 8rem; }
"""


class Exhibit(NamedTuple):
    """A figure, and the numbers behind it. It has a file `name`.KIND for each of the `KINDS`."""

    name: str
    title: str
    caption: str
    picture: Any  # a matplotlib Figure
    sheet: Sheet


class Section(NamedTuple):
    title: str
    summary: str
    rows: list[list[str]]  # the first is the heading
    exhibits: list[Exhibit]
    notes: list[str]


def render(sections: Sequence[Section], pngs: Mapping[str, bytes]) -> str:
    """`pngs` are by the name of their exhibit."""
    links = (f'<li><a href="#s{index}">{escape(one.title)}</a></li>' for index, one in enumerate(sections))
    return "\n".join(
        [
            '<!doctype html><html lang="en"><head><meta charset="utf-8">',
            MARK,
            f'<meta name="format_version" content="{REPORT_FORMAT}">',
            '<meta name="viewport" content="width=device-width, initial-scale=1">',
            f"<title>Report</title><style>{_STYLE}</style></head><body><h1>Report</h1>",
            f"<ul>{''.join(links)}</ul>" if len(sections) > 1 else "",
            *(_section(index, one, pngs) for index, one in enumerate(sections)),
            "</body></html>\n",
        ]
    )


def files_of(page: str) -> set[str]:
    """Those that a page says are its own. The first release's had no PDF and no SVG."""
    notes = re.findall('<h3 id="([a-z0-9-]+)">(.*?)</p>', page, re.DOTALL)
    return {f"{name}.{kind}" for name, note in notes for kind in KINDS if f"{name}.{kind}" in note}


def _section(index: int, section: Section, pngs: Mapping[str, bytes]) -> str:
    heading, *rows = section.rows
    cells = _row("th", heading) + "".join(_row("td", row) for row in rows)
    return "\n".join(
        [
            f'<h2 id="s{index}">{escape(section.title)}</h2><p>{escape(section.summary)}</p>',
            f'<div class="wide"><table>{cells}</table></div>' if rows else "",
            *(f'<p class="note">{escape(note)}</p>' for note in section.notes),
            *(_exhibit(exhibit, pngs[exhibit.name]) for exhibit in section.exhibits),
        ]
    )


def _row(tag: str, cells: list[str]) -> str:
    return "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells) + "</tr>"


def _exhibit(exhibit: Exhibit, png: bytes) -> str:
    title, name, data = escape(exhibit.title), escape(exhibit.name), base64.b64encode(png).decode()
    files = ", ".join(f"{name}.{kind}" for kind in KINDS)
    width = int.from_bytes(png[16:20]) * 2 // 3  # from the PNG's header; shown smaller, to stay sharp
    return (
        f'<h3 id="{name}">{title}</h3><p class="note">{escape(exhibit.caption)} Files: {files}.</p>'
        f'<img alt="{title}" width="{width}" src="data:image/png;base64,{data}">'
    )
