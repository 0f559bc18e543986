"""Reading nested data from a user, so that every refusal names the key and the cause."""

import numbers
import re
from collections.abc import Mapping, Sequence
from typing import Any, NoReturn

import numpy as np

from tabletop.errors import InputError, brief, one_of, suggestion, true_or_false, whole_number
from tabletop.files import check_version


class Document:
    """A value inside parsed JSON or TOML, which knows the keys that lead to it."""

    def __init__(self, value: Any, source: str, path: str = "") -> None:
        self.value = value
        self._source, self._path = source, path
        self._children: dict[Any, Document] = {}

    @property
    def _name(self) -> str:
        return f"{self._source}: {self._path}" if self._path else self._source

    @property
    def is_null(self) -> bool:
        return self.value is None

    def refuse(self, cause: str) -> NoReturn:
        raise InputError(f"{self._name} {cause}")

    def _table(self) -> Mapping[Any, Any]:
        if not isinstance(self.value, Mapping):
            self.refuse(f"must be a table of keys and values, not {brief(self.value)}")
        return self.value

    def get(self, key: str, default: Any) -> "Document":
        """The value of an optional key."""
        if key not in self._children:
            path = f"{self._path}.{key}" if self._path else key
            self._children[key] = Document(self._table().get(key, default), self._source, path)
        return self._children[key]

    def __getitem__(self, key: str) -> "Document":
        if key not in self._table():
            others = [other for other in self.value if isinstance(other, str) and other not in self._children]
            hint = suggestion(key, others[:1000])
            found = hint.removeprefix("did you mean ").removesuffix("?")
            self.refuse(f"has no key {key!r}" + (f": is {found} a misspelling of it?" if found != hint else ""))
        return self.get(key, None)

    def only(self, *known: str) -> "Document":
        """This table, after refusing any other key."""
        for key in self._table():
            if key not in known:
                self.refuse(f"has an unknown key {brief(key)}: {suggestion(key, known)}")
        return self

    def ignore(self, key: str) -> None:
        self._children[key] = Document(None, self._source)

    def check_all_read(self) -> None:
        """Refuse any key, at any depth, that nobody has asked for."""
        if isinstance(self.value, Mapping):
            self.only(*self._children)
        for child in self._children.values():
            child.check_all_read()

    def check_version(self, newest: int) -> int:
        self.ignore("format_version")
        return check_version(self._name, self._table(), newest)

    def items(self, fewest: int, most: int | None = None) -> list["Document"]:
        """The items of a list, of which there must be exactly `fewest`, or up to `most`."""
        most = fewest if most is None else most
        if not isinstance(self.value, list | tuple) or not fewest <= len(self.value) <= most:
            count = f"{fewest} to {most}" if most > fewest else fewest
            self.refuse(f"must be a list of {count} items, not {brief(self.value)}")
        for index, item in enumerate(self.value):
            self._children.setdefault(index, Document(item, self._source, f"{self._path}[{index}]"))
        return list(self._children.values())

    def whole(self, low: int, high: int) -> int:
        value = self.value
        is_whole_float = isinstance(value, float) and value.is_integer()
        return whole_number(self._name, int(value) if is_whole_float else value, int(low), int(high))

    def whole_or(self, null: int, low: int, high: int) -> int:
        return null if self.is_null else self.whole(low, high)

    def counts(self, keys: Sequence[str], high: int) -> list[int]:
        """A whole number from 0 to `high` for each of exactly these keys."""
        return [self.only(*keys)[key].whole(0, high) for key in keys]

    def number(self, low: float, high: float) -> float:
        value: Any = self.value
        if isinstance(value, bool | np.bool_) or not isinstance(value, numbers.Real) or not low <= self.value <= high:
            self.refuse(f"must be a number from {low:g} to {high:g}, not {brief(value)}")
        return float(value)

    def flag(self) -> bool:
        return true_or_false(self._name, self.value)

    def text(self) -> str:
        if not isinstance(self.value, str):
            self.refuse(f"must be text, not {brief(self.value)}")
        return self.value

    def choice(self, known: Sequence[str]) -> int:
        return one_of(self._name, self.value, known)

    def hexadecimal(self, digits: int) -> int:
        if not re.fullmatch(f"[0-9a-f]{{1,{digits}}}", self.text()):
            self.refuse(f"must be up to {digits} hexadecimal digits, not {brief(self.value)}")
        return int(self.value, 16)
