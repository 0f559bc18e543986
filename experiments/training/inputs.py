"""The files that a config names. A run keeps a copy of each, and knows it by its content, however its path is spelt."""

import hashlib
import re
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path, PureWindowsPath
from typing import Annotated

import msgspec
from msgspec import Meta, field

from agents.networks.checkpoints import MAX_BYTES, exists, find_checkpoint
from agents.players.spec import Spec, parse
from tabletop.errors import InputError, InputWarning, brief
from tabletop.storage.files import read_bytes, read_json, write_atomically, write_json
from tabletop.storage.schema import Stored, load

INPUTS_FORMAT = 1
FOLDER = "inputs"
INDEX = "inputs/index.json"
_SUFFIX = r"\.[A-Za-z0-9]{1,12}"


class _Index(Stored, frozen=True):
    format_version: int = INPUTS_FORMAT
    files: dict[str, Annotated[str, Meta(pattern=rf"\A[0-9a-f]{{16}}({_SUFFIX})?\Z")]] = field(default_factory=dict)
    weights: dict[str, str] = field(default_factory=dict)


class Inputs:
    """Those of the runs of one config, which may not have begun. A path is always as the stored config spells it."""

    def __init__(self, runs: Sequence[Path] = ()) -> None:
        self._home = next((run for run in runs if (run / INDEX).exists()), None)
        index = _Index()
        if self._home:
            index = load(read_json(self._home / INDEX), _Index, self._home / INDEX)
        self._files = {_key(path): name for path, name in index.files.items()}
        self._weights = dict(index.weights)
        self._found: dict[str, str] = {}
        self._contents: dict[str, bytes] = {}  # by the name of the copy

    def has_copy(self, path: str) -> bool:
        return _key(path) in self._files

    def find(self, path: str) -> str:
        """Where to read what the run began with."""
        if self.has_copy(path) and path not in self._found:
            is_intact = _digest_at(path) == self._known(path)
            self._found[path] = path if is_intact else self._copy(path)
        return self._found.get(path, path)

    def found(self, player: Spec) -> Spec:
        """The player, with its weights where they can be read now."""
        return player.with_path(self.find(player.path)) if player.path else player

    def is_same(self, path: str, given: str) -> bool:
        """Whether a path that the user gives on resuming stands for `path`. If so, it is read from now on."""
        digest = _digest_at(given)
        known = self._known(path)
        if digest is None:
            return is_gone(path, given) or (given == path and not known)
        if known is None and not exists(path):
            message = f"{path} is gone, and this run is too old to have a copy: {given} is taken for it, unchecked"
            warnings.warn(message, InputWarning, stacklevel=1)
        elif known != digest:
            return False
        self._found[path] = given
        return True

    def is_same_player(self, name: str, given: str, edition: int | None) -> bool:
        """`edition` is what a bare `champion` means in this run."""
        old = parse(name).pinned(edition)
        new = parse(given).pinned(edition)
        if old.path and new.path:
            return old.manner == new.manner and self.is_same(old.path, new.path)
        return old == new

    def note_files(self, paths: Mapping[str, str]) -> None:
        """Read the files to keep: by its path in the config, each from where it is now."""
        for path, source in paths.items():
            content = _read(source)
            if content is None:
                continue
            name = _digest(content)
            suffix = find_checkpoint(source).suffix
            if re.fullmatch(_SUFFIX, suffix):
                name += suffix
            if self._files.setdefault(_key(path), name) == name:
                self._contents[name] = content

    def note_player(self, player: Spec) -> None:
        if player.path:
            self.note_files({player.path: self.find(player.path)})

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
        """The hash of what the run began with. One that has no copy can only go by what is at the path now."""
        if self.has_copy(path):
            return self._files[_key(path)].partition(".")[0]
        return _digest_at(path)

    def _copy(self, path: str) -> str:
        copy = str(Path(self._home or "", FOLDER, self._files[_key(path)]))
        if _digest_at(copy) != self._known(path):
            raise InputError(f"{path} is gone or has changed, and so is the run's own copy, {copy}")
        if exists(path):
            message = f"{path} has changed since this run began, which carries on with its own copy"
            warnings.warn(message, InputWarning, stacklevel=1)
        return copy


def is_gone(path: str, given: str) -> bool:
    """Whether `given` is how a job script would still name the file `path`, after it was moved or deleted."""
    return not exists(given) and PureWindowsPath(given).name == PureWindowsPath(path).name  # with either slash


def _key(path: str) -> str:
    return path.removeprefix("./")


def _read(path: str) -> bytes | None:
    """A file, or a run folder's best checkpoint."""
    if not exists(path):
        return None
    try:
        return read_bytes(find_checkpoint(path), MAX_BYTES)
    except InputError:
        return None


def _digest_at(path: str) -> str | None:
    content = _read(path)
    return None if content is None else _digest(content)


def _digest(content: bytes) -> str:
    """Of a checkpoint only the weights count, since its header may hold a path."""
    header_end = 8 + int.from_bytes(content[:8], "little")  # far past the end of any text
    return hashlib.sha256(content[header_end:] or content).hexdigest()[:16]
