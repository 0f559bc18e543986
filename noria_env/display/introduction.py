"""What the browser tells a newcomer."""

from noria_env.rules import black_market
from tabletop.kit import Mode
from tabletop.kit import drawing as svg

_DISCS = (0, -7, "#f59c8b"), (16, -16, "#7fd0f2"), (0, -37, "#7ed9a0"), (-32, 18, "#b9a2f5"), (16, 16, "#ffd95e")
_EMBLEM = (
    svg.circle(0, 0, 44, "#2e3d63"),
    svg.shape(svg.sector(0, 44, -90, 90), "#e6cb8b"),
    *(svg.circle(0, 0, radius, "none", stroke=svg.INK, stroke_width=1.5) for radius in (15, 30)),
    *(svg.circle(x, y, 6, colour, stroke=svg.INK) for x, y, colour in _DISCS),
)
MODES = (Mode("noria", "Noria", "Build a wheel of actions, and bend the politicians your way.", {}, "".join(_EMBLEM)),)
HELP = {
    "The aim.": "Climb the four paths. At the end, each of your levels scores the value of the chamber beside it. "
    "Two more chambers pay for your highest level and for your lowest.",
    "Your wheel.": "Each turn, use up to three discs in its bright, active half: one from each ring, joined by a "
    "line into a chain. Then every ring turns one step clockwise, so plan ahead. "
    "Inspecting a disc gives 1 knowledge in place of its action.",
    "Obsidian, mycelium, energy:": "take one for each of your ships of that kind.",
    "City:": "pay to climb a path, or buy a new disc. A level has a surcharge of one resource for each rival who is "
    "higher on that path. A new disc needs an empty slot, so with a full wheel you can buy none, unless your "
    "components let discs be replaced.",
    "Journey:": "visit an island. Take a ship, or build a factory, which brings warehouses and knowledge.",
    "Tool:": "fill warehouses with goods, or upgrade a disc. One upgraded disc a turn may act twice, if you take "
    "its second action before you go on to another disc.",
    "Bonus:": "repeat an action of this turn.",
    "The black market": f"is open between actions. It pays {black_market.SIMPLE_PRICE} knowledge for a simple good and "
    f"{black_market.COMPLEX_PRICE} for a complex one, and sells any resource for {black_market.RESOURCE_PRICE}.",
    "Knowledge": "rearranges your wheel before you act, and pays for intrigues afterwards. Each further use of the "
    "same kind in a turn costs double.",
    "An intrigue": "seats one waiting politician, which raises that chamber's value for everyone. You then dismiss one "
    "who is still waiting, so that their chamber can never rise as high. A value that is out of reach is struck out.",
    "The board.": "Whatever you can choose is outlined in green: point at it, or tap it, to see what it does and "
    "costs. What the others have changed since your last move is outlined in pink.",
}
