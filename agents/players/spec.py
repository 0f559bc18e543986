"""The one parser of players' names. It touches no disk and imports nothing that a name mentions.

A name becomes a small tree: `mcts:32:nets:make:runs/a` is `Mcts(32, OwnNetwork(Factory(...), Checkpoint("runs/a")))`.
`str` turns a tree back into a name.
"""

import os
import re
from dataclasses import dataclass, replace

from agents.search.master import DEFAULT_WIDTH, MAX_WIDTH
from agents.search.mcts import DEFAULT_SIMULATIONS, MAX_SIMULATIONS
from tabletop.core.names import is_script
from tabletop.errors import InputError, brief
from tabletop.storage.files import PathLike

_MAX_EDITION = 1000
_OUR_WORDS = ("random", "heuristic", "champion", "master", "mcts", "sample", "greedy", "llm")
_CODE = re.compile(r"(?P<module>[A-Za-z_][\w.]*):(?P<function>[A-Za-z_]\w*)(?::(?P<path>.+))?")


@dataclass(frozen=True)
class Spec:
    """What any name can be asked."""

    @property
    def path(self) -> str | None:
        """The run folder or checkpoint that it reads."""
        return None

    @property
    def factory(self) -> "Factory | None":
        """The user's code that it runs. Such a name must never come from a stored file or a request."""
        return None

    @property
    def calls_server(self) -> bool:
        """Whether it spends requests to a server, which no stored file may make us do either."""
        return False

    @property
    def manner(self) -> "Spec":
        """How it plays its weights, without where they are. This and their hash identify a player."""
        return self.with_path("")

    def with_path(self, path: PathLike) -> "Spec":
        """The same player, with its weights read from another place."""
        return self

    def pinned(self, edition: int | None) -> "Spec":
        """The name with any bare `champion` in it tied to one edition."""
        return self


@dataclass(frozen=True)
class Script(Spec):
    """`random` or `heuristic[:STYLE]`, which every game has."""

    name: str

    def __str__(self) -> str:
        return self.name


@dataclass(frozen=True)
class Champion(Spec):
    edition: int | None = None  # by default the game's newest

    @property
    def manner(self) -> Spec:
        return Checkpoint("")

    def pinned(self, edition: int | None) -> Spec:
        return Champion(self.edition or edition)

    def __str__(self) -> str:
        return f"champion:{self.edition}" if self.edition else "champion"


@dataclass(frozen=True)
class Checkpoint(Spec):
    """A checkpoint or a run folder. Any word that means nothing else is taken for one."""

    place: str

    @property
    def path(self) -> str:
        return self.place

    def with_path(self, path: PathLike) -> "Checkpoint":
        return Checkpoint(os.fspath(path))

    def __str__(self) -> str:
        is_ours = self.place.partition(":")[0] in _OUR_WORDS
        if is_ours or _CODE.fullmatch(self.place):
            return f"./{self.place}"
        return self.place


@dataclass(frozen=True)
class Factory(Spec):
    """`module:function`, which makes a user's own player."""

    module: str
    function: str

    @property
    def factory(self) -> "Factory":
        return self

    def __str__(self) -> str:
        return f"{self.module}:{self.function}"


@dataclass(frozen=True)
class OwnNetwork(Spec):
    """`module:factory:PATH`, which is a user's torch module with the weights at that path."""

    code: Factory
    checkpoint: Checkpoint

    @property
    def path(self) -> str:
        return self.checkpoint.path

    @property
    def factory(self) -> Factory:
        return self.code

    def with_path(self, path: PathLike) -> Spec:
        return OwnNetwork(self.code, self.checkpoint.with_path(path))

    def __str__(self) -> str:
        return f"{self.code}:{self.checkpoint.place}"


@dataclass(frozen=True)
class Llm(Spec):
    model: str

    @property
    def calls_server(self) -> bool:
        return True

    def __str__(self) -> str:
        return f"llm:{self.model}"


@dataclass(frozen=True, kw_only=True)
class _WithNetwork(Spec):
    """A way to play a network, which answers for it."""

    network: Spec | None = None

    @property
    def path(self) -> str | None:
        return self.network.path if self.network else None

    @property
    def factory(self) -> Factory | None:
        return self.network.factory if self.network else None

    @property
    def manner(self) -> Spec:
        return replace(self, network=self.network and self.network.manner)

    def with_path(self, path: PathLike) -> Spec:
        return replace(self, network=self.network and self.network.with_path(path))

    def pinned(self, edition: int | None) -> Spec:
        return replace(self, network=self.network and self.network.pinned(edition))

    def _after(self, prefix: str) -> str:
        return f"{prefix}:{self.network}" if self.network else prefix


@dataclass(frozen=True)
class Policy(_WithNetwork):
    """`sample:NETWORK` or `greedy:NETWORK`."""

    sample: bool

    def __str__(self) -> str:
        return self._after("sample" if self.sample else "greedy")


@dataclass(frozen=True)
class Mcts(_WithNetwork):
    simulations: int = DEFAULT_SIMULATIONS

    def __str__(self) -> str:
        return self._after(f"mcts:{self.simulations}")


@dataclass(frozen=True)
class Master(_WithNetwork):
    width: int = DEFAULT_WIDTH

    def __str__(self) -> str:
        return self._after(f"master:{self.width}")


def parse(name: PathLike) -> Spec:
    """The tree of a name. Our words always win over a folder or a module, and a path object is always a path."""
    if isinstance(name, os.PathLike):
        return Checkpoint(os.fspath(name))
    if not isinstance(name, str):
        raise InputError(f"a player's name must be text or a path, not {brief(name)}")
    if is_script(name):
        return Script(name)
    word, *rest = name.split(":", 1)
    if word in _OUR_WORDS:
        try:
            return _ours(word, *rest)
        except InputError as error:
            raise InputError(f"{brief(name)}: {error}") from None
    code = _CODE.fullmatch(name)
    if code is None:
        return Checkpoint(name)
    factory = Factory(code["module"], code["function"])
    if code["path"]:
        return OwnNetwork(factory, Checkpoint(code["path"]))
    return factory


def _ours(word: str, rest: str | None = None) -> Spec:
    """`rest` is what follows the word's colon, if it has one."""
    match word, rest:
        case "champion", None:
            return Champion()
        case "champion", str(edition):
            return Champion(_number("the edition", edition, _MAX_EDITION))
        case "mcts", None:
            return Mcts()
        case "mcts", str(text):
            simulations, *network = text.split(":", 1)
            return Mcts(_number("the simulations", simulations, MAX_SIMULATIONS), network=_network(*network))
        case "master", None:
            return Master()
        case "master", str(text):
            width, *network = text.split(":", 1)
            if network == ["master"]:  # the shipped weights, which are the default
                network = []
            return Master(_number("the width", width, MAX_WIDTH), network=_network(*network))
        case "sample" | "greedy", str(text):
            return Policy(word == "sample", network=_network(text))
        case "sample" | "greedy", None:
            raise InputError(f"it needs a network, as in {word}:champion (a folder of that name is ./{word})")
        case "llm", str(model) if model.strip():
            return Llm(model.strip())
        case "llm", _:
            raise InputError("llm needs the name that its server knows the model by: llm:MODEL")
    raise InputError(f"{word} takes nothing after it")


def _number(what: str, text: str, most: int) -> int:
    if not re.fullmatch("[0-9]{1,9}", text) or not 1 <= int(text) <= most:
        raise InputError(f"{what} must be a whole number from 1 to {most}")
    return int(text)


def _network(name: str | None = None) -> Spec | None:
    if name is None:
        return None
    is_wrapper = name.partition(":")[0] in set(_OUR_WORDS) - {"champion"}
    if name and not is_wrapper:
        spec = parse(name)
        if not isinstance(spec, Factory):
            return spec
    raise InputError(
        f"{brief(name)} is not a network: name champion, a run folder, a checkpoint or module:factory:PATH"
    )
