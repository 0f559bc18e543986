"""A player's wheel. The active half is on top, and the rings turn clockwise."""

from itertools import pairwise

from noria_env.pictures.icons import disc, price_tag
from noria_env.rules import influence, words
from noria_env.rules.records import Board, State
from noria_env.rules.wheel import CHAINS, RINGS, has
from tabletop import drawing
from tabletop.drawing import BRASS, CREAM, INK, MUTED, WELL, Box, at, circle, point, polar, shape, spot, stroke, text

RADIUS = 112
_BAND, _DISC = 37, 16
_DAY, _NIGHT = ("#f3dfae", "#e6cb8b", "#d8b66c"), ("#364670", "#2e3d63", "#273456")
# Of each slot: its ring, the angle at which it begins, and the angle that it spans.
_PLACES = [(ring, 360 * n / size - 90, 360 / size) for ring, (_, size) in enumerate(RINGS) for n in range(size)]


def _centre(slot: int) -> tuple[float, float]:
    ring, start, span = _PLACES[slot]
    return _BAND * (ring + 0.5), start + span / 2


def wheel(state: State, seat: int) -> str:
    """Centred on the origin."""
    parts = [circle(0, 0, RADIUS + 2, INK, stroke=BRASS, stroke_width=2)]
    for slot, (ring, start, span) in enumerate(_PLACES):
        fill = (_DAY if slot in words.ACTIVE_SLOTS else _NIGHT)[ring]
        parts.append(shape(drawing.sector(_BAND * ring, _BAND * (ring + 1), start, start + span), fill, stroke=INK))
    links = {pair for chain in CHAINS for pair in pairwise(slot for slot in words.ACTIVE_SLOTS if has(chain, slot))}
    parts += [stroke(f"M{point(*_centre(a))}L{point(*_centre(b))}", "#8a6424", 4) for a, b in sorted(links)]
    parts.append(stroke(f"M{-RADIUS - 8} 0H{RADIUS + 8}", BRASS, 2.5))
    for angle in (-90, 90):  # which way the rings turn
        parts.append(drawing.tag("g", shape("M-4-125L5-120L-4-115z", BRASS), transform=f"rotate({angle + 7})"))
    parts += [at(*polar(*_centre(slot)), _slot(state, seat, slot)) for slot in range(words.NUM_SLOTS)]
    return "".join(parts)


def _slot(state: State, seat: int, slot: int) -> str:
    number, name, is_moving = int(state.players[seat].wheel[slot]), words.SLOTS[slot], seat == int(state.to_move)
    if number == words.EMPTY:
        fill, ink = ("#c9a85f", "#5c4315") if slot in words.ACTIVE_SLOTS else (WELL, "#7484ab")
        content = circle(0, 0, _DISC - 4, fill) + text(0, 0, name, 11, ink, "middle")
    else:
        content = disc(number, 0, 0, _DISC)
    if not is_moving:
        return content
    if has(state.turn.spent, slot):
        content += circle(-11, 11, 8, INK, stroke=CREAM) + stroke("M-15 11L-12 14L-7 8", CREAM)
    return content + spot(f"slot {name}", Box(-18, -18, 36, 36), 18)


def influence_buttons(state: State, board: Board, width: float) -> str:
    """The three ways to change the wheel, with what they cost now."""
    choices = (
        ("rotate middle", "Turn middle", influence.ROTATE_BASE),
        ("rotate large", "Turn large", influence.ROTATE_BASE),
        ("swap", "Swap", influence.SWAP_BASE),
    )
    parts, pitch = [], width / len(choices)
    for index, (name, label, base) in enumerate(choices):
        box = Box(pitch * index + 1.5, 0, pitch - 3, 22)
        price = {"knowledge": int(influence.influence_cost(state, board, base))}
        words_room = box.width - 35
        parts += [drawing.rect(box, WELL, 6), text(box.x + 5, 11, label, 11, MUTED, room=words_room + 4)]
        parts += [price_tag(price, box.x + box.width - 14, 11, 11, centred=True), spot(name, box, 6)]
    return "".join(parts)
