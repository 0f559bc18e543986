"""The `tabletop` command."""

import argparse
import contextlib
import io
import os
import sys
import warnings
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from types import ModuleType
from typing import Any, NoReturn

from tabletop.errors import InputError, InputWarning, printable

_COMMANDS = {
    "train": "train a player by self-play",
    "tournament": "play balanced games between players, and rate them",
    "quiz": "ask language models each clue of a Wavelength deck",
    "bench": "measure steps per second",
    "report": "make a page of figures from runs and tournaments",
    "check": "play a game at random, and name any rule that is at fault",
    "compile": "compile games and their players ahead of their first use",
    "play": "play a game in the terminal",
    "replay": "step through a recorded game, or make a GIF of it",
    "serve": "play and watch games in a browser",
}
_MISTAKE = 2
_INTERRUPTED = 130
_PIPE_CLOSED = 141


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message} (see {self.prog} --help)")


def _module(name: str) -> ModuleType:
    """Only the command that runs is imported, so that none pays for the libraries of another."""
    match name:
        case "train":
            from experiments.commands import train

            return train
        case "tournament":
            from experiments.commands import tournament

            return tournament
        case "quiz":
            from experiments.commands import quiz

            return quiz
        case "bench":
            from experiments.commands import bench

            return bench
        case "report":
            from experiments.commands import report

            return report
        case "check":
            from experiments.commands import check

            return check
        case "compile":
            from experiments.commands import compile

            return compile
        case "play":
            from experiments.commands import play

            return play
        case "replay":
            from experiments.commands import replay

            return replay
        case "serve":
            from experiments.commands import serve

            return serve
    raise KeyError(name)


def _run(arguments: Sequence[str]) -> int:
    parser = Parser(prog="tabletop", description="Reinforcement learning for Noria and Wavelength (unofficial).")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, summary in _COMMANDS.items():
        commands.add_parser(name, help=summary, add_help=False)
    name = parser.parse_args(arguments[:1]).command
    command = _module(name)
    parser = Parser(prog=f"tabletop {name}", description=_COMMANDS[name], allow_abbrev=False)
    command.add_arguments(parser)
    return command.run(parser.parse_intermixed_args(arguments[1:])) or 0


def _say(message: object) -> None:
    print(f"tabletop: {printable(' '.join(str(message).splitlines()))}", file=sys.stderr)


@contextlib.contextmanager
def _plain_warnings() -> Iterator[None]:
    """Each `InputWarning` is one line, said once, however often its file is read."""
    said = set()
    show_others = warnings.showwarning

    def show(message: Warning | str, category: type[Warning], *where: Any) -> None:
        if not issubclass(category, InputWarning):
            show_others(message, category, *where)
        elif str(message) not in said:
            said.add(str(message))
            _say(f"warning: {message}")

    with warnings.catch_warnings():
        warnings.simplefilter("always", InputWarning)
        warnings.showwarning = show  # type: ignore[assignment]
        yield


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit status."""
    return guarded(_run, sys.argv[1:] if arguments is None else arguments)


def guarded(run: Callable[[Sequence[str]], int], arguments: Sequence[str]) -> int:
    """The exit status of `run(arguments)`. A user's mistake gets one line on stderr."""
    sys.path.append(str(Path.cwd()))  # for `module:factory`; last, so that it hides nothing installed
    if isinstance(sys.stdout, io.TextIOWrapper):  # a pipe on Windows cannot hold every character
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with _plain_warnings():
            return run(arguments)
    except InputError as error:
        message = str(error)
        status = _MISTAKE
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or the flush at exit would fail too
        return _PIPE_CLOSED
    except OSError as error:
        message = f"{error.filename}: {error.strerror}" if error.filename else str(error)
        status = _MISTAKE
    except MemoryError as error:
        message = f"out of memory: {error}"
        status = _MISTAKE
    except KeyboardInterrupt as error:
        message = str(error) or "interrupted"
        status = _INTERRUPTED
    finally:
        sys.path.pop()
    _say(message)
    return status
