"""A league that grows. The learner pauses while a newcomer is trained, and then has it as one more opponent.

The first newcomers learn from nothing, so they have habits of their own. After those, each is a best response to the
learner as it then is, so it shows a weakness to mend (as AlphaStar's exploiters did: Vinyals et al., 2019).
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import msgspec
import numpy as np
from msgspec import structs

from agents.learning.contract import Algorithm, Setup
from agents.learning.ppo.league import League
from agents.learning.ppo.settings import Imitation, Settings
from agents.learning.ppo.settings import League as LeagueSettings
from agents.learning.replicas import Replicas
from agents.networks.checkpoints import Snapshot
from agents.networks.tensors import under, within
from tabletop.core.game import Game
from tabletop.errors import InputError
from tabletop.storage.schema import check

_TARGET = "the learner"


class Growth:
    """Each replica trains newcomers of its own, for its own league. The learner meets them all, through its gradients.

    `train` makes the algorithm that trains one, and `learner` gives the learner's snapshot.
    """

    def __init__(
        self, setup: Setup, league: League, train: Callable[[Setup], Algorithm], learner: Callable[[], Snapshot]
    ):
        self._setup = setup
        self._settings: LeagueSettings = setup.settings.league
        self._league = league
        self._train = train
        self._learner = learner
        self._fresh = [self._fresh_settings(changes) for changes in self._settings.fresh_recipes]
        self._number = -1  # of the newcomer in training, or of the last one
        self._newcomer: Algorithm | None = None

    def iterate(self, progress: float) -> int | None:
        """If it is a newcomer's time, train it a little, and return the steps that this replica took."""
        number, own_progress = self._place(progress)
        if self._newcomer and (number != self._number or own_progress >= 1):
            is_response = self._number >= self._settings.fresh_runs  # whose tricks work at its own table
            table_size = self._table(self._number).num_players if is_response else None
            self._league.add(f"newcomer-{self._number}", self._newcomer.snapshot(), table_size)
            self._newcomer = None
        if number > self._number and own_progress < 1:
            self._begin(number)
        if not self._newcomer:
            return None
        before = self._newcomer.steps
        self._newcomer.iterate(own_progress)
        return self._newcomer.steps - before

    def _place(self, progress: float) -> tuple[int, float]:
        """The number of the latest newcomer, and how far its training has come. Past 1 it is the learner's time."""
        settings = self._settings
        fresh_share = settings.fresh_share if settings.fresh_runs else 0.0
        if progress < fresh_share:
            number, own_progress = divmod(progress / fresh_share * settings.fresh_runs, 1)
            return int(number), own_progress
        if not settings.rounds:
            return settings.fresh_runs, 1.0
        number, within_round = divmod((progress - fresh_share) / (1 - fresh_share) * settings.rounds, 1)
        return settings.fresh_runs + int(number), within_round / settings.response_share

    def _serial(self, number: int) -> int:
        """A newcomer's place among those of all replicas."""
        return number * self._setup.replicas.size + self._setup.replicas.rank

    def _table(self, number: int) -> Game:
        tables = self._setup.tables()
        return tables[self._serial(number) % len(tables)]

    def _begin(self, number: int) -> None:
        setup = self._setup
        serial = self._serial(number)
        own = replace(
            setup,
            game=self._table(number),
            seed=int(np.random.SeedSequence(setup.seed, spawn_key=[4, serial]).generate_state(1)[0]),
            against="",
            table_sizes=(),
            replicas=Replicas(),
        )
        if number < self._settings.fresh_runs:
            own = replace(own, settings=self._fresh[serial % len(self._fresh)], start=None, players={})
        else:
            target = self._learner()  # which stays as it is until this newcomer is done
            players = {_TARGET: target.player(sample=setup.sample)}
            own = replace(own, settings=self._response_settings(), start=target, players=players)
        self._number = number
        self._newcomer = self._train(own)

    def _fresh_settings(self, changes: dict[str, dict[str, Any]]) -> Settings:
        """The game's recipe with these changes, in self-play alone. A user's network has room for one set of tastes."""
        sections = msgspec.to_builtins(self._setup.recipe or Settings())
        for name, keys in changes.items():
            sections[name] = sections.get(name, {}) | keys
        if changes.keys() & {"imitation", "league"} or sections["reward"]["critic"]:
            raise InputError("league.fresh_recipes learn in self-play alone, with no imitation, league or critic")
        sections |= {"imitation": {}, "league": {}}
        if self._setup.network:
            sections["tastes"] = msgspec.to_builtins(self._setup.settings.tastes)
        return check(sections, Settings, "league.fresh_recipes")

    def _response_settings(self) -> Settings:
        settings: Settings = self._setup.settings
        return Settings(
            ppo=structs.replace(settings.ppo, learning_rate=self._settings.response_rate, magnet=0.0),
            tastes=structs.replace(settings.tastes, share=0.0),
            reward=structs.replace(settings.reward, shaping=(), critic=""),
            imitation=Imitation(),
            league=LeagueSettings(self_play=0.0, opponents=(_TARGET,), alone=1.0),
        )

    def state_dict(self) -> dict[str, Any]:
        state = {"newcomers": self._number + 1}
        return state | under("newcomer", self._newcomer.state_dict() if self._newcomer else {})

    def load_state_dict(self, state: dict[str, Any]) -> None:
        """The learner must have been restored first."""
        self._number = int(state["newcomers"]) - 1
        self._newcomer = None
        own = within("newcomer", state)
        if own:
            self._begin(self._number)
            assert self._newcomer
            self._newcomer.load_state_dict(own)
