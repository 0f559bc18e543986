import argparse

from experiments.commands import add_game, game_options
from experiments.games import find_game
from tabletop.checking.checks import GAMES, check_game
from tabletop.errors import printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_game(parser)
    parser.add_argument("--games", type=int, metavar="G", help=f"to play (default: up to {GAMES})")
    parser.add_argument("--seed", type=int, default=0, metavar="K", help="fixes the games (default: 0)")


def run(arguments: argparse.Namespace) -> None:
    game = find_game(arguments.game, game_options(arguments))
    print(printable(str(check_game(game, games=arguments.games, seed=arguments.seed))))
