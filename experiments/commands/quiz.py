import argparse
import contextlib
import sys

from experiments.commands import add_models, add_set
from experiments.commands.limits import LIMITS, add_limits
from experiments.quizzes.asking import quiz
from wavelength_env.items import ROLES


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("field", nargs="+", metavar="PLAYER", help="llm:MODEL, or module:factory for agents.from_text")
    parser.add_argument("--role", choices=ROLES, default="guesser", help="default: guesser")
    add_set(parser, "deck=FILE, or for the psychic reader=llm:MODEL")
    held = "ask only the spectra that wavelength_env.tasks holds out with this share"
    parser.add_argument("--hold-out", type=float, default=0.0, metavar="SHARE", help=held)
    parser.add_argument("--seed", type=int, default=0, metavar="K", help="chooses those spectra (default: 0)")
    parser.add_argument("--out", metavar="DIR", help="keep the replies and results here; the same DIR resumes")
    parser.add_argument("--json", action="store_true", help="print JSON in place of the table")
    add_models(parser)
    add_limits(parser)


def run(arguments: argparse.Namespace) -> None:
    settings = {name: getattr(arguments, name) for name in ("role", "hold_out", "seed", "out", "models", *LIMITS)}
    with contextlib.redirect_stdout(sys.stderr):  # a user's player may print
        results = quiz(arguments.field, options=dict(arguments.set), **settings)
    print(results.to_json() if arguments.json else results)
