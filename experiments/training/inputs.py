"""The files that a config names. A run keeps a copy of each, and knows it by its content, however its path is spelt."""

import hashlib
import os
import re
import warnings
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path, PureWindowsPath
from typing import Annotated

import msgspec
from msgspec import Meta, field

from agents.networks.checkpoints import MAX_BYTES, find_checkpoint
from agents.players.build import is_factory, split_name
from tabletop.errors import InputError, InputWarning, brief
from tabletop.storage.files import read_bytes, read_json, write_atomically, write_json
from tabletop.storage.schema import Stored, load

INPUTS_FORMAT = 1
FOLDER, INDEX = "inputs", "inputs/index.json"
_NEVER_A_FILE = re.compile(r"(random|champion(:\d+)?|(heuristic|mcts)(:.*)?|llm:.*)?")
_SUFFIX = r"\.[A-Za-z0-9]{1,12}"


class _Index(Stored, frozen=True):
    format_version: int = INPUTS_FORMAT
    files: dict[str, Annotated[str, Meta(pattern=rf"\A[0-9a-f]{{16}}({_SUFFIX})?\Z")]] = field(default_factory=dict)
    weights: dict[str, str] = field(default_factory=dict)


class Inputs:
    """Those of the runs of one config, which may not have begun. A path is always as the stored config spells it."""

    def __init__(self, runs: Sequence[Path] = ()) -> None:
        self._home = next((run for run in runs if (run / INDEX).exists()), None)
        index = load(read_json(self._home / INDEX), _Index, self._home / INDEX) if self._home else _Index()
        self._files, self._weights = dict(index.files), dict(index.weights)
        self._found: dict[str, str] = {}
        self._contents: dict[str, bytes] = {}  # by the name of the copy

    def find(self, path: str) -> str:
        """Where to read what the run began with."""
        if path in self._files and path not in self._found:
            is_intact = _digest(_read(path)) == self._known(path)
            self._found[path] = path if is_intact else self._copy(path)
        return self._found.get(path, path)

    def find_player(self, name: str) -> str:
        before, path = split_name(name)
        return before + self.find(path)

    def is_same(self, path: str, given: str) -> bool:
        """Whether a path that the user gives on resuming stands for `path`. If so, it is read from now on."""
        if (digest := _digest(_read(given))) is None:
            return is_gone(path, given) or (given == path and not self._known(path))
        known = self._known(path)
        if known is None and not exists(path) and not path.startswith("master"):
            message = f"{path} is gone, and this run is too old to have a copy: {given} is taken for it, unchecked"
            warnings.warn(message, InputWarning, stacklevel=1)
        elif known != digest:
            return False
        self._found[path] = given
        return True

    def is_same_player(self, name: str, given: str) -> bool:
        (before, path), (given_before, given_path) = split_name(name), split_name(given)
        if _NEVER_A_FILE.fullmatch(path) or _NEVER_A_FILE.fullmatch(given_path) or is_factory(name):
            return name == given
        return before == given_before and self.is_same(path, given_path)

    def note_files(self, paths: Mapping[str, str]) -> None:
        """Read the files to keep: by its path in the config, each from where it is now."""
        for path, source in paths.items():
            if (content := _read(source)) is not None:
                suffix = find_checkpoint(source).suffix
                name = f"{_digest(content)}{suffix if re.fullmatch(_SUFFIX, suffix) else ''}"
                if self._files.setdefault(path, name) == name:
                    self._contents[name] = content

    def note_players(self, names: Iterable[str]) -> None:
        paths = (split_name(name)[1] for name in names)
        self.note_files({path: self.find(path) for path in paths if not _NEVER_A_FILE.fullmatch(path)})

    def note_weights(self, name: str, weights: str) -> None:
        """A user's own player has no file that we know of, so only a hash of its weights is kept."""
        if weights and self._weights.setdefault(name, weights) != weights:
            raise InputError(f"{self._home}: the weights of {brief(name)} have changed since this run began")

    def keep(self, run: Path) -> None:
        if not (self._files or self._weights):
            return
        (run / FOLDER).mkdir(exist_ok=True)
        for name, content in self._contents.items():
            if not (run / FOLDER / name).exists():
                write_atomically(run / FOLDER / name, content)
        write_json(run / INDEX, msgspec.to_builtins(_Index(files=self._files, weights=self._weights)))

    def _known(self, path: str) -> str | None:
        """The first release kept no copies, so its runs can only go by what is at the path now."""
        return self._files[path].partition(".")[0] if path in self._files else _digest(_read(path))

    def _copy(self, path: str) -> str:
        copy = str(Path(self._home or "", FOLDER, self._files[path]))
        if _digest(_read(copy)) != self._known(path):
            raise InputError(f"{path} is gone or has changed, and so is the run's own copy, {copy}")
        if exists(path):
            message = f"{path} has changed since this run began, which carries on with its own copy"
            warnings.warn(message, InputWarning, stacklevel=1)
        return copy


def exists(path: str) -> bool:
    return os.path.exists(os.path.expanduser(path))  # noqa: PTH110, PTH111 (these never raise)


def is_gone(path: str, given: str) -> bool:
    """Whether `given` is how a job script would still name the file `path`, after it was moved or deleted."""
    return not exists(given) and PureWindowsPath(given).name == PureWindowsPath(path).name  # with either slash


def _read(path: str) -> bytes | None:
    """A file, or a run folder's best checkpoint."""
    try:
        return read_bytes(find_checkpoint(path), MAX_BYTES) if exists(path) else None
    except InputError:
        return None


def _digest(content: bytes | None) -> str | None:
    """Of a checkpoint only the weights count, since its header may hold a path."""
    if content is None:
        return None
    header_end = 8 + int.from_bytes(content[:8], "little")  # far past the end of any text
    return hashlib.sha256(content[header_end:] or content).hexdigest()[:16]
