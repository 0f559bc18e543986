"""What a tournament's games show."""

from collections.abc import Callable, Mapping
from functools import cached_property

import numpy as np
from threadpoolctl import threadpool_limits

from agents.language import Tally
from experiments.tournaments import intervals, schedule
from experiments.tournaments.equilibrium import maximal_lottery
from experiments.tournaments.intervals import Estimate
from experiments.tournaments.pairings import Pairings
from experiments.tournaments.plan import Kind, Plan
from experiments.tournaments.ratings import expected_shares, rate_players
from experiments.tournaments.results import Results, grouped
from tabletop.core.contracts import Chart


class Analysis:
    """An array of estimates has a last axis of three: the value, and the ends of its 95% interval.

    `tallies` count the replies of language players, by label.
    """

    def __init__(self, plan: Plan, results: Mapping[Kind, Results], tallies: Mapping[str, Tally]) -> None:
        self.plan, self.games, self.tallies = plan, results[Kind.RATED], tallies
        self._results = {kind: games for kind, games in results.items() if len(games.numbers)}
        self.field, self.teams = len(plan.players), plan.num_teams
        self._seats = [np.nonzero(self.games.line_ups == player) for player in range(self.field)]  # games and teams
        self.played = [len(np.unique(rows)) for rows, _ in self._seats]
        self._standing = np.where(self.games.truncated[:, None], 0, self.games.scores)  # a truncated game is a draw

    @property
    def par(self) -> float:
        """The win rate among equals."""
        return 1 / min(self.field, self.teams)

    @cached_property
    def win_rates(self) -> np.ndarray:
        """By player. With several seats in a game, it wins if any of them does."""
        return np.array([_win_rate(self.games, *seats) for seats in self._seats])

    @cached_property
    def scores(self) -> np.ndarray:
        return np.array([_mean_score(self.games, *seats) for seats in self._seats])

    @cached_property
    def returns(self) -> np.ndarray:
        """By player, the mean return of a seat under `reward="score"`."""
        return np.array([_mean_return(self.games, *seats) for seats in self._seats])

    @cached_property
    def ratings(self) -> np.ndarray:
        """By player. Co-op has no rivals, and so no ratings."""
        if self.plan.is_coop:
            return np.full((self.field, 3), np.nan)
        with threadpool_limits(1):
            ratings = rate_players(self.field, self.games.line_ups, self._standing, self.games.deals)
        return np.where(np.array(self.played)[:, None], np.column_stack(ratings[:3]).round(2), np.nan)

    @property
    def ranked_by(self) -> tuple[str, np.ndarray]:
        """The name of the figure that orders the players, and its estimates."""
        if self.plan.measure == "win_rate":
            return "rating", self.ratings
        return self.plan.measure, self.scores if self.plan.is_coop else self.returns

    @cached_property
    def ranking(self) -> list[int]:
        """The players, best first."""
        return np.argsort(-self.ranked_by[1][:, 0], kind="stable").tolist()

    @cached_property
    def seats(self) -> np.ndarray:
        """Win rates by player and seat, and in a last row those of the whole field."""
        shares, deals = self.games.win_shares, self.games.deals
        chosen = [self.games.line_ups == player for player in range(self.field)] + [self.games.line_ups >= 0]
        return np.array(
            [[intervals.rate(shares[sat, team], deals[sat]) for team, sat in enumerate(own.T)] for own in chosen]
        )

    @cached_property
    def pairings(self) -> Pairings:
        return Pairings(self.field, self.games.line_ups, self._standing, self.games.deals)

    @cached_property
    def expected(self) -> np.ndarray:
        """The head-to-head shares that the ratings predict."""
        return expected_shares(self.ratings[:, 0])

    @cached_property
    def cycles(self) -> list[list[int]]:
        return self.pairings.cycles()

    @cached_property
    def misfits(self) -> list[tuple[int, int]]:
        return self.pairings.misfits(self.expected)

    @cached_property
    def equilibrium(self) -> np.ndarray:
        """By player, its weight in the maximal lottery. The ratings stand in for a pair that never met."""
        weights, present = np.full(self.field, np.nan), np.flatnonzero(self.played)
        if not self.plan.is_coop:
            found = self.pairings.ahead[..., 0]
            shares = np.nan_to_num(np.where(np.isnan(found), self.expected, found)[np.ix_(present, present)])
            weights[present] = maximal_lottery(shares - shares.T, [self.plan.players[one].name for one in present])
        return weights

    def by_seed(self, player: int) -> np.ndarray:
        """The plan's measure for each run of a pooled player."""
        rows, teams = self._seats[player]
        turns = schedule.turns(self.plan, player, self.games.deals[rows])
        chosen = (turns == turn for turn in range(len(self.plan.players[player].runs)))
        return np.array([self._measure(self.games, rows[own], teams[own]).value for own in chosen])

    @cached_property
    def alone(self) -> np.ndarray | None:
        """The plan's measure, by the player in the one seat and the player in all the others."""
        if (games := self._results.get(Kind.ALONE)) is None:
            return None
        every, places = np.arange(len(games.numbers)), games.line_ups.shape[1]
        own = games.numbers % places
        lone, among = games.line_ups[every, own], games.line_ups[every, (own + 1) % places]
        found = np.full((self.field**2, 3), np.nan)
        for pair, rows in grouped(lone * self.field + among):
            found[pair] = self._measure(games, rows, own[rows] % self.teams)
        return found.reshape(self.field, self.field, 3)

    @cached_property
    def worst_tables(self) -> dict[int, int]:
        """By player, the player among whose copies it does worst."""
        rows = np.empty((0, 0)) if self.alone is None else self.alone[..., 0]
        return {player: int(np.nanargmin(row)) for player, row in enumerate(rows) if not np.isnan(row).all()}

    @cached_property
    def cross_play(self) -> np.ndarray | None:
        """By the player in the first role, and that in the second."""
        chart = self.plan.cross_chart
        if chart is None or Kind.CROSS_PLAY not in self._results:
            return None
        return self.by_roles(chart, (0, 1)).reshape(self.field, self.field, 3)

    def by_roles(self, chart: Chart, roles: tuple[int, ...]) -> np.ndarray:
        """A chart's first bar in cross-play, by the player in each of these roles."""
        games, (name, *_) = self._results[Kind.CROSS_PLAY], chart.bars.values()
        shape, totals = (self.field,) * len(roles), games.counts.sum(axis=1)
        found = np.full((*shape, 3), np.nan)
        for cell, rows in grouped(np.ravel_multi_index(tuple(games.line_ups[:, roles].T), shape)):
            found.reshape(-1, 3)[cell] = self._mean(chart, name, totals[rows], games.deals[rows], self.teams)
        return found

    def habits(self, chart: Chart) -> np.ndarray:
        """By player and bar."""
        own = [(self.games.counts[seats], self.games.deals[seats[0]]) for seats in self._seats]
        return np.array([[self._mean(chart, name, *seats, 1) for name in chart.bars.values()] for seats in own])

    def winners(self, chart: Chart) -> np.ndarray:
        """By player and bar, the share of its wins in which that count was its highest. The last row is of all wins."""
        games = self.games
        counts = games.counts[..., [self.plan.counts.index(name) for name in chart.bars.values()]]
        is_highest = counts == counts.max(axis=2, keepdims=True)
        parts = is_highest / is_highest.sum(axis=2, keepdims=True)
        wins, found = games.win_shares * ~games.truncated[:, None], []
        for seats in (*self._seats, np.nonzero(games.line_ups >= 0)):
            rows, teams = (index[wins[seats] > 0] for index in seats)
            found.append([intervals.rate(part, games.deals[rows], wins[rows, teams]) for part in parts[rows, teams].T])
        return np.array(found)

    @property
    def _measure(self) -> Callable[[Results, np.ndarray, np.ndarray], Estimate]:
        return {"win_rate": _win_rate, "mean_score": _mean_score, "mean_return": _mean_return}[self.plan.measure]

    def _mean(self, chart: Chart, name: str, counts: np.ndarray, deals: np.ndarray, teams: int) -> Estimate:
        column = self.plan.counts.index
        sizes = counts[:, column(chart.per)] if chart.per else np.full(len(counts), teams)
        values = chart.scale * counts[:, column(name)]
        estimate = intervals.mean(values, deals, sizes)
        return estimate._replace(low=0.0) if estimate.low < 0 <= values.min(initial=0) else estimate


def _win_rate(games: Results, rows: np.ndarray, teams: np.ndarray) -> Estimate:
    distinct, game_of = np.unique(rows, return_inverse=True)
    return intervals.rate(np.bincount(game_of, games.win_shares[rows, teams]).clip(0, 1), games.deals[distinct])


def _mean_score(games: Results, rows: np.ndarray, teams: np.ndarray) -> Estimate:
    return intervals.mean(games.scores[rows, teams], games.deals[rows])


def _mean_return(games: Results, rows: np.ndarray, teams: np.ndarray) -> Estimate:
    """A return is a score less the rivals' mean. A head start is left in, since a deal's rotations cancel it."""
    own, scores = games.scores[rows, teams], games.scores[rows]
    return intervals.mean(own - (scores.sum(axis=1) - own) / (scores.shape[1] - 1), games.deals[rows])
