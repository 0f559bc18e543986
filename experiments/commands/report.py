import argparse

from experiments.reports import report
from tabletop.errors import printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "folders", nargs="+", metavar="DIR", help="a run, a sweep, a tournament's --out, or a folder of these"
    )
    parser.add_argument("--out", metavar="DIR", help="where the page goes (default: report/ within the first folder)")
    parser.add_argument(
        "--label",
        nargs=2,
        action="append",
        default=[],
        metavar=("NAME", "TEXT"),
        help="show TEXT for a run, a tournament, a player, or any title, unit or key in a figure",
    )


def run(arguments: argparse.Namespace) -> None:
    print(printable(str(report(*arguments.folders, out=arguments.out, labels=dict(arguments.label)))))
