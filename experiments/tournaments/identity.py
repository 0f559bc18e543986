"""Who a player is: a few named parts, each a short text or a hash. If any part changes, it is another player."""

import contextlib
import hashlib
import inspect
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from agents.language.limits import Limits
from agents.language.models import find_model
from agents.language.player import LanguagePlayer
from agents.players.build import weights_hash
from agents.players.spec import Factory, Llm, Spec, parse
from experiments.tournaments.plan import UNRECORDED
from experiments.tournaments.source_code import SourceCode, is_plain
from tabletop.core.players import Player
from tabletop.errors import InputError, brief

MANNER = "way of playing"  # the name without the place of its weights, or else a function or a class
WEIGHTS = "weights"  # of a checkpoint
SOURCE = "source"
ARGUMENTS = "arguments"  # of a user's class, as far as the player keeps them under the same names
PARAMETERS = "parameters"  # the torch modules and arrays that a user's player holds
MAX_TOKENS = "--max-tokens"
Identity = dict[str, str]


def identify(spec: Spec | None, player: Player, limits: Limits | None = None) -> Identity:
    """`spec` is None for a player that was given as an object. Parts that do not apply are left out."""
    own = _own_parts(player)
    if isinstance(player, LanguagePlayer) and player.model:
        own |= _length_limit(limits)
    parts = {WEIGHTS: weights_hash(player)}
    source = SourceCode()
    if spec is None:
        parts[MANNER] = type(player).__name__
        source.add_name(type(player).__module__, type(player).__qualname__.partition(".")[0], installed_too=True)
    elif isinstance(spec, Factory):
        parts[MANNER] = spec.function
    else:
        parts[MANNER] = str(spec.manner)
    if spec and spec.factory:
        source.add_name(spec.factory.module, spec.factory.function, installed_too=True)
    if spec is None or isinstance(spec, Factory):
        source.add_object(player)
        if not own:
            parts[ARGUMENTS] = _hash(_arguments(player))
            parts[PARAMETERS] = _hash(_parameters(player, is_fresh=spec is not None))
    parts[SOURCE] = _hash(sorted(source.texts))
    return {part: value for part, value in (parts | own).items() if value}


def identify_reader(reader: object, limits: Limits) -> Identity:
    """A reader decides what each typed clue is worth, so with another one it is another game."""
    spec = parse(reader) if isinstance(reader, str) else None
    if isinstance(spec, Llm):
        return find_model(spec.model).identity | _length_limit(limits)
    if not callable(reader):
        return {}
    source = SourceCode()
    source.add_object(reader)
    return {SOURCE: _hash(sorted(source.texts))}


def _length_limit(limits: Limits | None) -> Identity:
    """It changes what a model can answer."""
    if limits and limits.max_tokens:
        return {MAX_TOKENS: str(limits.max_tokens)}
    return {}


def pooled(identities: Sequence[Identity]) -> Identity:
    """Of runs that take turns as one player."""
    if len(identities) == 1:
        return identities[0]
    return identities[0] | {WEIGHTS: _hash(identity.get(WEIGHTS, "") for identity in identities)}


def changed_parts(stored: Identity, now: Identity) -> list[str]:
    return [part for part in stored | now if stored.get(part, "") not in (UNRECORDED, now.get(part, ""))]


def _own_parts(player: Player) -> Identity:
    parts = getattr(player, "identity", {})
    if not isinstance(parts, Mapping) or not all(isinstance(text, str) for item in parts.items() for text in item):
        raise InputError(f"the `identity` of a player must be a dictionary of texts, not {brief(parts)}")
    return dict(parts)


def _arguments(player: Player) -> list[str]:
    """Other attributes may be a player's memory, which changes as it plays."""
    names: Iterable[str] = ()
    with contextlib.suppress(ValueError, TypeError):  # a compiled class may have no signature
        names = inspect.signature(type(player)).parameters
    found = []
    for name in names:
        value = getattr(player, name, getattr(player, f"_{name}", None))
        if isinstance(value, np.ndarray | np.generic) and value.dtype.kind in "biuf":
            value = value.tobytes()
        elif isinstance(value, dict) and value:
            value = tuple(value.items())
        elif isinstance(value, list) and value:
            value = tuple(value)
        if value is not None and is_plain(value):
            found.append(f"{name}={value!r}")
    return found


def _parameters(player: Player, *, is_fresh: bool) -> list[str]:
    """Plain arrays count only in a player that has just been made, since later they may be its memory."""
    arrays = []
    held: list[Any] = [player, *getattr(player, "__dict__", {}).values()]
    for value in held:
        if inspect.ismethod(getattr(value, "named_parameters", None)):
            arrays += [tensor.detach().cpu().double().numpy() for tensor in value.parameters()]
        elif is_fresh and isinstance(value, np.ndarray) and value.dtype.kind in "biuf":
            arrays.append(value)
    return [hashlib.sha256(array.tobytes()).hexdigest() for array in arrays]


def _hash(texts: Iterable[str]) -> str:
    joined = " ".join(texts)
    return hashlib.sha256(joined.encode(errors="replace")).hexdigest()[:16] if joined else ""
