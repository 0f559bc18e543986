"""Wavelength: an unofficial implementation of the party game by Wolfgang Warsch, Alex Hague and Justin Vickers.

The options are `num_players`, `reward`, `illegal`, `mode`, `deck`, `hand_size`, `talk_rounds`, `heckling`,
`max_turns` and `reader`.
"""

from tabletop.kit import Constructors as _Constructors
from wavelength_env.clues.rules import check_clue
from wavelength_env.items import tasks
from wavelength_env.wavelength import Wavelength as _Wavelength

__all__ = [
    "batch",
    "check_clue",
    "env",
    "game",
    "gym_env",
    "gym_vec_env",
    "parallel_env",
    "tasks",
    "text_env",
    "vec_env",
]

_make = _Constructors(_Wavelength)
game = _make.game
batch = _make.batch
env = _make.env
text_env = _make.text_env
parallel_env = _make.parallel_env
gym_env = _make.gym_env
vec_env = _make.vec_env
gym_vec_env = _make.gym_vec_env
_make.register(__name__)
