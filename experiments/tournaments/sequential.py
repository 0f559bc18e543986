"""Deciding between two players as soon as the games allow, by a test that may be looked at after every deal.

It is a test by betting. A gambler stakes a fixed fraction of a fortune on the same player in every deal. Between
equal players that is a fair game, so by Ville's inequality the chance that the fortune ever grows twentyfold is
at most 5%. That holds as well for the mean fortune of several gamblers, who back either player with various stakes.
"""

from typing import NamedTuple

import numpy as np

from experiments.tournaments import schedule
from experiments.tournaments.plan import Plan
from experiments.tournaments.results import Results

LEVEL = 0.05
_STAKES = np.array([0.02, 0.05, 0.1, 0.2, 0.4, 0.7])  # a small edge is found soonest with a small stake
_DEALS_TO_LEARN_SCALE = 30


class Verdict(NamedTuple):
    winner: int
    deals: int  # that it took


def decide(leads: np.ndarray) -> Verdict | None:
    """`leads` are by deal, from -1 to 1, and above 0 where the first player did better."""
    stakes = np.concatenate([_STAKES, -_STAKES])
    log_fortunes = np.log1p(np.outer(leads, stakes)).cumsum(axis=0)
    fortunes = np.logaddexp.reduce(log_fortunes, axis=1) - np.log(len(stakes))
    reached = np.flatnonzero(fortunes >= -np.log(LEVEL))
    if not len(reached):
        return None
    richest = log_fortunes[reached[0]].argmax()
    return Verdict(winner=int(stakes[richest] < 0), deals=int(reached[0]) + 1)


def leads(plan: Plan, games: Results) -> np.ndarray:
    """By deal, in the figure that ranks the two players. The games must be whole deals."""
    if not len(games.numbers):
        return np.empty(0)
    deals = deal_ranks(games)
    sides = np.where(games.line_ups == 0, 1, -1)
    if plan.is_coop:
        is_whole = np.bincount(deals) == 2
        return _scaled(np.bincount(deals, sides[:, 0] * games.scores[:, 0])[is_whole])
    meetings = (sides[:, :, None] > 0) & (sides[:, None, :] < 0)
    margins = games.scores[:, :, None] - games.scores[:, None, :]
    if plan.measure == "mean_return":
        return _scaled(_mean_by_deal(margins, meetings, deals))
    return _mean_by_deal(np.sign(margins) * ~games.truncated[:, None, None], meetings, deals)


def deal_ranks(games: Results) -> np.ndarray:
    """By game, the place of its deal among the `leads`."""
    return np.unique(schedule.shared_deals(games.deals), return_inverse=True)[1]


def _mean_by_deal(values: np.ndarray, meetings: np.ndarray, deals: np.ndarray) -> np.ndarray:
    totals = np.bincount(deals, (values * meetings).sum(axis=(1, 2)))
    return totals / np.bincount(deals, meetings.sum(axis=(1, 2)))


def _scaled(margins: np.ndarray) -> np.ndarray:
    """Points have no known bounds, so each margin is a share of the largest so far. The first deals only set that."""
    largest = np.maximum.accumulate(np.abs(margins))
    shares = np.divide(margins, largest, out=np.zeros(len(margins)), where=largest > 0)
    shares[:_DEALS_TO_LEARN_SCALE] = 0
    return shares
