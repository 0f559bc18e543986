"""From a request to a `RunSpec`, once. Each setting then takes effect, or is reported as having none."""

from dataclasses import dataclass, replace
from typing import Any

from agents.learning.contract import OPTIONAL_KEYS
from agents.networks.checkpoints import Snapshot
from agents.players import shipped
from agents.players.build import load, load_weights, weights_hash
from agents.players.spec import Factory, parse
from experiments.games import find_game
from experiments.training.algorithms import BUILT_IN, taken_by
from experiments.training.config import Settings, flattened, overlay, section, without
from experiments.training.inputs import Inputs
from experiments.training.job import Job
from experiments.training.keys import Keys
from experiments.training.request import Request
from experiments.training.spec import RunSpec
from tabletop.core.game import Game
from tabletop.core.players import Player
from tabletop.errors import InputError, brief

_FEWEST_GAMES = 12  # against each opponent of an evaluation


@dataclass(frozen=True)
class Plan:
    """One spec, ready to run.

    Attributes:
        job: With all of the spec's seeds.
        keys: Those of its algorithm.
        inputs: The files to keep copies of.
        ignored: By key, why a setting that the user asked for would have no effect.
        is_stored: Whether its folder's config says all this already.
    """

    job: Job
    keys: Keys
    inputs: Inputs
    ignored: dict[str, str]
    is_stored: bool = False


def new_plan(request: Request) -> Plan:
    options = section("options", overlay(request.recipe, request.own))
    game = find_game(request.game, options)
    for name in options.keys() & game.live_options.keys():
        raise InputError(f"options.{name} has no effect on training, which is played in numbers")
    of_game = {"game": game.name} | flattened({"options": game.options})
    given = without(request.own, [f"options.{name}" for name in options]) | of_game
    base = request.recipe | flattened({"champion": shipped.newest_edition(game)})
    return make_plan(request, game, base, given, Inputs())


def make_plan(
    request: Request, game: Game, base: Settings, given: Settings, inputs: Inputs, *, needs_start: bool = True
) -> Plan:
    """The defaults that follow from the rest of the run lie over `base`, and `given` lies over both."""
    keys = request.keys
    draft = draft_job(request, game, keys.spec(overlay(base, given)))
    if draft.spec.against and game.num_teams == 1:
        raise InputError("a co-operative game has no rival to train against")
    if draft.spec.init and needs_start and "init" in taken_by(request.algorithm):
        draft = replace(draft, start=_load_start(draft, inputs))

    settings = overlay(base, _for_a_short_run(draft, base), _defaults(draft, keys), given)
    unread = unread_keys(replace(draft, spec=keys.spec(settings)), keys)
    spec = keys.spec(settings, unread)
    evaluation = spec.evaluation
    if not (evaluation.opponents or evaluation.held_out or evaluation.start or game.num_teams == 1):
        raise InputError("evaluation.opponents and evaluation.held_out cannot both be empty")

    job = replace(draft, spec=spec, players=_load_players(spec, game, keys, inputs))
    files = [name for name in game.file_options if name in spec.options]
    inputs.note_files({str(spec.options[name]): game.options[name] for name in files})
    return Plan(job, keys, inputs, _ignored(request, unread, keys.settings(spec)))


def draft_job(request: Request, game: Game, spec: RunSpec) -> Job:
    """A job that has no start and no players yet."""
    device = spec.device
    if "device" not in taken_by(request.algorithm):
        if device not in ("auto", "cpu"):
            raise InputError(f"the algorithm {spec.algorithm} trains on the CPU, so device cannot be {brief(device)}")
        device = "cpu"
    job = Job(game, spec, request.algorithm, request.code.get("network"), request.code.get("loss"), device=device)
    if spec.algorithm in BUILT_IN:
        job = replace(job, recipe=request.keys.spec(request.recipe).settings)
    return job


def _load_start(job: Job, inputs: Inputs) -> Snapshot:
    name = inputs.found(parse(job.spec.init)).pinned(job.spec.champion)
    start = load_weights(name, job.game, job.network, any_table=True)
    inputs.note_player(parse(job.spec.init))
    return start


def _for_a_short_run(job: Job, recipe: Settings) -> Settings:
    """Evaluations that pick no checkpoint keep to the share of the time that they have in the recipe."""
    spec = job.spec
    if spec.evaluation.opponents or spec.init or spec.against:
        return {}
    usual = recipe.get("minutes")
    if not (spec.minutes and usual and spec.minutes < usual):
        return {}
    share = spec.minutes / usual
    return {"evaluation.games": max(round(share * spec.evaluation.games), _FEWEST_GAMES)}


def _defaults(job: Job, keys: Keys) -> Settings:
    defaults: Settings = {}
    if job.start:
        defaults["evaluation.start"] = True
    if job.spec.against:  # it is the only judge of a best response
        defaults["evaluation.opponents"] = [job.spec.against]
        defaults["evaluation.held_out"] = []
    return defaults | _ask_algorithm(job, "defaults", keys)


def unread_keys(job: Job, keys: Keys) -> dict[str, str]:
    """By key, why a setting has no effect in this run."""
    spec = job.spec
    unread = _ask_algorithm(job, "unread", keys)
    for key in set(OPTIONAL_KEYS) - {"device", *taken_by(job.algorithm)}:
        unread[key] = f"the algorithm {spec.algorithm} does not take it"
    if not spec.init:
        unread["evaluation.start"] = "there is no --init"
    if job.game.num_teams == 1:
        unread["evaluation.held_out"] = "a co-operative game has no opponents"
        if spec.evaluation.opponents:
            unread["evaluation.opponents"] = "a co-operative game has no opponents"
    players = keys.named_players(without(keys.settings(spec), unread)).values()
    if all(player == player.pinned(1) for player in players):
        unread["champion"] = "the run names no champion without an edition"
    return unread


def _ask_algorithm(job: Job, method: str, keys: Keys) -> dict[str, Any]:
    """What one of its optional static methods says, by the keys of a config."""
    if not hasattr(job.algorithm, method):
        return {}
    return flattened(getattr(job.algorithm, method)(job.setup()), prefix=keys.prefix)


def _ignored(request: Request, unread: dict[str, str], defaults: Settings) -> dict[str, str]:
    """To switch off what is off already asks for nothing."""
    asked_for = [key for key, value in request.own.items() if value and value != defaults.get(key)]
    return {key: unread[key] for key in asked_for if key in unread and request.is_deliberate(key)}


def _load_players(spec: RunSpec, game: Game, keys: Keys, inputs: Inputs) -> dict[str, Player | None]:
    """A player of the user's own may not survive pickling, so it is made again where it plays."""
    players: dict[str, Player | None] = {}
    for name, parsed in keys.named_players(without(keys.in_effect(spec), ["init"])).items():
        found = inputs.found(parsed).pinned(spec.champion)
        player = load(str(found), game)
        inputs.note_player(parsed)
        if isinstance(parsed, Factory):
            inputs.note_weights(name, weights_hash(player))
        players[name] = None if isinstance(parsed, Factory) else player
    return players
