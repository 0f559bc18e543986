"""Noria, for 2 to 4 players: an unofficial implementation of the board game by Sophia Wagner.

The options are `num_players`, `reward`, `illegal` and `components`.
"""

from noria_env.noria import Noria as _Noria
from tabletop.kit import Constructors as _Constructors

__all__ = ["batch", "env", "game", "gym_env", "gym_vec_env", "parallel_env", "text_env", "vec_env"]

_make = _Constructors(_Noria)
game, batch, env, text_env = _make.game, _make.batch, _make.env, _make.text_env
parallel_env, gym_env, vec_env = _make.parallel_env, _make.gym_env, _make.vec_env
gym_vec_env = _make.gym_vec_env
_make.register(__name__)
