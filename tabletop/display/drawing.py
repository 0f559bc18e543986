"""SVG from small parts, and the colours that all pictures share. Whatever `text` and `tip` are given stays text."""

import html
import math
import re
import unicodedata
from typing import NamedTuple

NIGHT, PANEL, WELL, EDGE = "#111a2e", "#1d2944", "#162037", "#35456b"
CREAM, MUTED, BRASS, INK = "#f6efdd", "#a3b0cc", "#f0bd5a", "#151b2b"
SEAT_COLOURS = ("#ff9270", "#62c6f2", "#bfe06e", "#e3a3f0")
FONTS = "'Tabletop Sans', Lato, Helvetica, Arial, sans-serif"
MARGIN = 12
PHONE_WIDTH = 340  # of each of `Scene.panels`: a phone shows a unit as about 1.1 pixels

_NOT_IN_XML = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_SMALLEST = 0.62  # of its size, to which a text shrinks before it is cut short


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float


def _escaped(words: object) -> str:
    return html.escape(_NOT_IN_XML.sub(" ", f"{round(words, 2):g}" if isinstance(words, float) else str(words)))


def tag(name: str, *children: str, **attributes: object) -> str:
    """An element, whose children are SVG already. An underscore in an attribute's name stands for a hyphen."""
    pairs = "".join(f' {key.replace("_", "-")}="{_escaped(value)}"' for key, value in attributes.items())
    return f"<{name}{pairs}>{''.join(children)}</{name}>" if children else f"<{name}{pairs}/>"


def document(width: float, height: float, title: str, *children: str) -> str:
    frame = {"viewBox": f"0 0 {width} {height}", "width": width, "height": height, "aria_label": title}
    backdrop = rect(Box(0, 0, width, height), NIGHT, 0)
    style = {"font_family": FONTS, "style": "max-width:100%;height:auto"}
    return tag("svg", backdrop, *children, xmlns="http://www.w3.org/2000/svg", **frame, **style)


def at(x: float, y: float, *children: str, scale: float = 1, **attributes: object) -> str:
    transform = f"translate({x:.1f} {y:.1f})" + (f" scale({scale:.3f})" if scale != 1 else "")
    return tag("g", *children, transform=transform, **attributes)


def tip(words: str, *children: str) -> str:
    """Parts that explain themselves when pointed at."""
    return tag("g", tag("title", _escaped(words)), *children)


def rect(box: Box, fill: str, corner: float = 8, **attributes: object) -> str:
    return tag("rect", **box._asdict(), rx=corner, fill=fill, **attributes)


def circle(x: float, y: float, radius: float, fill: str, **attributes: object) -> str:
    return tag("circle", cx=x, cy=y, r=radius, fill=fill, **attributes)


def shape(path: str, fill: str, **attributes: object) -> str:
    return tag("path", d=path, fill=fill, **attributes)


def stroke(path: str, colour: str, width: float = 2, **attributes: object) -> str:
    ends = {"stroke_linecap": "round", "stroke_linejoin": "round"}
    return shape(path, "none", stroke=colour, stroke_width=width, **ends, **attributes)


def polar(radius: float, degrees: float) -> tuple[float, float]:
    """Angles run clockwise from the top."""
    return radius * math.sin(math.radians(degrees)), -radius * math.cos(math.radians(degrees))


def point(radius: float, degrees: float) -> str:
    return "{:.1f} {:.1f}".format(*polar(radius, degrees))


def sector(inner: float, outer: float, start: float, end: float) -> str:
    """The path of a slice of a ring, of at most half a turn."""
    rim = f"M{point(outer, start)}A{outer} {outer} 0 0 1 {point(outer, end)}"
    return f"{rim}L{point(inner, end)}A{inner} {inner} 0 0 0 {point(inner, start)}Z"


def text_width(words: str, size: float) -> float:
    """An estimate, on the wide side: the reader's font is unknown."""
    widths = (
        1.0 if c in "MW@" or unicodedata.east_asian_width(c) in "WF" else 0.3 if c in " iljt.,:'" else 0.57
        for c in words
    )
    return size * (sum(widths) + 0.12 * sum(map(str.isupper, words)))


def text(
    x: float,
    y: float,
    words: object,
    size: float = 14,
    fill: str = CREAM,
    anchor: str = "start",
    *,
    bold: bool = False,
    room: float = math.inf,
) -> str:
    """One line, with its middle at height `y`. It shrinks to fit `room`, and is then cut short."""
    line = str(words)[:600]
    if (width := text_width(line, size)) > room:
        size *= max(room / width, _SMALLEST)
        while len(line) > 1 and (width := text_width(line, size)) > room + 1:
            line = line[: max(min(int(len(line) * room / width), len(line) - 2), 0)] + "…"
    style = {"font_size": size, "fill": fill, "text_anchor": anchor, **({"font_weight": "bold"} if bold else {})}
    return tag("text", _escaped(line), x=x, y=y + 0.36 * size, **style)


def wrapped(words: str, size: float, width: float) -> list[str]:
    """Lines that fit a width. They end at spaces, unless one word is too long."""
    lines = [""]
    for word in re.findall(r"\S+\s*", words):
        for piece in word if text_width(word.rstrip(), size) > width else [word]:
            if lines[-1] and text_width((lines[-1] + piece).rstrip(), size) > width:
                lines.append("")
            lines[-1] += piece
    return lines


def paragraph(box: Box, words: str, size: float, fill: str = CREAM, *, bold: bool = False) -> str:
    """Text in the middle of a box. It shrinks until all of it fits, and is never cut short."""
    longest = max((text_width(word, size) for word in words.split()), default=1)
    size *= min(max(box.width / longest, _SMALLEST), 1)
    while 1.2 * size * len(lines := wrapped(words, size, box.width)) > box.height:
        size *= 0.9
    x, top = box.x + box.width / 2, box.y + box.height / 2 - 0.6 * size * (len(lines) - 1)
    return "".join(
        text(x, top + 1.2 * size * row, line, size, fill, "middle", bold=bold) for row, line in enumerate(lines)
    )


def panel(box: Box, title: str, *children: str, outline: str = EDGE) -> str:
    """A box with a heading. Its children are placed from its top left corner."""
    frame = rect(Box(0, 0, box.width, box.height), PANEL, 12, stroke=outline, stroke_width=1 + (outline != EDGE))
    return at(box.x, box.y, frame, heading(14, 17, title) if title else "", *children)


def heading(x: float, y: float, title: str) -> str:
    return tag("g", text(x, y, title.upper(), 12, BRASS, bold=True), letter_spacing=1.2)


def banner(width: int, title: str, status: str) -> str:
    """The top line of a picture."""
    name = tag("g", text(MARGIN + 4, 24, title.upper(), 22, BRASS, bold=True), letter_spacing=4)
    return name + text(width - MARGIN - 4, 24, status, 16, CREAM, "end", bold=True, room=0.4 * width)


def badge(x: float, y: float, seat: int, colour: str, radius: float = 10, *, square: bool = False) -> str:
    """A seat's marker. Its number, and in a game of teams its shape, say what its colour says."""
    box = Box(x - radius, y - radius, 2 * radius, 2 * radius)
    token = rect(box, colour, radius / 4 if square else radius, stroke=INK)
    return token + text(x, y, seat, 1.25 * radius, INK, "middle", bold=True)


def spot(name: str, box: Box, corner: float = 8) -> str:
    """An invisible place that a `Move` may name, for a page to light up and take clicks on."""
    return rect(box, "none", corner, data_spot=name)


def mark(name: str, box: Box, corner: float = 8) -> str:
    """An invisible outline of one of `Scene.parts`, which a page shows when that part has changed."""
    return rect(box, "none", corner, data_mark=name)


def typewritten(title: str, words: str) -> str:
    """Plain text as a picture. Each character has its own place, so columns line up in any font."""
    side, lines = 640, [line.expandtabs()[:200] for line in words.splitlines()[:200]]
    size = min(24, (side - 48) / max(1.3 * len(lines), 0.62 * max(map(len, lines), default=1), 1))
    rows = (
        tag(
            "text",
            _escaped(line.replace(" ", "\xa0")),
            x=" ".join(f"{24 + 0.62 * size * (column + 0.5):.1f}" for column in range(len(line))),
            y=24 + 1.3 * size * (row + 0.8),
        )
        for row, line in enumerate(lines)
        if line
    )
    return document(side, side, title, tag("g", *rows, font_size=size, fill=CREAM, text_anchor="middle"))
