import argparse
import json

from benchmarks.results import to_text
from experiments.benchmark import bench
from experiments.commands import add_options, game_options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("game", nargs="?", metavar="GAME", help="noria, wavelength or module:factory (default: both)")
    add_options(parser)
    parser.add_argument("--peers", action="store_true", help="also time the other libraries that are installed")
    parser.add_argument("--scaling", action="store_true", help="also measure threads, large batches and start-up")
    parser.add_argument("--no-training", dest="training", action="store_false", help="leave out training")
    parser.add_argument("--rounds", type=int, default=5, metavar="R", help="how often to time each case (default: 5)")
    parser.add_argument("--seconds", type=float, default=0.25, metavar="S", help="of each timing (default: 0.25)")
    parser.add_argument("--compare", metavar="OLD.json", help="show the change from earlier results")
    parser.add_argument("--out", metavar="DIR", help="write bench.json and the chart bench.png here")
    parser.add_argument("--json", action="store_true", help="print JSON in place of the table")


def run(arguments: argparse.Namespace) -> None:
    names = "peers", "scaling", "training", "rounds", "seconds", "compare", "out"
    found = bench(arguments.game, options=game_options(arguments), **{name: getattr(arguments, name) for name in names})
    print(json.dumps(found, indent=2) if arguments.json else to_text(found))
