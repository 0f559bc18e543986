"""The flags for how hard a language model is pressed, which `tournament` and `quiz` share."""

import argparse

from agents.language.limits import CONCURRENCY, RETRIES, TIMEOUT

LIMITS = ("concurrency", "retries", "timeout", "max_tokens")


def add_limits(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("language models")
    group.add_argument("--concurrency", type=int, metavar="N", help=f"requests at once (default: {CONCURRENCY})")
    retries = f"after a refused reply, before a random move (default: {RETRIES})"
    group.add_argument("--retries", type=int, metavar="N", help=retries)
    group.add_argument("--timeout", type=float, metavar="SECONDS", help=f"for one request (default: {TIMEOUT:g})")
    group.add_argument("--max-tokens", type=int, metavar="N", help="in one reply (default: the server's)")
