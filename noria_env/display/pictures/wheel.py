"""A player's wheel. The active half is on top, and the rings turn clockwise."""

from itertools import pairwise

from noria_env.display.pictures.icons import disc, price_tag
from noria_env.rules import influence, words
from noria_env.rules.records import Board, State
from noria_env.rules.wheel import CHAINS, RINGS, has
from tabletop.kit import drawing as svg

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
    rim = svg.Box(-RADIUS - 6, -RADIUS - 6, 2 * RADIUS + 12, 2 * RADIUS + 12)
    parts = [
        svg.mark(f"wheel {seat}", rim, RADIUS + 6),
        svg.circle(0, 0, RADIUS + 2, svg.INK, stroke=svg.BRASS, stroke_width=2),
    ]
    for slot, (ring, start, span) in enumerate(_PLACES):
        fill = (_DAY if slot in words.ACTIVE_SLOTS else _NIGHT)[ring]
        parts.append(svg.shape(svg.sector(_BAND * ring, _BAND * (ring + 1), start, start + span), fill, stroke=svg.INK))
    links = {pair for chain in CHAINS for pair in pairwise(slot for slot in words.ACTIVE_SLOTS if has(chain, slot))}
    parts += [svg.stroke(f"M{svg.point(*_centre(a))}L{svg.point(*_centre(b))}", "#8a6424", 4) for a, b in sorted(links)]
    parts.append(svg.stroke(f"M{-RADIUS - 8} 0H{RADIUS + 8}", svg.BRASS, 2.5))
    for angle in (-90, 90):  # which way the rings turn
        parts.append(svg.tag("g", svg.shape("M-4-125L5-120L-4-115z", svg.BRASS), transform=f"rotate({angle + 7})"))
    parts += [svg.at(*svg.polar(*_centre(slot)), _slot(state, seat, slot)) for slot in range(words.NUM_SLOTS)]
    return "".join(parts)


def _slot(state: State, seat: int, slot: int) -> str:
    number, name, is_moving = int(state.players[seat].wheel[slot]), words.SLOTS[slot], seat == int(state.to_move)
    if number == words.EMPTY:
        fill, ink = ("#c9a85f", "#5c4315") if slot in words.ACTIVE_SLOTS else (svg.WELL, "#7484ab")
        content = svg.circle(0, 0, _DISC - 4, fill) + svg.text(0, 0, name, 11, ink, "middle")
    else:
        content = disc(number, 0, 0, _DISC)
    if not is_moving:
        return content
    if has(state.turn.spent, slot):
        content += svg.circle(-11, 11, 8, svg.INK, stroke=svg.CREAM) + svg.stroke("M-15 11L-12 14L-7 8", svg.CREAM)
    return content + svg.spot(f"slot {name}", svg.Box(-18, -18, 36, 36), 18)


def influence_buttons(state: State, board: Board, width: float, height: float = 22) -> str:
    """The three ways to change the wheel, with what they cost now."""
    choices = (
        ("rotate middle", "Turn middle", influence.ROTATE_BASE),
        ("rotate large", "Turn large", influence.ROTATE_BASE),
        ("swap", "Swap", influence.SWAP_BASE),
    )
    parts, pitch = [], width / len(choices)
    for index, (name, label, base) in enumerate(choices):
        box = svg.Box(pitch * index + 1.5, 0, pitch - 3, height)
        price = {"knowledge": int(influence.influence_cost(state, board, base))}
        words_room = box.width - 35
        parts += [
            svg.rect(box, svg.WELL, 6),
            svg.text(box.x + 5, height / 2, label, 11, svg.MUTED, room=words_room + 4),
        ]
        parts += [price_tag(price, box.x + box.width - 14, height / 2, 11, centred=True), svg.spot(name, box, 6)]
    return "".join(parts)
