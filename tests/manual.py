"""Reading the manual's pages.

A comment on the line above a block changes what is done with it: `<!-- file: NAME -->` saves the block under that
name, and `<!-- not run: REASON -->` only checks its syntax.
"""

import re
import textwrap
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]

_BLOCK = re.compile(r"^(?: *<!-- ([^\n]*) -->\n)? *```(\w*)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)


class Block(NamedTuple):
    language: str
    text: str
    first_line: int
    file: str | None
    is_run: bool


def blocks(page):
    text = page.read_text(encoding="utf-8")
    for match in _BLOCK.finditer(text):
        kind, _, value = (match[1] or "").partition(": ")
        first_line = text.count("\n", 0, match.start(3)) + 1
        file = value if kind == "file" else None
        yield Block(match[2], textwrap.dedent(match[3]), first_line, file, kind not in ("file", "not run"))


def prose(page):
    return _BLOCK.sub("", page.read_text(encoding="utf-8"))


def saved_file(page, name):
    (text,) = [block.text for block in blocks(ROOT / "docs" / page) if block.file == name]
    return text
