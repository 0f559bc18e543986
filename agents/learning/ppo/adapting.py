"""How PPO's settings depend on the rest of a run: the defaults that follow from it, and what would have no effect."""

from typing import Any

from agents.learning.contract import Setup
from agents.learning.ppo.settings import Settings
from agents.learning.ppo.tastes import matching
from agents.learning.schedules import as_pair
from agents.networks.dense import Network, PolicyNetwork
from agents.networks.modules import takes_extra_inputs

_GENTLE_RATE = (3e-4, 3e-5)
_GENTLE_AVERAGING = 0.1


def defaults(setup: Setup) -> dict[str, Any]:
    found: dict[str, Any] = {}
    if isinstance(setup.start, PolicyNetwork):
        found |= _for_a_trained_network(setup, setup.start)
    if setup.against:  # a best response plays to win, alone at a table of its one opponent
        found |= {
            "league.opponents": [setup.against],
            "league.self_play": 0.0,
            "league.past_selves": 0,
            "league.alone": 1.0,
            "tastes.share": 0.0,
        }
    return found


def _for_a_trained_network(setup: Setup, start: PolicyNetwork) -> dict[str, Any]:
    """A recipe is made to get a network going from nothing. All of that would undo what this one has learnt."""
    settings: Settings = setup.settings
    found: dict[str, Any] = {
        "ppo.learning_rate": _GENTLE_RATE,
        "ppo.entropy": as_pair(settings.ppo.entropy)[1],
        "ppo.averaging": max(settings.ppo.averaging, _GENTLE_AVERAGING),
        "reward.shaping": [],
        "imitation.until": 0.0,
        "tastes.share": 0.0,
    }
    if isinstance(start, Network) and not setup.network:
        first_layer = start.tensors["0.weight"]
        patterns = settings.ppo.ignore
        unused = [one for one in patterns if not first_layer[:, matching(setup.game, "ppo.ignore", one)].any()]
        found |= {"ppo.hidden": start.sizes[1:-1], "ppo.ignore": unused}
    return found


def unread(setup: Setup) -> dict[str, str]:
    settings: Settings = setup.settings
    found: dict[str, str] = {}

    def note(reason: str, section: str, *keys: str) -> None:
        for key in keys:
            found.setdefault(f"{section}.{key}", reason)

    if setup.network:
        note("--network gives the layers, and they see the whole observation", "ppo", "hidden", "ignore")
    if settings.ppo.magnet and not settings.ppo.averaging and not setup.loss:
        note("it pulls towards the averaged weights, and ppo.averaging is 0", "ppo", "magnet")

    tastes = settings.tastes
    if setup.network and not takes_extra_inputs(setup.network):
        note("the network's factory does not take extra_inputs", "tastes", "terms", "own_score", "share", "common")
    if not setup.game.rewards_score:
        note("the game's reward is not the score", "tastes", "own_score")
    if settings.reward.critic:
        note("reward.critic takes the place of the score reward", "tastes", "own_score")
    if not tastes.terms and (not tastes.own_score or "tastes.own_score" in found):
        note("tastes.terms is empty", "tastes", "share", "common")
    if not tastes.share:
        note("tastes.share is 0", "tastes", "common")

    if not settings.reward.shaping:
        note("reward.shaping is empty", "reward", "shaping_until")
    elif not settings.reward.shaping_until:
        note("reward.shaping_until is 0", "reward", "shaping")

    if not settings.imitation.until:
        note("imitation.until is 0", "imitation", "teacher", "epochs", "entropy")

    league = settings.league
    if setup.game.num_teams == 1:
        note("a co-operative game has no rival team", "league", "self_play", "alone")
        note("a co-operative game has no rival team", "league", "rounds", "fresh_runs")
        if not league.partners:
            note(
                "a co-operative game seats others only as league.partners",
                "league",
                "opponents",
                "past_selves",
                "focus",
            )
    if not league.rounds:
        note("league.rounds is 0", "league", "response_share", "response_rate")
    if not league.fresh_runs:
        note("league.fresh_runs is 0", "league", "fresh_share", "fresh_recipes")
    if not (league.opponents or league.past_selves or league.grows):
        note("the league has no opponents and no past selves", "league", "self_play", "focus", "alone", "partners")
    return found
