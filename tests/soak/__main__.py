"""`python -m tests.soak [GAME] [--steps N]`. The exit status is 1 on a breach."""

import argparse
import os
import sys
from collections.abc import Sequence

import numba

from tests.soak.inspection import Breach
from tests.soak.run import GAMES, soak


def _count(text: str) -> int:
    try:
        number = float(text.replace(",", ""))
    except ValueError:
        number = -1.0
    if number < 0 or not number.is_integer():
        raise argparse.ArgumentTypeError(f"must be a whole number, such as 3000000 or 3e6, not {text!r}")
    return int(number)


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="python -m tests.soak",
        usage=argparse.SUPPRESS,
        description="Play at random under bounds checks, over all player counts and options, and check every state.",
    )
    parser.add_argument("game", nargs="?", choices=list(GAMES), help="default: both")
    parser.add_argument("--steps", type=_count, default=100_000_000, help="for each game (default: 100 million)")
    parser.add_argument("--seed", type=_count, default=0)
    given = parser.parse_args(arguments)
    if not given.steps:
        parser.error("argument --steps: must be 1 or more")
    os.environ["NUMBA_BOUNDSCHECK"] = "1"  # in time: rules are compiled when a game is first made
    numba.config.reload_config()
    for name in [given.game] if given.game else GAMES:
        try:
            soak(name, given.steps, given.seed)
        except Breach as breach:
            print(f"{name}: breach: {breach}", file=sys.stderr)
            return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
