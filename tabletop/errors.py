"""The error for a user's mistake, and the checks that raise it."""

import difflib
import importlib
import numbers
import re
import reprlib
import sys
from collections.abc import Iterable, Sequence
from types import ModuleType
from typing import Any

import numpy as np

# Controls, line separators, what reorders or hides the text after it, and lone surrogates. `str.isprintable` would
# also refuse joiners, and whichever emoji are newer than this release of Python.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufff9-\ufffb\ufffe\uffff]")
_BRIEF = reprlib.Repr()
_BRIEF.maxstring = _BRIEF.maxother = 80


class InputError(ValueError):
    """A bad option, action, name or file. Its message is one line that names the cause."""


class InputWarning(UserWarning):
    """A file or a name that can be used, but may not mean what the user thinks. Its message is one line."""


def brief(value: object) -> str:
    """A user's value as it may be quoted in a message: short, on one line, with control characters escaped."""
    try:
        return " ".join(_BRIEF.repr(value).splitlines())
    except ValueError:  # Python refuses to print integers of thousands of digits
        return "a huge number"


def printable(text: str) -> str:
    """A user's text with the characters that could steer a terminal escaped."""
    return _UNPRINTABLE.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def echo(text: object) -> None:
    """Like `print`, but a character that the output's encoding lacks is escaped."""
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    print(str(text).encode(encoding, "backslashreplace").decode(encoding))


def suggestion(word: object, known: Iterable[str]) -> str:
    """The end of a message about an unknown word: the nearest known one, or else some of them."""
    known = list(known)
    if close := difflib.get_close_matches(brief(word).strip("'").lower(), known, n=1):
        return f"did you mean {close[0]!r}?"
    return "expected one of " + ", ".join(known[:16]) + (", ..." if len(known) > 16 else "")


def whole_number(name: str, value: Any, low: int, high: int) -> int:
    """`value`, if it is a whole number from `low` to `high`. Otherwise an `InputError` says so of `name`."""
    if isinstance(value, bool) or not isinstance(value, numbers.Integral) or not low <= int(value) <= high:
        raise InputError(f"{name} must be a whole number from {low} to {high}, not {brief(value)}")
    return int(value)


def true_or_false(name: str, value: Any) -> bool:
    """`value`, if it is a boolean. Otherwise an `InputError` says so of `name`."""
    if not isinstance(value, bool | np.bool_):
        raise InputError(f"{name} must be true or false, not {brief(value)}")
    return bool(value)


def one_of(name: str, value: Any, known: Sequence[str]) -> int:
    """The index of `value` among the `known` words. Any other raises an `InputError` that suggests one."""
    if not isinstance(value, str) or value not in known:
        raise InputError(f"{name} cannot be {brief(value)}: {suggestion(value, known)}")
    return known.index(value)


def require(module: str, extra: str) -> ModuleType:
    """Import an optional dependency, or say which extra brings it."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise InputError(f"{error.name} is not installed: run pip install '.[{extra}]' in the project") from error
