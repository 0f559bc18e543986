import argparse

from experiments import compiling
from tabletop.errors import printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("games", nargs="*", metavar="GAME", help="noria, wavelength or module:factory (default: both)")
    parser.add_argument("--workers", type=int, metavar="W", help="processes (default: one for each core)")


def run(arguments: argparse.Namespace) -> None:
    for name, parts in compiling.compile(*arguments.games, workers=arguments.workers).items():
        print(printable(f"{name} is compiled: {', '.join(parts)}."))
