import argparse
import contextlib
import sys

from experiments.commands import PLAYER_HELP, add_game, add_models, add_workers, game_options
from experiments.commands.limits import LIMITS, add_limits
from experiments.tournaments.organiser import GAMES, tournament
from experiments.tournaments.plan import RANKINGS

_SETTINGS = (
    *("games", "seed", "snapshots", "cross_play", "alone", "rank_by", "anchor", "until_decided"),
    *("out", "retire", "records", "workers", "ray"),
    *("models", *LIMITS),
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_game(parser)
    parser.add_argument("field", nargs="+", metavar="PLAYER", help=PLAYER_HELP)
    parser.add_argument(
        "--games", type=int, default=GAMES, metavar="G", help=f"in all, with any stored ones (default: {GAMES})"
    )
    parser.add_argument("--seed", type=int, default=0, metavar="K", help="fixes every game (default: 0)")
    parser.add_argument("--snapshots", action="store_true", help="enter every snapshot of each run folder")
    parser.add_argument(
        "--cross-play", type=int, metavar="G", help="further games for each pair of psychic and guessers; 0 for none"
    )
    parser.add_argument("--alone", action="store_true", help="also play each as one seat among copies of each other")
    parser.add_argument("--rank-by", choices=RANKINGS, help="default: the return with reward=score, or else the rating")
    parser.add_argument("--anchor", metavar="PLAYER=RATING", help="fix the scale of the ratings by one player")
    parser.add_argument("--until-decided", action="store_true", help="stop as soon as one of two players is better")
    parser.add_argument("--out", metavar="DIR", help="keep the games here; the same DIR carries on, and may grow")
    parser.add_argument(
        "--retire",
        action="append",
        default=[],
        metavar="LABEL",
        help="keep a stored player's games, and play it no more",
    )
    parser.add_argument("--records", action="store_true", help="also keep a record of each game, for tabletop replay")
    parser.add_argument("--json", action="store_true", help="print JSON in place of the ranking")
    add_workers(parser)
    add_models(parser)
    add_limits(parser)


def run(arguments: argparse.Namespace) -> None:
    settings = {name: getattr(arguments, name) for name in _SETTINGS}
    with contextlib.redirect_stdout(sys.stderr):  # a user's player may print
        standings = tournament(arguments.game, arguments.field, options=game_options(arguments), **settings)
    print(standings.to_json() if arguments.json else standings)
