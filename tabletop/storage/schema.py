"""The one way to check stored data: a msgspec type describes it, and a refusal names the place and the cause."""

import contextlib
import functools
import re
from collections.abc import Mapping
from typing import Annotated, Any, TypeVar

import msgspec
import numpy as np
from msgspec import inspect as types

from tabletop.errors import InputError, brief, suggestion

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
    version = data.get("format_version", 1) if isinstance(data, Mapping) else 1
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
    try:
        return msgspec.convert(value := _plain(value, _described(kind)), kind)
    except UnicodeError:
        raise InputError(f"{named(source, place)} holds text that is not valid Unicode") from None
    except msgspec.ValidationError as error:
        cause, _, path = str(error).partition(" - at `$")
    expected, path = _described(kind), path.rstrip("`")
    for key, index in re.findall(r"\.(\w+)|\[(\d+|\.\.\.)\]", path):
        if index == "...":  # msgspec does not say which key of a dictionary
            break
        value, expected = value[key or int(index)], _part(expected, key or int(index))
        place = f"{place}.{key}".removeprefix(".") if key else f"{place}[{index}]"
    raise InputError(f"{named(source, place)} {_complaint(cause, value, expected, '[...]' in path)}")


def named(source: object, place: str) -> str:
    return f"{source}: {place}" if place else str(source)


def missing_key(key: str, others: list[Any]) -> str:
    hint = suggestion(key, [other for other in others[:1000] if isinstance(other, str)])
    found = hint.removeprefix("did you mean ").removesuffix("?")
    return f"has no key {key!r}" + (f": is {found} a misspelling of it?" if found != hint else "")


def unknown_key(key: object, known: Any) -> str:
    return f"has an unknown key {brief(key)}: {suggestion(key, known)}"


@functools.lru_cache(256)
def _described(kind: Any) -> Any:
    return types.type_info(kind)


def _bare(expected: Any) -> Any:
    """A type without its `| None`."""
    kinds = [one for one in getattr(expected, "types", ()) if not isinstance(one, types.NoneType)]
    return kinds[0] if len(kinds) == 1 else expected


def _part(expected: Any, key: Any) -> Any:
    """The type of one key or item."""
    expected = _bare(expected)
    if fields := getattr(expected, "fields", None):
        return next((field.type for field in fields if field.encode_name == key), None)
    items = getattr(expected, "item_types", ())
    is_item = isinstance(key, int) and key < len(items)
    return items[key] if is_item else getattr(expected, "item_type", None) or getattr(expected, "value_type", None)


def _plain(value: Any, expected: Any) -> Any:
    if expected is None or isinstance(expected, types.AnyType):
        return value
    if isinstance(value, Mapping):
        return {key: _plain(item, _part(expected, key)) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item, _part(expected, index)) for index, item in enumerate(value)]
    value = value.item() if isinstance(value, np.generic) else value
    is_whole = isinstance(value, float) and value.is_integer() and isinstance(_bare(expected), types.IntType)
    return int(value) if is_whole else value


def _complaint(cause: str, value: Any, expected: Any, is_within: bool) -> str:
    expected = _bare(expected)
    if isinstance(value, Mapping) and (fields := getattr(expected, "fields", None)):
        known = [field.encode_name for field in fields]
        others = [key for key in value if key not in known]
        if others and expected.forbid_unknown_fields:
            return unknown_key(others[0], known)
        for field in fields:
            if field.required and field.encode_name not in value:
                return missing_key(field.encode_name, others)
    if isinstance(expected, types.LiteralType):
        return f"cannot be {brief(value)}: {suggestion(value, map(str, expected.values))}"
    wanted = None if is_within or not cause.startswith(("Expected", "Number", "Integer")) else _in_words(expected)
    return f"must be {wanted}, not {brief(value)}" if wanted else f"is wrong: {brief(cause.replace('`', ''))[1:-1]}"


def _in_words(expected: Any) -> str | None:
    if isinstance(expected, types.IntType | types.FloatType):
        is_whole = isinstance(expected, types.IntType)
        limits = {"from": expected.ge, "above": expected.gt, "to": expected.le, "and below": expected.lt}
        shown = (f" {word} {limit:{'' if is_whole else 'g'}}" for word, limit in limits.items() if limit is not None)
        return ("a whole number" if is_whole else "a number") + "".join(shown)
    if isinstance(expected, types.CollectionType):
        fewest, most = expected.min_length or 0, expected.max_length
        return "a list" if most is None else f"a list of {fewest if fewest == most else f'{fewest} to {most}'} items"
    if isinstance(expected, types.TupleType):
        return f"a list of {len(expected.item_types)} items"
    if isinstance(expected, types.StrType):
        digits = re.search(r"a-f\]\{1,(\d+)", expected.pattern or "")
        return f"up to {digits[1]} hexadecimal digits" if digits else None if expected.pattern else "text"
    if isinstance(expected, types.StructType | types.DictType):
        return "a table of keys and values"
    return "true or false" if isinstance(expected, types.BoolType) else None
