"""The middle of the picture: the dial, the card and the clue. Between turns it shows the last turn, revealed."""

from collections.abc import Sequence
from typing import NamedTuple

from tabletop.kit import drawing as svg
from wavelength_env.display.pictures import cards, teams
from wavelength_env.display.pictures.dial import around_the_rim, dial
from wavelength_env.display.text import Position
from wavelength_env.rules import words


class Stage(NamedTuple):
    position: Position
    turn: Position  # the position itself, or its last turn
    caption: str

    @property
    def clue(self) -> str:
        return f"“{self.turn['clue']}”" if self.turn["clue"] else ""

    def dial(self, type_scale: float = 1) -> str:
        """With a marker for each teammate's dial."""
        dials = {seat: place for seat, place in enumerate(self.turn.get("dials", ())) if place is not None}
        places = zip(dials, around_the_rim(dials.values(), type_scale), strict=True)
        markers = (teams.seat_badge(self.position, seat, x, y, 11 * type_scale) for seat, (x, y) in places)
        face = dial(self.turn["target"], self.turn["dial"], centre_points(self.position), type_scale=type_scale)
        return face + "".join(markers)

    def card(self, box: svg.Box, size: float) -> str:
        ends: Sequence[str] | None = self.turn["spectrum"]
        return (
            cards.card(box, ends, size)
            if ends
            else svg.rect(box, svg.WELL, 12, stroke=svg.EDGE, stroke_dasharray="5 5")
        )

    def words(self, box: svg.Box, size: float) -> str:
        """The clue, over the caption."""
        room = 20 * len(svg.wrapped(self.caption, 16, box.width - 24)) if self.caption else 0
        inside = svg.Box(box.x + 12, box.y + 4, box.width - 24, box.height - 10 - room)
        said = (
            svg.paragraph(inside, self.clue, size, bold=True)
            if self.clue
            else svg.paragraph(inside, "Waiting for the clue", 20, svg.MUTED)
        )
        below = inside._replace(y=inside.y + inside.height, height=room)
        return (
            svg.panel(box, "") + said + (self.caption and svg.paragraph(below, self.caption, 16, svg.BRASS, bold=True))
        )


def stage_of(position: Position) -> Stage:
    reveal = position["last_turn"]
    target = position["target"]
    if reveal is not None and (position["to_move"] is None or position["stage"] == "side"):
        return Stage(position, reveal, f"The target was {reveal['target']:g}, which gives {cards.gains(reveal)}")
    return Stage(position, position, "" if target is None else f"Target {target:g}, known to the psychic alone")


def centre_points(position: Position) -> int:
    return words.CENTRE_POINTS if len(position["scores"]) == 2 else words.COOP_CENTRE_POINTS
