"""The `tabletop` command."""

import argparse
import importlib
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

from tabletop.errors import InputError, printable

_COMMANDS = {
    "train": "train a player with PPO, in a league",
    "tournament": "play balanced games between players, and rate them",
    "bench": "measure steps per second",
    "report": "make a page of figures from runs and tournaments",
    "play": "play a game in the terminal",
    "replay": "step through a recorded game, or make a GIF of it",
    "serve": "play and watch games in a browser",
}
_MISTAKE, _INTERRUPTED, _PIPE_CLOSED = 2, 130, 141


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message} (see {self.prog} --help)")


def _run(arguments: Sequence[str]) -> int:
    parser = _Parser(prog="tabletop", description="Reinforcement learning for Noria and Wavelength (unofficial).")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, summary in _COMMANDS.items():
        commands.add_parser(name, help=summary, add_help=False)
    name = parser.parse_args(arguments[:1]).command
    command = importlib.import_module(f"experiments.commands.{name}")
    parser = _Parser(prog=f"tabletop {name}", description=_COMMANDS[name], allow_abbrev=False)
    command.add_arguments(parser)
    return command.run(parser.parse_intermixed_args(arguments[1:])) or 0


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit status. A user's mistake gets one line on stderr."""
    sys.path.append(str(Path.cwd()))  # for `module:factory`; last, so that it hides nothing installed
    try:
        return _run(sys.argv[1:] if arguments is None else arguments)
    except InputError as error:
        message, status = str(error), _MISTAKE
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or the flush at exit would fail too
        return _PIPE_CLOSED
    except OSError as error:
        message, status = f"{error.filename}: {error.strerror}" if error.filename else str(error), _MISTAKE
    except MemoryError as error:
        message, status = f"out of memory: {error}", _MISTAKE
    except KeyboardInterrupt as error:
        message, status = str(error) or "interrupted", _INTERRUPTED
    finally:
        sys.path.pop()
    print(f"tabletop: {printable(' '.join(message.splitlines()))}", file=sys.stderr)
    return status
