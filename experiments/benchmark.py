"""Which cases a benchmark times, the default training recipes among them."""

import functools
from collections.abc import Mapping
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta

from agents.players.build import load
from benchmarks import engine, players, results
from benchmarks import peers as others
from benchmarks.scaling import costs, scaling_cases
from benchmarks.timing import Case, Work, measure
from experiments.games import PACKAGES, find_game
from experiments.training.config import from_mapping
from experiments.training.request import Request
from experiments.training.resolve import new_plan
from experiments.versions import versions
from tabletop.adapters.aec import AecEnv
from tabletop.core.game import Game
from tabletop.errors import InputError, require, whole_number
from tabletop.storage import schema
from tabletop.storage.files import PathLike, write_atomically, write_json


def bench(
    game: str | Game | None = None,
    *,
    options: Mapping[str, Any] | None = None,
    peers: bool = False,
    scaling: bool = False,
    training: bool = True,
    rounds: int = 5,
    seconds: float = 0.25,
    compare: PathLike | None = None,
    out: PathLike | None = None,
) -> dict[str, Any]:
    """Measure steps per second, of the engine, the shipped players and training.

    Args:
        game: A game or its name. By default both of the project's.
        options: The game's.
        peers: Also time the other libraries that are installed.
        scaling: Also measure threads, large batches, memory and start-up.
        training: Also time the default recipe, if the extra `train` is installed.
        rounds: How often each case is timed.
        seconds: Of each timing.
        compare: An earlier `bench.json`, to show the changes from.
        out: A folder for `bench.json` and the chart `bench.png`.

    Returns:
        What `--json` prints.

    Raises:
        InputError: An argument or a file is wrong.
    """
    rounds = whole_number("rounds", rounds, 1, 10_000)
    seconds = schema.check(seconds, Annotated[float, Meta(ge=0, le=3600)], "seconds")
    wanted = PACKAGES if game is None else [game]
    games = [find_game(one, options) for one in wanted]
    old = None
    if compare is not None:
        old = results.read_speeds(compare)
    if out is not None:
        require("matplotlib", "report")
        from benchmarks import chart

        folder = Path(out).expanduser()
        folder.mkdir(parents=True, exist_ok=True)
    can_train = training and find_spec("torch") is not None
    rivals: list[Case] = []
    missing: list[str] = []
    if peers:
        rivals, missing = others.peer_cases(games if can_train else [])
    cases = []
    for one in games:
        cases += _engine_cases(one) + _player_cases(one)
        if can_train:
            cases += _training_cases(one, rivals)
    if scaling:
        cases += [case for one in games for case in scaling_cases(one)]
    cases += rivals
    notes = []
    if rivals:
        notes.append("The peers play other games than ours, so a ratio compares engines only roughly.")
    if missing:
        notes.append(f"Not measured: {', '.join(missing)}. Install the extra 'peers'.")
    if training and not can_train:
        notes.append("Not measured: training. Install the extra 'train'.")
    found: dict[str, Any] = {
        "format_version": results.BENCH_FORMAT,
        "hardware": results.hardware(),
        "versions": versions(*others.DISTRIBUTIONS),
        "options": {one.name: one.options for one in games},
        "rounds": rounds,
        "peers": [rival.name for rival in rivals],
        **results.summarise(cases, measure(cases, rounds, seconds)),
        "costs": {},
        "notes": notes,
    }
    if scaling:
        for one in games:
            found["costs"] |= costs(one)
    if old is not None:
        found["changes"] = results.compare(found, old)
    if out is not None:
        write_json(folder / "bench.json", found)
        write_atomically(folder / "bench.png", chart.to_png(found))
    return found


def _engine_cases(game: Game) -> list[Case]:
    name = game.name
    batches = others.PGX_CONNECT_FOUR, others.PGX_BACKGAMMON, others.OPEN_SPIEL
    return [
        Case(f"{name} batch", functools.partial(engine.batch_work, game), batches),
        Case(f"{name} batch, no observations", functools.partial(engine.batch_work, game, observations=False)),
        Case(f"{name} rollouts", functools.partial(engine.rollout_work, game)),
        Case(f"{name} AEC", lambda: engine.aec_work(AecEnv(game)), (others.PETTINGZOO,)),
        Case(f"{name} State", functools.partial(engine.state_work, game), (others.OPEN_SPIEL,)),
    ]


def _player_cases(game: Game) -> list[Case]:
    """Of the shipped players that can play this game."""
    if not _can_play("champion", game):
        return []
    in_numpy = f"{game.name} champion, in NumPy"
    cases = [
        Case(f"{game.name} champion", functools.partial(players.champion_work, game), (in_numpy,)),
        Case(in_numpy, functools.partial(players.champion_work, game, numpy=True)),
    ]
    if _can_play("master", game):
        cases.append(Case(f"{game.name} master, whole turns", functools.partial(players.master_work, game)))
    return cases


def _can_play(player: str, game: Game) -> bool:
    try:
        load(player, game)
    except InputError:
        return False
    return True


def _training_cases(game: Game, rivals: list[Case]) -> list[Case]:
    name = game.name
    maskable = others.maskable_name(game)
    cases = [Case(f"{name} training", lambda: _training_work(game, {}), (maskable,))]
    if any(rival.name == maskable for rival in rivals):
        equal = {"hidden": others.MASKABLE_HIDDEN, "epochs": others.MASKABLE_EPOCHS, "ignore": ()}
        cases.append(Case(f"{name} training, 2x256, 2 epochs", lambda: _training_work(game, equal), (maskable,)))
    return cases


def _training_work(game: Game, ppo: Mapping[str, Any]) -> Work:
    """Rollouts and updates of the default recipe, halfway through its schedules."""
    from agents.learning.ppo.learner import Ppo

    job = new_plan(Request(game, [from_mapping({"ppo": ppo}, "bench")], {})).job
    learner = Ppo(replace(job.setup(), device="cpu"))

    def work() -> int:
        before = learner.steps
        learner.iterate(0.5)
        return learner.steps - before

    return work
