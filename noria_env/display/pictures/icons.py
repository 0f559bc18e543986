"""A symbol for each thing in the game. No two have the same shape, so colour is never the only cue."""

from noria_env.display import prices
from noria_env.rules import words
from noria_env.rules.wheel import kind_of
from tabletop.kit import drawing as svg

_RING = "M0-11a11 11 0 1 0 .01 0zM0-8.8a8.8 8.8 0 1 1-.01 0z"
_SYMBOLS = {  # a colour, and a path that is 24 units across and centred on the origin
    "obsidian": ("#b9a2f5", "M-6-9H6L11-3H-11zM-11-1.5H11L0 11z"),
    "mycelium": ("#7ed9a0", "M-11 1C-11-13 11-13 11 1zM-3 2.5H3L4.5 11H-4.5z"),
    "energy": ("#ffd95e", "M4-12L-8 2H-1L-4 12L8-3H1z"),
    "city": ("#f59c8b", "M-11 10V-1H-5V10zM-4 10V-6L0-12L4-6V10zM5 10V-4H11V10z"),
    "journey": ("#7fd0f2", "M-7-3C-3-11 12-9 12-2C12 4-3 6-7-1L-12 3V-7zM-1 5.5H7L6 9.5H0z"),
    "tool": ("#cdd5e0", "M-2-11L1-12L12-2L7 3L3-1L-7 11L-11 7L0-4L-4-7z"),
    "bonus": ("#f7a8d8", "M0-12L3-4L12-3.5L5 2L7 10L0 6L-7 10L-5 2L-12-3.5L-3-4z"),
    "propeller": ("#e8c9a0", "M0 1C-9-15 9-15 0 1C18 1 9 17 0 1C-9 17-18 1 0 1z"),
    "sail": ("#e8c9a0", "M0-12C7-6 10 1 10 8H0zM-2-7V8H-10zM-10 9.5H10V11.5H-10z"),
    "compass": ("#e8c9a0", _RING + "M5-6L2.5 2L-5 6L-2.5-2z"),
    "lamp": ("#ffb067", "M-5-11H5L10 1H-10zM-1.5 2H1.5V8H7V11H-7V8H-1.5z"),
    "piston": ("#ffb067", "M-8-11H8V-8H-8zM-8-6.5H8V0H2V4A4.3 4.3 0 1 1-2 4V0H-8z"),
    "knowledge": ("#9fd8ff", "M-1-6C-4-9-8-9-12-8V8C-8 7-4 7-1 10zM1-6C4-9 8-9 12-8V8C8 7 4 7 1 10z"),
    "ship": (svg.MUTED, "M-12 3H12L7 10H-7zM-1-11C5-8 8-3 8 1H-1zM-3-6V1H-9z"),
    "factory": (svg.MUTED, "M-11 10V-3L-4-7V-3L3-7V-3H6V-11H11V10z"),
    "politician": (svg.CREAM, "M0-11a4.5 4.5 0 1 0 .01 0zM-8 11C-8-5 8-5 8 11z"),
    "resources": (svg.CREAM, "M0-11.5L10-6V6L0 11.5L-10 6V-6z"),
    "simple": ("#e8c9a0", "M-10-10H10V10H-10z"),
    "complex": ("#ffb067", "M0-13L13 0L0 13L-13 0z"),
}
_LETTERS = {"resources": "?", "simple": "S", "complex": "C"}


def icon(name: str, x: float, y: float, size: float = 18, colour: str | None = None) -> str:
    own, path = _SYMBOLS[name]
    letter = svg.text(0, 0, _LETTERS[name], 19, svg.INK, "middle", bold=True) if name in _LETTERS else ""
    return svg.at(x, y, svg.shape(path, colour or own), letter, scale=size / 24)


def disc(number: int, x: float, y: float, radius: float) -> str:
    """An upgraded disc has a rim and a plus sign."""
    kind, is_upgraded = words.KINDS[kind_of(number)], number >= words.UPGRADED
    face = svg.circle(
        0, 0, 16, _SYMBOLS[kind][0], stroke=svg.CREAM if is_upgraded else svg.INK, stroke_width=1.5 + is_upgraded
    )
    plus = svg.circle(12, -12, 7, svg.BRASS, stroke=svg.INK) + svg.shape(
        "M8-13H11V-16H13V-13H16V-11H13V-8H11V-11H8z", svg.INK
    )
    parts = face, icon(kind, 0, 0, 21, svg.INK), plus * is_upgraded
    return svg.tip(f"{'upgraded ' * is_upgraded}{kind} disc", svg.at(x, y, *parts, scale=radius / 16))


def price_tag(price: prices.Price, x: float, y: float, size: float = 14, *, centred: bool = False) -> str:
    """Each count, and then its symbol. "=" marks several of one kind, and "/" a mix."""
    parts, width = [], 0.0
    for name, count in price.items():
        if count:
            label = f"{count}=" if name.startswith(prices.SAME) else str(count)
            for symbol in name.removeprefix(prices.SAME).split(prices.OR):
                digits = svg.text_width(label, size)
                parts += [
                    svg.text(width, 0, label, size, bold=True),
                    icon(symbol, width + digits + 0.65 * size, 0, 1.1 * size),
                ]
                width, label = width + digits + 1.2 * size, "/"
            width += 0.4 * size
    if not parts:
        return svg.text(x, y, "free", size - 1, svg.MUTED, "middle" if centred else "start")
    return svg.tip(prices.in_words(price), svg.at(x - centred * (width - 0.4 * size) / 2, y, *parts))
