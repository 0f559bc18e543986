"""What one call of `train` asks for, with its configs checked against the algorithm that they choose."""

from collections.abc import Mapping, Sequence
from typing import Any

from agents.players.spec import Spec
from experiments.games import find_game
from experiments.training import algorithms
from experiments.training.config import Config, Settings, merged, section
from experiments.training.keys import Keys
from tabletop.core.game import Game
from tabletop.errors import InputError, brief

CODE_KEYS = ("algorithm", "network", "loss")
Code = Mapping[str, Any]  # by those keys, the user's own


class Request:
    """`configs` are the user's, with the lowest first. `stored` is that of the run to resume, if there is one.

    Attributes:
        own: The user's settings.
        recipe: The defaults for this game and algorithm.
    """

    def __init__(self, game: str | Game, configs: Sequence[Config], code: Code, stored: Config | None = None) -> None:
        self.game = game
        self.code = code
        every = [stored, *configs] if stored else list(configs)
        settings = merged(every)
        for key in CODE_KEYS:
            _check_code_is_given(key, settings.get(key), code)
        name = settings.get("algorithm", "ppo")
        self.algorithm: Any = code.get("algorithm") or algorithms.built_in(name)
        self.keys = Keys(self.algorithm)
        self.configs = [self.keys.checked(config) for config in configs]
        self.own = merged(self.configs)
        self._check_files_name_no_code([self.keys.checked(config) for config in every])
        self.name = self._game_name(section("options", self.own), stored)
        for config in every:
            if config.settings.get("game", "") not in (self.name, ""):
                raise InputError(f"{config.source} is a config for {brief(config.settings['game'])}, not {self.name!r}")
        self.recipe = algorithms.recipe(self.name, name)

    def _game_name(self, options: Settings, stored: Config | None) -> str:
        is_a_factory = isinstance(self.game, str) and ":" in self.game
        if not is_a_factory:
            return find_game(self.game).name
        if stored:  # its options may name files that only the run's inputs can find
            return str(stored.settings.get("game", ""))
        return find_game(self.game, options).name

    def _check_files_name_no_code(self, configs: Sequence[Config]) -> None:
        """Reading a file never runs code or calls a server, unless the user has named that very one too."""
        typed = [self.keys.named_players(config.settings) for config in configs if not config.file]
        allowed = {_code_in(spec) for players in typed for spec in players.values()}
        for config in configs:
            for name, spec in self.keys.named_players(config.settings).items():
                if _code_in(spec) not in {None, *allowed}:
                    cause = "a config cannot name code to run, or a language model to call"
                    raise InputError(f"{config.source}: {cause}: give {brief(name)} with --against, --init or --tune")

    def is_deliberate(self, key: str) -> bool:
        """Whether the user asks for this setting. A file that only repeats the recipe, as a run's own may, does not."""
        for config in reversed(self.configs):
            if key in config.settings:
                repeats_the_recipe = config.file and config.settings[key] == self.recipe.get(key)
                return not (repeats_the_recipe or config.as_written)
        return False


def _check_code_is_given(key: str, name: object, code: Code) -> None:
    is_code = ":" in str(name) if key == "algorithm" else bool(name)
    if is_code and key not in code:
        raise InputError(f"a config cannot name code to run: give the {key} {brief(name)} with --{key}")


def _code_in(spec: Spec) -> Spec | None:
    return spec if spec.calls_server else spec.factory
