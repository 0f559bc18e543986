"""PPO's settings, a class for each section of a config. Each game's recipe in `experiments/configs/` changes some."""

from typing import Annotated, Any, Literal

from msgspec import Meta, field

from agents.learning.contract import PlayerName
from agents.learning.schedules import Share, ShareSchedule, Weight, WeightSchedule, make_pairs
from tabletop.storage.schema import Stored

Patterns = Annotated[tuple[str, ...], Meta(max_length=100)]


class PpoSection(Stored, frozen=True):
    hidden: Annotated[tuple[Annotated[int, Meta(ge=1, le=16384)], ...], Meta(max_length=64)] = (128, 128)
    ignore: Patterns = ()  # such as "islands.*", for entries of the observation that the network does without
    games: Annotated[int, Meta(ge=1, le=1 << 18)] = 512  # played at once
    rollout_steps: Annotated[int, Meta(ge=2, le=1 << 14)] = 128  # in each game, by all its seats, between updates
    epochs: Annotated[int, Meta(ge=1, le=1000)] = 1
    minibatch: Annotated[int, Meta(ge=2, le=1 << 24)] = 2048
    optimiser: Literal["adam", "muon"] = "adam"
    learning_rate: ShareSchedule = (2e-3, 2e-4)
    entropy: WeightSchedule = (0.03, 0.003)
    gamma: Share = 1.0
    gae_lambda: Share = 0.9
    clip: Weight = 0.2
    value_weight: Weight = 0.5
    normalise_value: bool = False  # so that large rewards do not let the value loss drown the policy's
    max_gradient: Weight = 0.5
    averaging: Share = 0.0  # a snapshot averages the weights over about this share of the updates so far
    magnet: Weight = 0.0  # the weight of the KL divergence from that average
    precision: Literal["auto", "float32", "bfloat16"] = "auto"

    def __post_init__(self) -> None:
        make_pairs(self, "learning_rate", "entropy")


class Term(Stored, frozen=True):
    """Pays a seat for each rise in weight x entry^power, for each entry of its observation that matches a pattern."""

    observation: str
    weight: Annotated[float, Meta(ge=-1000, le=1000)]
    power: Annotated[float, Meta(gt=0, le=10)] = 1.0


class Reward(Stored, frozen=True):
    scale: Weight = 1.0  # of the game's own reward
    win_bonus: Weight = 0.0  # times the win reward, on top
    shaping: Annotated[tuple[Term, ...], Meta(max_length=1000)] = ()
    shaping_until: Share = 0.6  # the share of the run by which shaping has faded to nothing
    critic: PlayerName = ""  # a master, whose value pays for each turn in place of the game's reward


class Taste(Stored, frozen=True):
    """Pays a seat for each unit that it adds to the entries of its observation that match a pattern."""

    observation: str
    favourite: Weight = 0.0  # one of the entries pays a uniform draw from 0 to this
    noise: Weight = 0.0  # and each pays a normal draw with this deviation
    follows: bool = False  # the favourite has the same place among the entries as that of the term before

    @property
    def unit(self) -> float:
        """The size of a typical weight."""
        return max(self.favourite / 2, self.noise) or 1.0


class Tastes(Stored, frozen=True):
    terms: Annotated[tuple[Taste, ...], Meta(max_length=100)] = ()
    own_score: str = ""  # the entry that holds a seat's score: a taste swaps a uniform share of the score reward for it
    share: Share = 0.7  # of the seats, which have a taste
    common: Share = 0.3  # the share of games in which, instead, all teams but one have the same, and that one none


class Imitation(Stored, frozen=True):
    """Before PPO, the network may learn a teacher's moves, in games that it takes over from the teacher bit by bit."""

    teacher: PlayerName = "heuristic"
    until: Share = 0.0  # the share of the run
    epochs: Annotated[int, Meta(ge=1, le=1000)] = 1
    entropy: Weight = 0.0  # a bonus that keeps other moves likely enough for PPO to try them


class League(Stored, frozen=True):
    self_play: Share = 0.5  # the share of games with the current policy in every seat
    opponents: Annotated[tuple[PlayerName, ...], Meta(max_length=100)] = ()
    past_selves: Annotated[int, Meta(ge=0, le=100)] = 0
    focus: Annotated[float, Meta(ge=0, le=10)] = 2.0  # an opponent is met in proportion to (1 - wins against it)^focus
    alone: Share = 0.5  # the share of the other games in which the opponent has all teams but one
    partners: Share = 0.0  # the share of all games in which one takes seats at random, on the learner's team too
    rounds: Annotated[int, Meta(ge=0, le=100)] = 0  # in each, a best response to the learner is trained and joins
    response_share: Annotated[float, Meta(gt=0, lt=1)] = 0.35  # of a round, which goes on that response
    response_rate: ShareSchedule = (1e-3, 1e-4)
    fresh_runs: Annotated[int, Meta(ge=0, le=100)] = 0  # which are trained from nothing first, and join
    fresh_share: Annotated[float, Meta(gt=0, lt=1)] = 0.3  # of the run, which goes on them
    fresh_recipes: Annotated[tuple[dict[str, dict[str, Any]], ...], Meta(min_length=1, max_length=100)] = ({},)

    def __post_init__(self) -> None:
        make_pairs(self, "response_rate")

    @property
    def grows(self) -> bool:
        return bool(self.rounds or self.fresh_runs)


class Settings(Stored, frozen=True):
    ppo: PpoSection = field(default_factory=PpoSection)
    tastes: Tastes = field(default_factory=Tastes)
    reward: Reward = field(default_factory=Reward)
    imitation: Imitation = field(default_factory=Imitation)
    league: League = field(default_factory=League)
