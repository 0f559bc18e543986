import argparse
from typing import Any

from agents.learning.contract import ALGORITHMS
from experiments.commands import PLAYER_HELP, add_game, add_workers, game_options
from experiments.training.config import parse_value
from experiments.training.experiment import train
from tabletop.errors import brief, printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_game(parser)
    length = parser.add_mutually_exclusive_group()
    length.add_argument("--minutes", type=float, metavar="M", help="how long to train, from the end of compilation")
    length.add_argument("--steps", type=int, metavar="S", help="how many decisions to train on; repeats exactly")
    parser.add_argument("--seed", type=int, metavar="K", help="in place of the config's seeds (default: 0)")
    parser.add_argument("--config", metavar="FILE", help="TOML, with the settings that differ from the game's recipe")
    parser.add_argument(
        "--tune", type=_setting, action="append", default=[], metavar="KEY=VALUE", help="one setting: ppo.clip=0.1"
    )
    parser.add_argument("--algorithm", choices=ALGORITHMS, help="ppo (the default), or td for the value of `master`")
    parser.add_argument("--network", metavar="MODULE:FACTORY", help="train the torch module that factory(game) returns")
    parser.add_argument(
        "--loss", metavar="MODULE:FUNCTION", help="minimise function(minibatch), in place of PPO's loss"
    )
    parser.add_argument("--out", metavar="DIR", help="the run folder (default: a new one in runs/)")
    parser.add_argument("--resume", action="store_true", help="carry on with the run in --out, or start it")
    parser.add_argument("--against", metavar="PLAYER", help=f"train a best response to {PLAYER_HELP}")
    parser.add_argument("--init", metavar="PLAYER", help="start from champion, a run folder or a checkpoint")
    parser.add_argument("--device", help="auto (a GPU where there is one; the default), cpu, cuda, cuda:1, mps, ...")
    parser.add_argument("--tensorboard", action="store_true", help="also log for TensorBoard, in the run folder")
    parser.add_argument("--replicas", type=int, metavar="R", help="processes that train each run together (default: 1)")
    add_workers(parser)


def run(arguments: argparse.Namespace) -> None:
    names = "minutes", "steps", "seed", "config", "out", "resume", "against", "init", "device", "tensorboard"
    settings = {name: getattr(arguments, name) for name in (*names, "workers", "ray", "algorithm", "network", "loss")}
    settings |= {"tune": dict(arguments.tune), "replicas": arguments.replicas}
    print(printable(str(train(arguments.game, options=game_options(arguments), **settings))))


def _setting(text: str) -> tuple[str, Any]:
    key, equals, value = map(str.strip, text.partition("="))
    if not (key and equals):
        raise argparse.ArgumentTypeError(f"expected KEY=VALUE, not {brief(text)}")
    return key, parse_value(value)
