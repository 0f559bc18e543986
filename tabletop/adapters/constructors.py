"""The constructors that a game's package exports, written once."""

from typing import TYPE_CHECKING, Any, Generic, TypeVar

import gymnasium
import pettingzoo

from tabletop.adapters.aec import AecEnv
from tabletop.adapters.gym import GymEnv
from tabletop.adapters.parallel import ParallelEnv
from tabletop.adapters.text import Seated, TextEnv
from tabletop.core.batch import Batch
from tabletop.core.game import Game
from tabletop.core.players import Player
from tabletop.errors import require
from tabletop.storage.files import PathLike

if TYPE_CHECKING:
    from tabletop.adapters.vec import VecEnv

AGame = TypeVar("AGame", bound=Game)


class Constructors(Generic[AGame]):
    """Every constructor passes its other keyword arguments to the game, as its options."""

    def __init__(self, game_class: type[AGame]) -> None:
        self._class = game_class

    def game(self, /, **options: Any) -> AGame:
        """The game itself, for search and analysis."""
        return self._class.from_options(**options)

    def env(self, *, render_mode: str | None = None, flat: bool = False, **options: Any) -> AecEnv:
        """A PettingZoo AEC environment. With `flat`, an observation is a plain array and the mask is in `info`."""
        return AecEnv(self.game(**options), render_mode=render_mode, flat=flat)

    def parallel_env(self, *, render_mode: str | None = None, flat: bool = False, **options: Any) -> ParallelEnv:
        """A PettingZoo Parallel environment, in which only the mover's action is read."""
        return ParallelEnv(self.game(**options), render_mode=render_mode, flat=flat)

    def text_env(
        self,
        *,
        players: Seated | None = None,
        language: str = "en",
        shuffle: bool = False,
        render_mode: str | None = None,
        **options: Any,
    ) -> TextEnv:
        """Make a PettingZoo AEC environment whose observations are prompts, and whose actions are replies.

        Args:
            players: By seat, players or their names. They move by themselves, and are not agents.
            language: In which the game checks free words, such as Wavelength's clues.
            shuffle: Whether to shuffle and renumber moves whose order is a hint, such as Wavelength's hand.
            render_mode: `"ansi"`, `"human"` or `"rgb_array"`.
            **options: The game's.

        Returns:
            The environment.

        Raises:
            InputError: An option or a player is wrong, or this table cannot play the game.
        """
        seated = {} if players is None else players
        return TextEnv(self.game(**options), seated, language=language, shuffle=shuffle, render_mode=render_mode)

    def gym_env(
        self, opponent: Player | PathLike = "heuristic", *, render_mode: str | None = None, **options: Any
    ) -> GymEnv:
        """A Gymnasium environment for one seat. The opponent is a `Player`, or any name that `agents.load` takes."""
        return GymEnv(self.game(**options), opponent, render_mode)

    def vec_env(
        self,
        num_envs: int,
        opponent: Player | PathLike = "heuristic",
        *,
        seed: int | None = None,
        threads: int = 1,
        render_mode: str | None = None,
        **options: Any,
    ) -> "VecEnv":
        """Many of `gym_env`, as a Stable-Baselines3 `VecEnv`."""
        make = require("tabletop.adapters.vec", "train").VecEnv
        return make(self.game(**options), num_envs, opponent, seed=seed, threads=threads, render_mode=render_mode)

    def batch(
        self,
        num_games: int,
        *,
        seed: int | None = None,
        threads: int = 1,
        restart: bool = True,
        observations: bool = True,
        **options: Any,
    ) -> Batch:
        """Many games, stepped in one compiled call."""
        return Batch(
            self.game(**options), num_games, seed=seed, threads=threads, restart=restart, observations=observations
        )

    def register(self, package: str) -> None:
        """Tell Gymnasium and PettingZoo of the game's id. `package` exports these constructors by their names."""
        env_id = f"tabletop/{self._class.name}-v{self._class.version}"
        if env_id in gymnasium.registry:
            return
        gymnasium.register(env_id, f"{package}:gym_env")
        if register := getattr(pettingzoo, "register", None):  # older releases have no registry
            register("aec", env_id, f"{package}:env")
            register("parallel", env_id, f"{package}:parallel_env")
