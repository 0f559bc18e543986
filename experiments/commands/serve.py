import argparse

from experiments.commands import PLAYER_HELP, add_models, setting
from experiments.playing.web.server import serve


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("players", nargs="*", metavar="PLAYER", help=f"more opponents to offer: {PLAYER_HELP}")
    own = "module:factory, to offer a game of your own as well"
    parser.add_argument("--game", action="append", default=[], metavar="GAME", help=own)
    parser.add_argument("--host", default="127.0.0.1", help="the address to listen on (default: this machine only)")
    parser.add_argument("--port", type=int, default=8000, help="0 takes any that is free (default: 8000)")
    option = "an option of the game that has it, such as deck=PATH"
    parser.add_argument("--set", type=setting, action="append", default=[], metavar="NAME=VALUE", help=option)
    language = "in which typed clues are checked: en, it or other (default: en)"
    parser.add_argument("--language", default="en", metavar="CODE", help=language)
    add_models(parser)


def run(arguments: argparse.Namespace) -> None:
    serve(
        arguments.players,
        host=arguments.host,
        port=arguments.port,
        options=dict(arguments.set),
        games=arguments.game,
        models=arguments.models,
        language=arguments.language,
    )
