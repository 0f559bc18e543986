"""Which cases a benchmark times, the default training recipes among them."""

import functools
from collections.abc import Mapping
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta

from benchmarks import engine, results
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
from tabletop.errors import require, whole_number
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
    """Measure steps per second.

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
    games = [find_game(one, options) for one in (PACKAGES if game is None else [game])]
    old = None if compare is None else results.read_speeds(compare)
    if out is not None:
        require("matplotlib", "report")
        from benchmarks import chart

        folder = Path(out).expanduser()
        folder.mkdir(parents=True, exist_ok=True)
    can_train = training and find_spec("torch") is not None
    rivals, missing = others.peer_cases(games if can_train else []) if peers else ([], [])
    cases = [case for one in games for case in _cases(one, can_train, {rival.name for rival in rivals})]
    cases += [case for one in games if scaling for case in scaling_cases(one)] + rivals
    notes = ["The peers play other games than ours, so a ratio compares engines only roughly."] * bool(rivals)
    notes += [f"Not measured: {', '.join(missing)}. Install the extra 'peers'."] * bool(missing)
    notes += ["Not measured: training. Install the extra 'train'."] * (training and not can_train)
    found = {
        "format_version": results.BENCH_FORMAT,
        "hardware": results.hardware(),
        "versions": versions(*others.DISTRIBUTIONS),
        "options": {one.name: one.options for one in games},
        "rounds": rounds,
        "peers": [rival.name for rival in rivals],
        **results.summarise(cases, measure(cases, rounds, seconds)),
        "costs": {name: cost for one in games if scaling for name, cost in costs(one).items()},
        "notes": notes,
    }
    if old is not None:
        found["changes"] = results.compare(found, old)
    if out is not None:
        write_json(folder / "bench.json", found)
        write_atomically(folder / "bench.png", chart.to_png(found))
    return found


def _cases(game: Game, training: bool, rivals: set[str]) -> list[Case]:
    name, maskable = game.name, others.maskable_name(game)
    batches = others.PGX_CONNECT_FOUR, others.PGX_BACKGAMMON, others.OPEN_SPIEL
    cases = [
        Case(f"{name} batch", functools.partial(engine.batch_work, game), batches),
        Case(f"{name} batch, no observations", functools.partial(engine.batch_work, game, observations=False)),
        Case(f"{name} rollouts", functools.partial(engine.rollout_work, game)),
        Case(f"{name} AEC", lambda: engine.aec_work(AecEnv(game)), (others.PETTINGZOO,)),
        Case(f"{name} State", functools.partial(engine.state_work, game), (others.OPEN_SPIEL,)),
    ]
    if training:
        cases.append(Case(f"{name} training", lambda: _training_work(game, {}), (maskable,)))
    if maskable in rivals:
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
