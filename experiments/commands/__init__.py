"""The command line. Each command has a module with `add_arguments(parser)` and `run(arguments)`, and no other logic."""

import argparse
import contextlib
import tomllib
from typing import Any

from tabletop.errors import brief

PLAYER_HELP = (
    "random, heuristic[:STYLE], mcts[:SIMULATIONS], master[:WIDTH[:PATH]], champion, a run folder or checkpoint, "
    "sample:PLAYER, greedy:PLAYER, llm:MODEL, or module:factory[:PATH]"
)


def add_game(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("game", metavar="GAME", help="noria, wavelength, or module:factory for a game of your own")
    add_options(parser)


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--players", type=int, metavar="N", help="the number of seats at the table (default: 4)")
    add_set(parser, "an option of the game")


def add_set(parser: argparse.ArgumentParser, about: str) -> None:
    parser.add_argument("--set", type=setting, action="append", default=[], metavar="NAME=VALUE", help=about)


def add_models(parser: argparse.ArgumentParser) -> None:
    about = "a TOML file with the server, key, system prompt and sampling of each llm:NAME"
    parser.add_argument("--models", metavar="FILE", help=about)


def add_workers(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--workers", type=int, default=1, metavar="W", help="processes on this machine (default: 1)")
    parser.add_argument("--ray", metavar="ADDRESS", help="spread the work over this Ray cluster")


def game_options(arguments: argparse.Namespace) -> dict[str, Any]:
    options = dict(arguments.set)
    if arguments.players is not None:
        options["num_players"] = arguments.players
    return options


def setting(text: str) -> tuple[str, Any]:
    """The `NAME=VALUE` of `--set` or `--tune`."""
    name, equals, value = map(str.strip, text.partition("="))
    if not (name and equals):
        raise argparse.ArgumentTypeError(f"expected NAME=VALUE, not {brief(text)}")
    return name, _value(value)


def _value(text: str) -> Any:
    """A value as TOML has it, except that text needs no quotes, which a shell would take off."""
    for number in (int, float):
        with contextlib.suppress(ValueError):
            return number(text)
    if text.lower() in ("true", "false"):
        return text.lower() == "true"
    if text.startswith(("[", "{", '"', "'")):
        with contextlib.suppress(ValueError, RecursionError):
            return tomllib.loads(f"value = {text}")["value"]
    if text.startswith("[") and text.endswith("]"):
        return [_value(item.strip()) for item in text[1:-1].split(",") if item.strip()]
    return text
