"""Kuhn poker: the kit's example of hidden information, and a test of whether a trainer finds mixed strategies.

Commands name the game `benchmarks.poker:game`, and `python -m benchmarks.poker PLAYER` measures a player.
"""

from benchmarks.poker.kuhn import KuhnPoker
from benchmarks.poker.measure import exploitability
from tabletop.kit import Constructors

__all__ = ["batch", "env", "exploitability", "game", "gym_env", "parallel_env", "vec_env"]

_make = Constructors(KuhnPoker)
game, batch, env = _make.game, _make.batch, _make.env
parallel_env, gym_env, vec_env = _make.parallel_env, _make.gym_env, _make.vec_env
_make.register(__name__)
