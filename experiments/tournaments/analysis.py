"""What a tournament's games show."""

from functools import cached_property

import numpy as np
from threadpoolctl import threadpool_limits

from experiments.tournaments import intervals
from experiments.tournaments.intervals import Estimate
from experiments.tournaments.plan import Plan
from experiments.tournaments.ratings import rate_players
from experiments.tournaments.results import Results
from tabletop.core.contracts import Chart


class Analysis:
    """An array of estimates has a last axis of three: the value, and the ends of its 95% interval."""

    def __init__(self, plan: Plan, games: Results, cross_games: Results | None = None) -> None:
        self.plan, self.games, self.cross_games = plan, games, cross_games
        self.field, self.teams = len(plan.players), plan.num_teams
        self._seats = [np.nonzero(games.line_ups == player) for player in range(self.field)]  # games and teams
        self.played = [len(np.unique(rows)) for rows, _ in self._seats]
        self._standing = np.where(games.truncated[:, None], 0, games.scores)  # a truncated game is a draw

    @property
    def par(self) -> float:
        """The win rate among equals."""
        return 1 / min(self.field, self.teams)

    @cached_property
    def win_rates(self) -> np.ndarray:
        """By player. With several seats in a game, it wins if any of them does."""
        found = []
        for rows, teams in self._seats:
            games, game_of = np.unique(rows, return_inverse=True)
            shares = np.bincount(game_of, self.games.win_shares[rows, teams]).clip(0, 1)
            found.append(intervals.rate(shares, self.games.deals[games]))
        return np.array(found)

    @cached_property
    def scores(self) -> np.ndarray:
        return np.array([intervals.mean(self.games.scores[seats], self.games.deals[seats[0]]) for seats in self._seats])

    @cached_property
    def ratings(self) -> np.ndarray:
        """By player. Co-op has no rivals, and so no ratings."""
        if self.plan.is_coop:
            return np.full((self.field, 3), np.nan)
        with threadpool_limits(1):
            ratings = rate_players(self.field, self.games.line_ups, self._standing, self.games.deals)
        return np.where(np.array(self.played)[:, None], np.column_stack(ratings[:3]).round(2), np.nan)

    @cached_property
    def ranking(self) -> list[int]:
        """The players, best first."""
        return np.argsort(-(self.scores if self.plan.is_coop else self.ratings)[:, 0], kind="stable").tolist()

    @cached_property
    def seats(self) -> np.ndarray:
        """Win rates by player and seat, and in a last row those of the whole field."""
        shares, deals = self.games.win_shares, self.games.deals
        chosen = [self.games.line_ups == player for player in range(self.field)] + [self.games.line_ups >= 0]
        return np.array(
            [[intervals.rate(shares[sat, team], deals[sat]) for team, sat in enumerate(own.T)] for own in chosen]
        )

    @cached_property
    def head_to_head(self) -> np.ndarray:
        """The share of their meetings in which the row's player finished ahead of the column's. A tie counts half."""
        ahead, line_ups = np.zeros((self.field, self.field)), self.games.line_ups
        for one, other in np.ndindex(self.teams, self.teams):
            lead = np.sign(self._standing[:, one] - self._standing[:, other])
            np.add.at(ahead, (line_ups[:, one], line_ups[:, other]), (1 + lead) / 2)
        np.fill_diagonal(ahead, 0)
        with np.errstate(invalid="ignore"):
            return ahead / (ahead + ahead.T)

    @cached_property
    def cross_play(self) -> np.ndarray | None:
        """By the player in the first role, and that in the second."""
        games, chart = self.cross_games, self.plan.cross_chart
        if games is None or chart is None or not len(games.numbers):
            return None
        (name, *_), pairs = chart.bars.values(), games.line_ups @ [self.field, 1]
        totals, order = games.counts.sum(axis=1), np.argsort(pairs, kind="stable")
        by_pair = np.split(order, np.searchsorted(pairs[order], np.arange(1, self.field**2)))
        found = [self._mean(chart, name, totals[rows], games.deals[rows], self.teams) for rows in by_pair]
        return np.reshape(found, (self.field, self.field, 3))

    def habits(self, chart: Chart) -> np.ndarray:
        """By player and bar."""
        own = [(self.games.counts[seats], self.games.deals[seats[0]]) for seats in self._seats]
        return np.array([[self._mean(chart, name, *seats, 1) for name in chart.bars.values()] for seats in own])

    def _mean(self, chart: Chart, name: str, counts: np.ndarray, deals: np.ndarray, teams: int) -> Estimate:
        column = self.plan.counts.index
        sizes = counts[:, column(chart.per)] if chart.per else np.full(len(counts), teams)
        return intervals.mean(chart.scale * counts[:, column(name)], deals, sizes)
