import argparse

from experiments.reports import report
from tabletop.errors import printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folders", nargs="+", metavar="DIR", help="a run, a tournament's --out, or a folder of these")
    parser.add_argument("--out", metavar="DIR", help="where the page goes (default: report/ within the first folder)")


def run(arguments: argparse.Namespace) -> None:
    print(printable(str(report(*arguments.folders, out=arguments.out))))
