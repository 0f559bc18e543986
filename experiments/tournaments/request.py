"""From a command's arguments to the plan that it asks for, which has no stages yet."""

import contextlib
import json
import math
import numbers
from collections.abc import Mapping, Sequence
from typing import Any

from msgspec.structs import replace

from experiments.tournaments.growth import games_in_a_deal, round_up
from experiments.tournaments.plan import MAX_GAMES, RANKINGS, Anchor, Entry, Kind, Plan
from experiments.versions import versions
from tabletop.core.game import Game
from tabletop.errors import InputError, brief, one_of, suggestion, true_or_false, whole_number

_FEWEST_DEALS = 2  # for each pair, in cross-play and alone
_MOST_CROSS_GAMES = 200  # for each pair, unless the user says
_LARGEST_RATING = 1e6
AnchorGiven = Mapping[str, float] | tuple[str, float] | str


def bare_plan(
    game: Game, players: Sequence[Entry], *, seed: int, games: int, rank_by: str | None, records: bool
) -> Plan:
    """Enough to tell whether a stored tournament is the same one."""
    return Plan(
        env_id=game.env_id,
        options=json.loads(json.dumps(game.options | dict(game.live_options), default=_in_words)),
        fingerprint=game.fingerprint,
        num_players=game.num_players,
        num_teams=game.num_teams,
        players=tuple(players),
        counts=tuple(getattr(game.habits, "COUNTS", ())),
        charts=tuple(getattr(game.habits, "CHARTS", ())),
        roles=getattr(game.habits, "ROLES", None),
        cross_chart=getattr(game.habits, "CROSS_PLAY", None),
        versions=versions(),
        seed=whole_number("seed", seed, 0, (1 << 64) - 1),
        games=whole_number("games", games, 1, MAX_GAMES),
        rank_by=_ranking(game, rank_by),
        records=records,
    )


def for_its_field(
    plan: Plan, game: Game, cross_play: int | None, alone: bool, anchor: AnchorGiven | None, until_decided: bool
) -> Plan:
    """The plan with the settings that depend on who plays."""
    deal = games_in_a_deal(plan, Kind.RATED, len(plan.active))
    plan = replace(plan, games=round_up(plan.games, deal))
    if until_decided:
        if len(plan.players) != 2:
            raise InputError(f"--until-decided needs a tournament of two players, not {len(plan.players)}")
        cross_play = cross_play or 0
    plan = replace(plan, cross_play=_cross_games(plan, game, cross_play))
    if true_or_false("alone", alone):
        plan = replace(plan, alone=_lone_deals(plan))
    if anchor is not None:
        plan = replace(plan, anchor=_anchor(plan, anchor))
    return plan


def _in_words(option: object) -> str:
    """Of a value that JSON lacks. A function's own text has an address, which differs from run to run."""
    if callable(option):
        return getattr(option, "__qualname__", type(option).__name__)
    return str(option)


def _cross_games(plan: Plan, game: Game, wanted: int | None) -> int:
    """For each pair."""
    pairs = len(plan.active) ** 2
    if wanted is None:
        if not plan.roles:
            return 0
        return min(max(plan.games // pairs, _FEWEST_DEALS), _MOST_CROSS_GAMES)
    if whole_number("cross_play", wanted, 0, MAX_GAMES // pairs) and not plan.roles:
        raise InputError(f"{game.name} has no cross-play: its players have no roles to swap within a team")
    return int(wanted)


def _lone_deals(plan: Plan) -> int:
    """So many that there are as many games again."""
    field = len(plan.active)
    if min(field, plan.places(Kind.ALONE)) < 2:
        raise InputError("--alone needs at least two players, and a table of at least two seats")
    return max(math.ceil(plan.games / games_in_a_deal(plan, Kind.ALONE, field)), _FEWEST_DEALS)


def _ranking(game: Game, wanted: str | None) -> Any:
    if wanted is None:
        return "return" if game.rewards_score else "rating"
    one_of("rank_by", wanted, RANKINGS)
    if wanted == "return" and not game.rewards_score:
        raise InputError("--rank-by return needs --set reward=score: under the win reward, a return is a win rate")
    return wanted


def _anchor(plan: Plan, given: AnchorGiven) -> Anchor:
    if plan.is_coop:
        raise InputError("--anchor fixes the scale of the ratings, and co-op has none")
    name, rating = _name_and_rating(given)
    entries = [entry for entry in plan.players if entry.label == name]
    entries += [entry for entry in plan.players if entry.name == name]
    if not entries:
        raise InputError(f"the anchor {brief(name)} is none of the players: {suggestion(name, plan.labels)}")
    return Anchor(entries[0].number, rating)


def _name_and_rating(given: AnchorGiven) -> tuple[str, float]:
    pair: Any = given
    if isinstance(given, str):
        name, _, rating = given.rpartition("=")  # the folders of a sweep have = in their names
        with contextlib.suppress(ValueError):
            pair = (name.strip(), float(rating))
    elif isinstance(given, Mapping) and len(given) == 1:
        (pair,) = given.items()
    match pair:
        case (str(name), numbers.Real() as number) if name and abs(float(number)) <= _LARGEST_RATING:
            return name, float(number)
    raise InputError(f"the anchor is one player and its rating, as in heuristic=1000, not {brief(given)}")
