import argparse

from experiments.commands import setting
from experiments.playing.replaying import replay


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("record", metavar="RECORD", help="a game saved by play, a tournament or the browser")
    parser.add_argument("--gif", metavar="FILE", help="write an animated picture instead")
    parser.add_argument("--every-move", action="store_true", help="a frame for each move, not for each seat's turn")
    parser.add_argument("--seat", type=int, metavar="S", help="show only what this seat could know")
    parser.add_argument("--game", metavar="GAME", help="module:factory, for a record of a game of your own")
    moved = "deck=PATH or components=PATH, where the record's file has moved"
    parser.add_argument("--set", type=setting, action="append", default=[], metavar="NAME=VALUE", help=moved)


def run(arguments: argparse.Namespace) -> None:
    settings = {name: getattr(arguments, name) for name in ("gif", "every_move", "seat", "game")}
    replay(arguments.record, options=dict(arguments.set), **settings)
