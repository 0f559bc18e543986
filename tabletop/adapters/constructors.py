"""The constructors that a game's package exports, written once."""

from typing import TYPE_CHECKING, Any, Generic, TypeVar

import gymnasium
import pettingzoo
from gymnasium.vector import AutoresetMode

from tabletop.adapters.aec import AecEnv
from tabletop.adapters.gym import GymEnv
from tabletop.adapters.gym_vec import GymVecEnv
from tabletop.adapters.parallel import ParallelEnv
from tabletop.adapters.text import Seated, TextEnv
from tabletop.core.batch import Batch
from tabletop.core.game import Game
from tabletop.core.players import Player
from tabletop.display import rendering
from tabletop.errors import require
from tabletop.storage.files import PathLike

if TYPE_CHECKING:
    from tabletop.adapters.vec import VecEnv

AGame = TypeVar("AGame", bound=Game)


class Constructors(Generic[AGame]):
    """The constructors that a game's package exports. Each raises `InputError` for a wrong option or player.

    An environment's `render_mode` is `"ansi"` for text, `"human"` to print it at every step, or `"rgb_array"` for a
    picture (extra `render`). All three show the secrets.

    Args:
        game_class: The game. Every constructor passes its other keyword arguments to it, as its options.
    """

    def __init__(self, game_class: type[AGame]) -> None:
        self._class = game_class

    def game(self, /, **options: Any) -> AGame:
        """Make the game itself, for search and analysis.

        Args:
            **options: The game's.

        Returns:
            The game.
        """
        return self._class.from_options(**options)

    def env(self, *, render_mode: str | None = None, flat: bool = False, **options: Any) -> AecEnv:
        """Make a PettingZoo AEC environment.

        Args:
            render_mode: See above.
            flat: Whether an observation is a plain array, with the mask in `info`.
            **options: The game's.

        Returns:
            The environment.
        """
        return AecEnv(self.game(**options), render_mode=render_mode, flat=flat)

    def parallel_env(self, *, render_mode: str | None = None, flat: bool = False, **options: Any) -> ParallelEnv:
        """Make a PettingZoo Parallel environment, in which only the mover's action is read. It takes what `env` does.

        Returns:
            The environment.
        """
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
        """Make a Gymnasium environment for one seat.

        Args:
            opponent: Plays all the other seats: a `Player`, or any name or path that a command takes.
            render_mode: See above.
            **options: The game's.

        Returns:
            The environment.
        """
        return GymEnv(self.game(**options), opponent, render_mode)

    gym_env.metadata = rendering.metadata()  # type: ignore[attr-defined]  # `gymnasium.make` looks here for the modes

    def gym_vec_env(
        self,
        num_envs: int,
        opponent: Player | PathLike = "heuristic",
        *,
        seed: int | None = None,
        threads: int = 1,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        render_mode: str | None = None,
        **options: Any,
    ) -> GymVecEnv:
        """Make many of `gym_env`, as a `gymnasium.vector.VectorEnv` on the batch.

        Args:
            num_envs: How many games.
            opponent: As in `gym_env`.
            seed: Fixes the games, if `reset` is given none.
            threads: As in `Batch`.
            autoreset_mode: One of Gymnasium's: `"NextStep"`, `"SameStep"` or `"Disabled"`.
            render_mode: See above. `"human"` prints the first game.
            **options: The game's.

        Returns:
            The environment.
        """
        game = self.game(**options)
        return GymVecEnv(
            game, num_envs, opponent, seed=seed, threads=threads, autoreset_mode=autoreset_mode, render_mode=render_mode
        )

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
        """Make many of `gym_env`, as a Stable-Baselines3 `VecEnv` (extra `train`). See `gym_vec_env`'s arguments.

        Returns:
            The environment.
        """
        require("stable_baselines3", "train")
        from tabletop.adapters.vec import VecEnv

        return VecEnv(self.game(**options), num_envs, opponent, seed=seed, threads=threads, render_mode=render_mode)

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
        """Make many games, which are stepped in one compiled call. See `Batch`'s arguments.

        Returns:
            The batch.
        """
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
