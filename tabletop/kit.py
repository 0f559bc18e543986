"""All that a game imports. Noria and Wavelength use nothing else."""

from tabletop.adapters.aec import AecEnv
from tabletop.adapters.constructors import Constructors
from tabletop.compiled.chance import Stream, below, uniform
from tabletop.compiled.jit import observation_rule, rule
from tabletop.compiled.layout import amount, bounded, group
from tabletop.compiled.machine import count_below
from tabletop.compiled.records import INT, NOBODY, Record, blank, board_record, record, state_record
from tabletop.core.asking import choose
from tabletop.core.contracts import Bots, Chart, Habits, Rules
from tabletop.core.game import Game
from tabletop.core.names import as_player
from tabletop.core.players import Player
from tabletop.core.seeds import seed_bits
from tabletop.core.simple_game import SimpleGame
from tabletop.core.state import State
from tabletop.display import drawing
from tabletop.display.scene import Mode, Move, Scene
from tabletop.errors import InputError, InputWarning, brief, one_of, printable, true_or_false, whole_number
from tabletop.storage.documents import Document
from tabletop.storage.files import MEGABYTE, PathLike, read_text, read_toml
from tabletop.storage.schema import Stored
from tabletop.storage.schema import load as load_stored

__all__ = [
    "INT",
    "MEGABYTE",
    "NOBODY",
    "AecEnv",
    "Bots",
    "Chart",
    "Constructors",
    "Document",
    "Game",
    "Habits",
    "InputError",
    "InputWarning",
    "Mode",
    "Move",
    "PathLike",
    "Player",
    "Record",
    "Rules",
    "Scene",
    "SimpleGame",
    "State",
    "Stored",
    "Stream",
    "amount",
    "as_player",
    "below",
    "blank",
    "board_record",
    "bounded",
    "brief",
    "choose",
    "count_below",
    "drawing",
    "group",
    "load_stored",
    "observation_rule",
    "one_of",
    "printable",
    "read_text",
    "read_toml",
    "record",
    "rule",
    "seed_bits",
    "state_record",
    "true_or_false",
    "uniform",
    "whole_number",
]
