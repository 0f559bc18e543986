import argparse

from agents.players.spec import parse
from experiments.commands import PLAYER_HELP, add_game, add_models, add_workers, game_options, setting
from experiments.training.experiment import train
from tabletop.errors import printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_game(parser)
    length = parser.add_mutually_exclusive_group()
    length.add_argument("--minutes", type=float, metavar="M", help="how long to train, from the end of compilation")
    length.add_argument("--steps", type=int, metavar="S", help="how many decisions to train on; repeats exactly")
    parser.add_argument("--seed", type=int, metavar="K", help="in place of the config's seeds (default: 0)")
    parser.add_argument("--config", metavar="FILE", help="TOML, with the settings that differ from the game's recipe")
    parser.add_argument(
        "--tune", type=setting, action="append", default=[], metavar="KEY=VALUE", help="one setting: ppo.clip=0.1"
    )
    parser.add_argument(
        "--algorithm", metavar="NAME", help="ppo (the default), td for the value of `master`, or module:Class"
    )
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
    add_models(parser)


def run(arguments: argparse.Namespace) -> None:
    folder = train(
        arguments.game,
        options=game_options(arguments),
        minutes=arguments.minutes,
        steps=arguments.steps,
        seed=arguments.seed,
        config=arguments.config,
        tune=dict(arguments.tune),
        algorithm=arguments.algorithm,
        network=arguments.network,
        loss=arguments.loss,
        out=arguments.out,
        resume=arguments.resume,
        against=arguments.against,
        init=arguments.init,
        device=arguments.device,
        tensorboard=arguments.tensorboard,
        replicas=arguments.replicas,
        workers=arguments.workers,
        ray=arguments.ray,
        models=arguments.models,
    )
    print(printable(str(parse(folder))))  # as a player's name, so a folder called master is ./master
