"""A player's private impression of where a clue lies: its position, plus its spread times a heavy-tailed error."""

import math

from tabletop.kit import Record, Stream, rule, uniform
from wavelength_env.rules import words

GUESSER_NOISE, PSYCHIC_NOISE = 1.0, 0.5


@rule
def error(stream: Stream) -> float:
    """Student's t with 3 degrees of freedom, over the root of 3, which has variance 1.

    By the ratio of uniforms (Kinderman and Monahan, 1977), that is the slope to a random point of a certain disc.
    """
    while True:
        across, up = uniform(stream), uniform(stream) - 0.5
        if across * across + up * up <= across:
            return up / across


@rule
def read(stream: Stream, clue: Record, noise: float) -> int:
    return int(min(max(clue.position + noise * clue.spread * error(stream), 0.0), words.RIGHT_END) + 0.5)


@rule
def likelihood(clue: Record, reading: int) -> float:
    """In proportion to the chance that a guesser reads this clue so. A reading at an end stands for all beyond it."""
    spread = max(clue.spread, 1)
    off = (reading - clue.position) / spread
    if 0 < reading < words.RIGHT_END:
        return 2 / (spread * (1 + off * off) ** 2)
    return math.pi / 2 - abs(off) / (1 + off * off) - math.atan(abs(off))
