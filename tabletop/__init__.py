"""What every game shares: the game contract, states, the batch stepper, players and the adapters. It knows no game."""

from tabletop.adapters.constructors import Constructors
from tabletop.core.batch import Batch, Step
from tabletop.core.game import Game
from tabletop.core.players import Player
from tabletop.core.state import State, View
from tabletop.errors import InputError, InputWarning

__all__ = ["Batch", "Constructors", "Game", "InputError", "InputWarning", "Player", "State", "Step", "View"]
