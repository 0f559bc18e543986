import msgspec

from agents.learning.contract import Setup
from agents.learning.ppo.learner import Ppo


def ppo_settings(**sections):
    return msgspec.convert(sections, Ppo.Settings)


def ppo(game, sections, **setup):
    """A learner with these sections of a config, and no recipe under them."""
    return Ppo(Setup(game, ppo_settings(**sections), **setup))
