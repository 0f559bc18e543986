import argparse

from experiments.commands import PLAYER_HELP, add_game, add_models, game_options
from experiments.playing.seating import play


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_game(parser)
    others = f"who fills the other seats, in turn (default: heuristic): {PLAYER_HELP}"
    parser.add_argument("seated", nargs="*", metavar="PLAYER", help=f"{others}. With 'human' among them: every seat")
    parser.add_argument("--seat", type=int, metavar="S", help="your seat (default: 0, which starts)")
    parser.add_argument("--seed", type=int, metavar="K", help="the deal (default: a new one)")
    parser.add_argument("--save", metavar="FILE", help="keep a record of the game, move by move")
    parser.add_argument("--resume", action="store_true", help="carry on with the game in --save")
    language = "in which typed clues are checked: en, it or other (default: en)"
    parser.add_argument("--language", default="en", metavar="CODE", help=language)
    add_models(parser)


def run(arguments: argparse.Namespace) -> None:
    settings = {name: getattr(arguments, name) for name in ("seat", "seed", "save", "resume", "models", "language")}
    play(arguments.game, arguments.seated, options=game_options(arguments), **settings)
