"""Reading a stored state key by key, where each limit depends on the board or on the keys before."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any, NoReturn

from tabletop.errors import InputError, brief, one_of, whole_number
from tabletop.storage import schema


class Document:
    """A value inside stored data, which knows the keys that lead to it. `Game.read_state` is given one.

    `document[key]` is the document of a required key. A refusal is an `InputError` that names the key and the cause.

    Attributes:
        value: As it was stored, unchecked.
    """

    def __init__(self, value: Any, source: str, path: str = "") -> None:
        self.value = value
        self._source = source
        self._path = path
        self._children: dict[Any, Document] = {}

    @property
    def is_null(self) -> bool:
        """Whether the value is None."""
        return self.value is None

    def refuse(self, cause: str) -> NoReturn:
        """Raise an `InputError` whose message is this key and then `cause`."""
        raise InputError(f"{schema.named(self._source, self._path)} {cause}")

    def read(self, kind: Any) -> Any:
        """The value, checked against a type that `msgspec` knows."""
        return schema.check(self.value, kind, self._source, self._path)

    def _table(self) -> Mapping[Any, Any]:
        return self.value if isinstance(self.value, dict | Mapping) else self.read(dict)

    def get(self, key: str, default: Any) -> "Document":
        """The document of an optional key."""
        if key not in self._children:
            path = f"{self._path}.{key}" if self._path else key
            self._children[key] = Document(self._table().get(key, default), self._source, path)
        return self._children[key]

    def __getitem__(self, key: str) -> "Document":
        if key not in self._table():
            self.refuse(schema.missing_key(key, [other for other in self.value if other not in self._children]))
        return self.get(key, None)

    def only(self, *known: str) -> "Document":
        """This table, after refusing any other key."""
        for key in self._table():
            if key not in known:
                self.refuse(schema.unknown_key(key, known))
        return self

    def ignore(self, key: str) -> None:
        """Allow a key, whatever it holds."""
        self._children[key] = Document(None, self._source)

    def check_all_read(self) -> None:
        """Refuse any key, at any depth, that nobody has asked for."""
        if isinstance(self.value, dict | Mapping):
            self.only(*self._children)
        for child in self._children.values():
            child.check_all_read()

    def check_version(self, newest: int) -> int:
        """This table's `format_version`, from 1 to `newest`."""
        self.ignore("format_version")
        return schema.check_version(schema.named(self._source, self._path), self._table(), newest)

    def items(self, fewest: int, most: int | None = None) -> list["Document"]:
        """The items of a list, of which there must be exactly `fewest`, or up to `most`."""
        most = most or fewest
        items = self.value
        if not isinstance(items, list | tuple) or not fewest <= len(items) <= most:
            count = fewest if fewest == most else f"{fewest} to {most}"
            self.refuse(f"must be a list of {count} items, not {brief(items)}")
        for index, item in enumerate(items):
            self._children.setdefault(index, Document(item, self._source, f"{self._path}[{index}]"))
        return list(self._children.values())

    def whole(self, low: int, high: int) -> int:
        """A whole number from `low` to `high`."""
        if type(self.value) is int and low <= self.value <= high:
            return self.value
        return whole_number(schema.named(self._source, self._path), self.read(int), low, high)

    def whole_or(self, null: int, low: int, high: int) -> int:
        """Like `whole`, with `null` in place of None."""
        return null if self.is_null else self.whole(low, high)

    def counts(self, keys: Sequence[str], high: int) -> list[int]:
        """A whole number from 0 to `high` for each of exactly these keys."""
        self.only(*keys)
        return [self[key].whole(0, high) for key in keys]

    def number(self, low: float, high: float) -> float:
        """A number from `low` to `high`."""
        if type(self.value) is float and low <= self.value <= high:
            return self.value
        number = self.read(float)
        if not low <= number <= high:
            self.refuse(f"must be a number from {low:g} to {high:g}, not {number:g}")
        return number

    def flag(self) -> bool:
        """True or false."""
        return self.read(bool)

    def text(self) -> str:
        """A string."""
        return self.value if isinstance(self.value, str) else self.read(str)

    def choice(self, known: Sequence[str]) -> int:
        """The index of the value among the `known` words."""
        return one_of(schema.named(self._source, self._path), self.value, known)

    def hexadecimal(self, digits: int) -> int:
        """A number written as up to so many hexadecimal digits."""
        return int(self.read(Annotated[str, schema.hexadecimal(digits)]), 16)
