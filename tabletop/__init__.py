"""What every game shares: the game contract, states, the batch stepper, players and the adapters. It knows no game."""

from tabletop.batch import Batch, Step
from tabletop.constructors import Constructors
from tabletop.errors import InputError
from tabletop.game import Game
from tabletop.players import Player
from tabletop.state import State
from tabletop.view import View

__all__ = ["Batch", "Constructors", "Game", "InputError", "Player", "State", "Step", "View"]
