"""The dial. Its hub is the origin, with 0 on the left and 100 on the right."""

from collections.abc import Iterable, Iterator

from tabletop.kit import drawing as svg
from wavelength_env.rules import words

RADIUS = 290
SCREEN = "#34366f"
_WEDGE = words.WEDGE / words.TENTHS
_WEDGE_COLOURS = ("#f0bd5a", "#5fbfa4", "#b5e2d2")  # from the centre outwards
_NEEDLE = "#e23f84"


def angle(position: float) -> float:
    return 180 * min(max(position, 0), words.DIAL_END) / words.DIAL_END - 90


def dial(target: float | None, needle: int, centre_points: int, *, small: bool = False, type_scale: float = 1) -> str:
    """With no target, a screen covers the wedges. A `small` one has no numbers, and `type_scale` enlarges them."""
    parts = [
        svg.shape(svg.sector(0, RADIUS + 16, -90, 90), "#2c3b60"),
        svg.shape(svg.sector(0, RADIUS, -90, 90), svg.CREAM),
    ]
    parts += _screen() if target is None else _wedges(target, small)
    if not small:
        parts += _scale(type_scale)
    parts.append(svg.rect(svg.Box(-RADIUS - 16, 0, 2 * RADIUS + 32, 12), "#2c3b60", 0))
    parts.append(svg.shape(svg.sector(0, RADIUS + 16, -90, 90), "none", data_spot="dial") * (not small))
    pointer = svg.stroke(f"M0 0V{38 - RADIUS}", _NEEDLE, 16 if small else 6)
    parts += [
        svg.tag("g", pointer, transform=f"rotate({angle(needle):g})", data_needle=""),
        svg.circle(0, -6, 36, _NEEDLE),
    ]
    if small:
        return "".join(parts)
    parts += [] if target is None else _points(target, centre_points, min(21 * type_scale, 30))
    parts.append(
        svg.tag("g", svg.text(0, -6, needle, min(28 * type_scale, 36), "#ffffff", "middle", bold=True), data_reading="")
    )
    return svg.tag("g", *parts, pointer_events="none")


def _screen() -> Iterator[str]:
    yield svg.shape(svg.sector(0, RADIUS - 40, -90, 90), SCREEN)
    for radius in range(70, RADIUS - 40, 36):
        yield svg.stroke(f"M{-radius} -2A{radius} {radius} 0 0 1 {radius} -2", "#45478f", 5)


def _spans(target: float) -> list[tuple[int, float, float]]:
    """Of each wedge: how far out from the centre it is, and its angles, cut off at the ends of the dial."""
    return [(abs(n), angle(target + _WEDGE * (n - 0.5)), angle(target + _WEDGE * (n + 0.5))) for n in range(-2, 3)]


def _wedges(target: float, small: bool) -> Iterator[str]:
    for out, start, end in _spans(target):
        if start < end:
            yield svg.shape(svg.sector(0, RADIUS - 40 * (not small), start, end), _WEDGE_COLOURS[out], stroke=svg.INK)


def _points(target: float, centre_points: int, size: float) -> Iterator[str]:
    for out, start, end in _spans(target):
        if end - start > 5:
            x, y = svg.polar(RADIUS - 72, (start + end) / 2)
            points = words.CENTRE_POINTS - out if out else centre_points
            yield svg.circle(x, y, 12, _WEDGE_COLOURS[out]) + svg.text(x, y, points, size, svg.INK, "middle", bold=True)


def _scale(type_scale: float) -> Iterator[str]:
    ticks = (
        f"M{svg.point(RADIUS - (5 if n % 5 else 11), angle(n))}L{svg.point(RADIUS, angle(n))}" for n in range(1, 100)
    )
    yield svg.stroke("".join(ticks), "#7b7768", 1.2)
    for position in range(0, words.DIAL_END + 1, 10):
        place = svg.polar(RADIUS - 24, min(max(angle(position), -87), 87))
        yield svg.text(*place, position, 14 * type_scale, "#4c4a42", "middle")


def around_the_rim(positions: Iterable[float], size: float = 1) -> list[tuple[float, float]]:
    """Where to put a marker for each position. Those that would overlap are nudged outwards and along."""
    places: list[tuple[float, float]] = []
    for position in positions:
        options = (
            svg.polar(RADIUS + size * out, angle(position) + size * along)
            for along in (0, 4, -4, 8, -8)
            for out in (14, 37)
        )
        free = (new for new in options if all(abs(complex(*new) - complex(*old)) > 20 * size for old in places))
        places.append(next(free, svg.polar(RADIUS + 14, angle(position))))
    return places
