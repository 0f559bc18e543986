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
        self.plan = plan
        self.games = results[Kind.RATED]
        self.tallies = tallies
        self.field = len(plan.players)
        self.teams = plan.num_teams
        self._results = {kind: games for kind, games in results.items() if len(games.numbers)}
        self._seats = [np.nonzero(self.games.line_ups == player) for player in range(self.field)]  # games and teams
        self.played = [len(np.unique(rows)) for rows, _ in self._seats]
        self._standing = np.where(self.games.truncated[:, None], 0, self.games.scores)  # a truncated game is a draw

    @cached_property
    def distinct_games(self) -> int:
        """A game is a repeat if its deal has ended so before, in every score and every count of habits.

        Without such counts, scores agree too often by chance, so the same players must also have had the seats.
        """
        games = self.games
        columns = [games.deals, games.scores, *games.counts.transpose(1, 0, 2)]
        if not self.plan.counts:
            identities = [entry.identity for entry in self.plan.players]
            originals = np.array([identities.index(identity) for identity in identities])
            columns.append(originals[games.line_ups])
        return len(np.unique(np.column_stack(columns), axis=0))

    @property
    def has_grown(self) -> bool:
        """Whether players have joined or left, and so have not all met the same rivals."""
        fields = {frozenset(stage.players) for stage in self.plan.stages_of(Kind.RATED)}
        return len(fields) > 1 and not self.plan.is_coop

    @property
    def anchor(self) -> tuple[int, float] | None:
        """The player that fixes the scale, once it has played, and its rating."""
        if self.plan.anchor is None:
            return None
        player = self.plan.numbers.index(self.plan.anchor.player)
        return (player, self.plan.anchor.rating) if self.played[player] else None

    def games_a_pair(self, kind: Kind) -> tuple[int, int]:
        """Of cross-play or lone games, the fewest and the most."""
        games = self._results[kind]
        pairs = self._lone_pairs(games) if kind == Kind.ALONE else games.line_ups @ [self.field, 1]
        counts = np.unique(pairs, return_counts=True)[1]
        return int(counts.min()), int(counts.max())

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
            ratings = rate_players(
                self.field, self.games.line_ups, self._standing, self.games.deals, anchor=self.anchor
            )
        return np.where(np.array(self.played)[:, None], np.column_stack(ratings[:3]).round(2), np.nan)

    @property
    def ranked_by(self) -> tuple[str, np.ndarray]:
        """The name of the figure that orders the players, and its estimates."""
        if self.plan.measure == "win_rate":
            return "rating", self.ratings
        if self.plan.is_coop:
            return self.plan.measure, self.scores
        return self.plan.measure, self.returns

    @cached_property
    def ranking(self) -> list[int]:
        """The players, best first."""
        return np.argsort(-self.ranked_by[1][:, 0], kind="stable").tolist()

    @cached_property
    def seats(self) -> np.ndarray:
        """Win rates by player and seat, and in a last row those of the whole field."""
        shares = self.games.win_shares
        deals = self.games.deals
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
        weights = np.full(self.field, np.nan)
        present = np.flatnonzero(self.played)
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
        games = self._results.get(Kind.ALONE)
        if games is None:
            return None
        own = games.numbers % self.plan.places(Kind.ALONE)
        found = np.full((self.field**2, 3), np.nan)
        for pair, rows in grouped(self._lone_pairs(games)):
            found[pair] = self._measure(games, rows, own[rows] % self.teams)
        return found.reshape(self.field, self.field, 3)

    @cached_property
    def worst_tables(self) -> dict[int, int]:
        """By player, the player among whose copies it does worst."""
        if self.alone is None:
            return {}
        rows = self.alone[..., 0]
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
        games = self._results[Kind.CROSS_PLAY]
        name = next(iter(chart.bars.values()))
        shape = (self.field,) * len(roles)
        totals = games.counts.sum(axis=1)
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
        wins = games.win_shares * ~games.truncated[:, None]
        found = []
        for seats in (*self._seats, np.nonzero(games.line_ups >= 0)):
            rows, teams = (index[wins[seats] > 0] for index in seats)
            found.append([intervals.rate(part, games.deals[rows], wins[rows, teams]) for part in parts[rows, teams].T])
        return np.array(found)

    def _lone_pairs(self, games: Results) -> np.ndarray:
        """By game, the lone player times the size of the field, plus the player in all the other seats."""
        rows = np.arange(len(games.numbers))
        places = games.line_ups.shape[1]
        lone = games.line_ups[rows, games.numbers % places]
        among = games.line_ups[rows, (games.numbers + 1) % places]
        return lone * self.field + among

    @property
    def _measure(self) -> Callable[[Results, np.ndarray, np.ndarray], Estimate]:
        return {"win_rate": _win_rate, "mean_score": _mean_score, "mean_return": _mean_return}[self.plan.measure]

    def _mean(self, chart: Chart, name: str, counts: np.ndarray, deals: np.ndarray, teams: int) -> Estimate:
        column = self.plan.counts.index
        sizes = counts[:, column(chart.per)] if chart.per else np.full(len(counts), teams)
        values = chart.scale * counts[:, column(name)]
        estimate = intervals.mean(values, deals, sizes)
        if estimate.low < 0 <= values.min(initial=0):
            return estimate._replace(low=0.0)
        return estimate


def _win_rate(games: Results, rows: np.ndarray, teams: np.ndarray) -> Estimate:
    distinct, game_of = np.unique(rows, return_inverse=True)
    return intervals.rate(np.bincount(game_of, games.win_shares[rows, teams]).clip(0, 1), games.deals[distinct])


def _mean_score(games: Results, rows: np.ndarray, teams: np.ndarray) -> Estimate:
    return intervals.mean(games.scores[rows, teams], games.deals[rows])


def _mean_return(games: Results, rows: np.ndarray, teams: np.ndarray) -> Estimate:
    """A return is a score less the rivals' mean. A head start is left in, since a deal's rotations cancel it."""
    own = games.scores[rows, teams]
    scores = games.scores[rows]
    rivals = (scores.sum(axis=1) - own) / (scores.shape[1] - 1)
    return intervals.mean(own - rivals, games.deals[rows])
