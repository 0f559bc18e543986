"""All that a game imports. Noria and Wavelength use nothing else."""

from tabletop.adapters.constructors import Constructors
from tabletop.compiled.chance import Stream, below, uniform
from tabletop.compiled.jit import inlined_rule, rule
from tabletop.compiled.layout import amount, bounded, group
from tabletop.compiled.machine import sort_by
from tabletop.compiled.records import INT, NOBODY, Record, board_record, record, state_record
from tabletop.core.contracts import Bots, Chart, Habits, Rules
from tabletop.core.game import Game
from tabletop.core.players import Player
from tabletop.core.simple_game import SimpleGame
from tabletop.core.state import State
from tabletop.display import drawing
from tabletop.display.scene import Mode, Move, Scene
from tabletop.errors import InputError, InputWarning, brief, one_of, printable, true_or_false, whole_number
from tabletop.language.conversation import Conversation, DefaultPlace, Said
from tabletop.language.markup import answer_in
from tabletop.language.replies import find_move
from tabletop.language.speaking import language_model
from tabletop.storage.documents import Document
from tabletop.storage.files import MEGABYTE, PathLike, read_text, read_toml
from tabletop.storage.schema import Stored
from tabletop.storage.schema import load as load_stored

__all__ = [
    "INT",
    "MEGABYTE",
    "NOBODY",
    "Bots",
    "Chart",
    "Constructors",
    "Conversation",
    "DefaultPlace",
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
    "Said",
    "Scene",
    "SimpleGame",
    "State",
    "Stored",
    "Stream",
    "amount",
    "answer_in",
    "below",
    "board_record",
    "bounded",
    "brief",
    "drawing",
    "find_move",
    "group",
    "inlined_rule",
    "language_model",
    "load_stored",
    "one_of",
    "printable",
    "read_text",
    "read_toml",
    "record",
    "rule",
    "sort_by",
    "state_record",
    "true_or_false",
    "uniform",
    "whole_number",
]
