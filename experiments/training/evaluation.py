"""Playing a snapshot against fixed opponents, for the log and to pick a run's best checkpoint."""

from typing import NamedTuple

import numpy as np

from agents.learning.contract import Setup
from agents.networks.checkpoints import Snapshot
from experiments.training.run_folder import Row
from experiments.training.spec import RunSpec
from tabletop.core.game import Game
from tabletop.core.matches import alone_among
from tabletop.core.players import Player

CO_OP = "co-op"  # in place of an opponent's name
_POINT = 1e-4  # the merit of a point of score, which decides between networks that never win
_LONGER_MATCH = 10  # times the games of an evaluation
_ENOUGH_GAMES = 2000
_FEWEST_DEALS = 20
_STANDARD_ERRORS = 2.5  # a snapshot that is only the start's equal gets so far ahead once in 160 matches


class Results(NamedTuple):
    """Those of one player's team, by game. `counts` are of the game's habits."""

    win_shares: np.ndarray
    scores: np.ndarray
    counts: np.ndarray

    @property
    def merits(self) -> np.ndarray:
        return self.win_shares + _POINT * self.scores


class Evaluator:
    """Every replica makes the same calls, and gets the same answers."""

    def __init__(self, spec: RunSpec, setup: Setup) -> None:
        self._setup = setup
        self._settings = spec.evaluation
        self._field = {name: setup.players[name] for name in self._names(*spec.evaluation.opponents)}
        self._field |= {name: setup.players[name] for name in self._names(*spec.evaluation.held_out)}
        self._judges = self._names(*spec.evaluation.opponents)
        if spec.evaluation.start and setup.start:
            self._start = setup.start.player()
            self._field.setdefault(spec.init, self._start)
            if not spec.against:  # a best response may lose to its start, and still do its job better
                self._judges.append(spec.init)

    def _names(self, *names: str) -> list[str]:
        return list(names) if self._setup.game.num_teams > 1 else []

    def evaluate(self, snapshot: Snapshot, sample: bool | None) -> Row:
        """One team against a table of each opponent, on the same deals every time. Replicas share out the opponents.

        `merit` is halfway between the mean and the worst of the win rates, so that no match-up can be given up. It
        leaves out those that are held out, unless there are no others.
        """
        game = self._setup.game
        replicas = self._setup.replicas
        player = snapshot.player(sample=sample)
        field = {CO_OP: player} if game.num_teams == 1 else self._field
        own = list(field)[replicas.rank :: replicas.size]
        played = {name: _play(game, player, field[name], self._settings.games, self._deals(1)) for name in own}
        played = {name: results for share in replicas.gather(played) for name, results in share.items()}

        wins = {name: float(played[name].win_shares.mean()) for name in field}
        scores = {name: float(played[name].scores.mean()) for name in field}
        judges = [name for name in field if name in self._judges] or list(field)
        rates = [wins[name] for name in judges]
        merit = (np.mean(rates) + min(rates)) / 2 + _POINT * np.mean([scores[name] for name in judges])
        row = {"merit": float(merit)}
        row |= {f"win_rate/{name}": rate for name, rate in wins.items()}
        row |= {f"score/{name}": score for name, score in scores.items()}
        return row | _habits(game, np.concatenate([played[name].counts for name in field]))

    def beats_the_start(self, snapshot: Snapshot, steps: int) -> bool:
        """Whether it is ahead by more than luck, in a longer match on fresh deals.

        Each of the two plays the same deals against a table of the start, or of the opponent of a best response.
        """
        setup = self._setup
        game = setup.game
        games = self._settings.games
        games = max(min(_LONGER_MATCH * games, _ENOUGH_GAMES), games, _FEWEST_DEALS * game.num_teams)
        verdict = False
        if not setup.replicas.rank:
            rival = setup.players[setup.against] if setup.against else self._start
            deals = self._deals(3, steps)
            new = _play(game, snapshot.player(sample=self._settings.sample), rival, games, deals)
            if setup.against or game.num_teams == 1:
                gains = new.merits - _play(game, self._start, rival, games, deals).merits
            else:
                gains = new.win_shares - 1 / game.num_teams  # which the start wins among its own copies
            by_deal = gains.reshape(-1, game.num_teams).mean(axis=1)
            verdict = bool(by_deal.mean() > _STANDARD_ERRORS * by_deal.std(ddof=1) / np.sqrt(len(by_deal)) + 1e-9)
        return setup.replicas.broadcast(verdict)

    def _deals(self, *keys: int) -> int:
        return int(np.random.SeedSequence(self._setup.seed, spawn_key=keys).generate_state(1, np.uint64)[0])


def _play(game: Game, player: Player, rival: Player, games: int, seed: int) -> Results:
    matches = alone_among(game, player, rival, games, seed, counting=True)
    own = np.nonzero(matches.line_ups == 0)  # a team's first seat has its number
    return Results(matches.outcomes.win_shares[own], matches.outcomes.scores[own], matches.counts[own])


def _habits(game: Game, counts: np.ndarray) -> Row:
    """Each bar of the game's charts, as `habit/CHART/BAR`."""
    if not game.habits:
        return {}
    totals = dict(zip(game.habits.COUNTS, counts.sum(axis=0).tolist(), strict=True))
    row = {}
    for chart in game.habits.CHARTS:
        divisor = totals[chart.per] if chart.per else len(counts)
        if divisor and not chart.of_winners:
            for label, name in chart.bars.items():
                row[f"habit/{chart.title}/{label}"] = chart.scale * totals[name] / divisor
    return row
