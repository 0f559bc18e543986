"""The one way to check stored data: a msgspec type describes it, and a refusal names the place and the cause."""

import contextlib
import dataclasses
import difflib
import typing
from collections.abc import Iterable, Mapping, Sequence
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, TypeVar

import msgspec
import numpy as np

from tabletop.errors import InputError, brief, printable, suggestion

Checked = TypeVar("Checked")


class Stored(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A table of known keys."""


def within(low: int, high: int) -> Any:
    """The type of a whole number in a range."""
    return Annotated[int, msgspec.Meta(ge=int(low), le=int(high))]


def list_of(item: Any, fewest: int, most: int | None = None) -> Any:
    """The type of a list of exactly `fewest` items, or up to `most`."""
    return Annotated[list[item], msgspec.Meta(min_length=fewest, max_length=fewest if most is None else most)]


def hexadecimal(digits: int) -> msgspec.Meta:
    return msgspec.Meta(pattern=rf"\A[0-9a-f]{{1,{digits}}}\Z")


def check_version(where: object, data: Any, newest: int) -> int:
    """The `format_version` of stored data, where none means 1. One that this release does not know is refused."""
    if not isinstance(data, Mapping):
        return 1
    version = data.get("format_version", 1)
    if type(version) is not int or not 1 <= version <= newest:
        raise InputError(f"{where}: format version {brief(version)} is unknown: this release reads up to {newest}")
    return version


def load(data: Any, kind: type[Checked], source: object, newest: int = 1) -> Checked:
    """Check stored data.

    Args:
        data: Parsed JSON or TOML.
        kind: A msgspec Struct. If it refuses unknown keys, as a `Stored` does, it needs the field `format_version`.
        source: Names the data in messages.
        newest: The highest format version that is known.

    Returns:
        The data as a `kind`.

    Raises:
        InputError: It does not fit. The message names the place and the cause.
    """
    check_version(source, data, newest)
    return check(data, kind, source)


def check(value: Any, kind: Any, source: object, place: str = "") -> Any:
    """A value as a `kind`. NumPy's numbers count as Python's, and 2e6 as a whole number."""
    with contextlib.suppress(msgspec.ValidationError, UnicodeError):
        return msgspec.convert(value, kind)

    # Each part is checked alone, so that a refusal names the smallest one that is wrong.
    bare = _bare(kind)
    where = named(source, place)
    if isinstance(value, Mapping):
        value = _checked_table(value, bare, source, place)
    elif isinstance(value, list | tuple):
        value = _checked_list(value, bare, source, place)
    else:
        value = _plain_number(value)
        where += f" cannot be {brief(value)}"
    try:
        return msgspec.convert(value, kind)
    except UnicodeError:
        cause = "it is not valid Unicode"
    except msgspec.ValidationError as error:
        cause = printable(str(error)[:500])
    if typing.get_origin(bare) is Literal:
        cause = suggestion(value, map(str, typing.get_args(bare)))
    raise InputError(f"{where}: {cause}")


def named(source: object, place: str) -> str:
    return f"{source}: {place}" if place else str(source)


def missing_key(key: str, others: list[Any]) -> str:
    words = [other for other in others[:1000] if isinstance(other, str)]
    for close in difflib.get_close_matches(key, words, n=1):
        return f"has no key {key!r}: is {brief(close)} a misspelling of it?"
    return f"has no key {key!r}"


def unknown_key(key: object, known: Iterable[str]) -> str:
    return f"has an unknown key {brief(key)}: {suggestion(key, known)}"


def _bare(kind: Any) -> Any:
    """A type without its limits and its `| None`."""
    origin = typing.get_origin(kind)
    if origin is Annotated:
        return _bare(typing.get_args(kind)[0])
    if origin in (typing.Union, UnionType):
        kinds = [one for one in typing.get_args(kind) if one is not NoneType]
        if len(kinds) == 1:
            return _bare(kinds[0])
    return kind


def _plain_number(value: Any) -> Any:
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, float) and value.is_integer():
        return int(value)
    return value


def _checked_table(table: Mapping[Any, Any], kind: Any, source: object, place: str) -> dict[Any, Any]:
    kinds = {}
    if isinstance(kind, type) and issubclass(kind, msgspec.Struct):
        _check_keys(table, kind, named(source, place))
        kinds = {field.encode_name: field.type for field in msgspec.structs.fields(kind)}
    elif dataclasses.is_dataclass(kind):
        kinds = typing.get_type_hints(kind, include_extras=True)
    elif typing.get_origin(kind) in (dict, Mapping):
        kinds = dict.fromkeys(table, typing.get_args(kind)[1])
    checked = {}
    for key, item in table.items():
        inner = f"{place}.{printable(str(key)[:80])}".removeprefix(".")
        checked[key] = check(item, kinds.get(key, Any), source, inner)
    return checked


def _check_keys(table: Mapping[Any, Any], kind: type[msgspec.Struct], where: str) -> None:
    fields = msgspec.structs.fields(kind)
    known = [field.encode_name for field in fields]
    others = [key for key in table if key not in known]
    if others and kind.__struct_config__.forbid_unknown_fields:
        raise InputError(f"{where} {unknown_key(others[0], known)}")
    for field in fields:
        if field.required and field.encode_name not in table:
            raise InputError(f"{where} {missing_key(field.encode_name, others)}")


def _checked_list(items: Sequence[Any], kind: Any, source: object, place: str) -> Sequence[Any]:
    origin = typing.get_origin(kind)
    kinds = typing.get_args(kind)
    if origin in (list, set, frozenset, Sequence) or ... in kinds:
        kinds = kinds[:1] * len(items)
    elif origin is not tuple:
        return items
    if len(kinds) != len(items) or Any in kinds:
        return items
    return [check(item, kinds[index], source, f"{place}[{index}]") for index, item in enumerate(items)]
