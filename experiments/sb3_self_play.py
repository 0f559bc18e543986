"""MaskablePPO in self-play on `vec_env`: `python -m experiments.sb3_self_play noria --out runs/sb3`.

It is meant to be copied and changed. The folder that it writes names a player in every command, and needs no torch.
"""

import itertools
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from scipy.linalg import block_diag

from agents.networks.checkpoints import save_checkpoint
from agents.networks.dense import Network, NeuralPlayer
from experiments import cli
from experiments.commands import add_game, game_options
from experiments.games import find_game
from experiments.training import run_folder
from tabletop.core.game import Game
from tabletop.errors import InputError, echo, printable, require, whole_number
from tabletop.storage import folders

ROLLOUT_STEPS = 64
PAST_SELVES = 4  # each is the opponent in an equal share of the games


def train(game: Game, out: Path, *, steps: int, games: int, swap_every: int, seed: int, device: str) -> Any:
    """Train in rounds of `swap_every` steps. After each, a snapshot is saved and replaces the oldest opponent."""
    require("sb3_contrib", "sb3")
    from sb3_contrib import MaskablePPO
    from stable_baselines3.common.vec_env import VecMonitor, VecNormalize
    from torch import nn

    from tabletop.adapters.vec import VecEnv

    envs = VecNormalize(VecMonitor(VecEnv(game, games, "random")), norm_obs=False, gamma=1.0)
    model = MaskablePPO(
        "MlpPolicy",
        envs,
        n_steps=ROLLOUT_STEPS,
        batch_size=games * ROLLOUT_STEPS // 16,
        n_epochs=2,
        learning_rate=1e-3,
        gamma=1.0,
        ent_coef=0.02,
        policy_kwargs={"net_arch": [128, 128], "activation_fn": nn.ReLU},
        seed=seed,
        device=device,
    )
    (out / run_folder.CHECKPOINTS).mkdir()
    shares = itertools.cycle(np.array_split(np.arange(games), PAST_SELVES))
    while model.num_timesteps < steps:
        model.learn(min(swap_every, steps - model.num_timesteps), reset_num_timesteps=False)
        scale = 1 / float(np.sqrt(envs.ret_rms.var + envs.epsilon))  # by which `VecNormalize` multiplies rewards
        network = to_network(model.policy, (scale, 0.0) if game.rewards_score else (0.0, scale))
        for name in (f"step-{model.num_timesteps}", "last"):
            save_checkpoint(run_folder.checkpoint(out, name), network, game, model.num_timesteps)
        envs.set_attr("opponent", NeuralPlayer(network, sample=True), next(shares))
        returns = [episode["r"] for episode in model.ep_info_buffer or ()]
        against = f", mean return {np.mean(returns):+.2f} against past selves" if returns else ""
        print(f"step {model.num_timesteps:,}{against}", file=sys.stderr)
    return model


def to_network(policy: Any, value_weights: tuple[float, float]) -> Network:
    """A copy of an `MlpPolicy` with ReLU. Its actor and its critic, which are equally deep, lie side by side."""
    actor = [*policy.mlp_extractor.policy_net[::2], policy.action_net]
    critic = [*policy.mlp_extractor.value_net[::2], policy.value_net]
    tensors = {}
    for index, layers in enumerate(zip(actor, critic, strict=True)):
        weights = [layer.weight.numpy(force=True) for layer in layers]
        tensors[f"{index}.weight"] = block_diag(*weights) if index else np.vstack(weights)  # both read the observation
        tensors[f"{index}.bias"] = np.concatenate([layer.bias.numpy(force=True) for layer in layers])
    return Network(tensors, value_weights)


def run(arguments: Sequence[str]) -> int:
    parser = cli.Parser(prog="python -m experiments.sb3_self_play", description="Train MaskablePPO in self-play.")
    add_game(parser)
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="a new folder for the checkpoints")
    parser.add_argument("--steps", type=int, default=2_000_000, help="rounded up to a rollout (default: 2 million)")
    parser.add_argument("--games", type=int, default=256, help="played at once (default: 256)")
    parser.add_argument("--swap-every", type=int, default=65_536, help="steps between snapshots (default: 65,536)")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--device", default="auto")
    given = parser.parse_args(arguments)
    game = find_game(find_game(given.game, game_options(given)), {"reward": "score"} | game_options(given))
    counts = {name: whole_number(name, getattr(given, name), 1, 1 << 53) for name in ("steps", "games", "swap_every")}
    seed = whole_number("seed", given.seed, 0, (1 << 32) - 1)
    out = given.out.expanduser()
    require("sb3_contrib", "sb3")
    from agents.networks.devices import find_device

    device = str(find_device(given.device))
    with folders.held(out):
        if not folders.is_empty(out):
            raise InputError(f"{out}: not empty: choose another --out")
        train(game, out, seed=seed, device=device, **counts)
    echo(printable(str(out)))
    return 0


if __name__ == "__main__":
    sys.exit(cli.guarded(run, sys.argv[1:]))
