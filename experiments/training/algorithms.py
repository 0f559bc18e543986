"""Finding the class of an algorithm, and its recipe: the defaults that suit it in one game."""

from pathlib import Path

from agents.learning.contract import OPTIONAL_KEYS, USUALLY_TAKEN
from experiments.training.config import Settings, read_config
from tabletop.errors import InputError, brief, one_of, require

BUILT_IN = ("ppo", "td")
CONFIGS = Path(__file__).parent.parent / "configs"
_METHODS = ("iterate", "snapshot", "state_dict", "load_state_dict")


def built_in(name: str) -> type:
    one_of("algorithm", name, BUILT_IN)
    require("torch", "train")
    if name == "td":
        from agents.learning.td.learner import Td

        return Td
    from agents.learning.ppo.learner import Ppo

    return Ppo


def check_class(algorithm: object) -> None:
    """Refuse what cannot be an `agents.Algorithm`, naming all that it lacks."""
    if not isinstance(algorithm, type):
        raise InputError(f"an algorithm must be ppo, td or a class, not {brief(algorithm)}")
    lacking = [name for name in _METHODS if not callable(getattr(algorithm, name, None))]
    if algorithm.__init__ is object.__init__:  # type: ignore[misc]
        lacking.insert(0, "__init__(self, setup)")
    if lacking:
        raise InputError(f"the algorithm {algorithm.__name__} has no method {', '.join(lacking)}")
    for key in taken_by(algorithm):
        one_of(f"an item of {algorithm.__name__}.takes", key, OPTIONAL_KEYS)


def taken_by(algorithm: type) -> tuple[str, ...]:
    return tuple(getattr(algorithm, "takes", USUALLY_TAKEN))


def recipe(game: str, algorithm: str) -> Settings:
    names = {"ppo": [game, "any-game"], "td": [f"{game}-td"]}.get(algorithm, [])
    for name in names:
        path = CONFIGS / f"{name}.toml"
        if path.exists():
            return read_config(path).settings
    return {"minutes": 1}
