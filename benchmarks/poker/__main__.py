"""`python -m benchmarks.poker PLAYER ...` prints each player's exploitability in Kuhn poker."""

import argparse
from collections.abc import Sequence

from benchmarks.poker.measure import DRAWS, exploitability
from tabletop.errors import InputError, echo, printable


def main(arguments: Sequence[str] | None = None) -> None:
    summary = "The chips that a best response takes from a player of Kuhn poker, in a game."
    parser = argparse.ArgumentParser("python -m benchmarks.poker", argparse.SUPPRESS, summary)
    parser.add_argument("players", nargs="+", metavar="PLAYER", help="such as random, heuristic or sample:RUN")
    parser.add_argument("--draws", type=int, default=DRAWS, help="at each decision, if a player gives no probabilities")
    given = parser.parse_args(arguments)
    try:
        for name in given.players:
            echo(f"{exploitability(name, draws=given.draws):.4f}  {printable(name)}")
    except (InputError, OSError) as error:
        parser.error(printable(str(error)))


if __name__ == "__main__":
    main()
