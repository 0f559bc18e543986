"""The file that `--models` names, which gives each model its own server, key, system prompt and sampling."""

import contextlib
import functools
import json
import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, ParamSpec, TypeVar, cast

from msgspec import field, structs

from tabletop.errors import InputError, brief, whole_number
from tabletop.storage import schema
from tabletop.storage.files import PathLike, read_toml

MODELS_FORMAT = 1
VARIABLE = "TABLETOP_MODELS"  # holds the file's path, so that threads and worker processes find it too
URL = re.compile(r"https?://(?:[^/@\s]*@)?(?P<host>[^/@?#\s]+)(?P<path>[^?#\s]*)\S*", re.IGNORECASE)
LENGTH_FIELDS = ("max_tokens", "max_completion_tokens")

_OUR_FIELDS = ("model", "messages", "stream")

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


class Model(schema.Stored, frozen=True):
    """One table of the file. It names the key's variable, and never holds the key."""

    model: str = ""  # by default the table's name
    base_url: str = ""  # by default OPENAI_BASE_URL
    api_key_env: str = "OPENAI_API_KEY"
    system: str = ""
    request: dict[str, Any] = field(default_factory=dict)

    @property
    def identity(self) -> dict[str, str]:
        """The settings that make it another player when they change. A password in the address is left out."""
        parts = {
            "model": self.model,
            "base_url": URL.sub(r"\g<host>\g<path>", self.base_url).rstrip("/"),
            "system": self.system,
            "request": json.dumps(self.request, sort_keys=True) if self.request else "",
        }
        return {name: value for name, value in parts.items() if value}


def find_model(name: str) -> Model:
    """The settings of `llm:NAME`. A name that is not in the file is the one that the server knows the model by."""
    path = os.environ.get(VARIABLE)
    models = read_models(path) if path else {}
    return models.get(name, Model(name))


@contextlib.contextmanager
def using(path: PathLike | None) -> Iterator[None]:
    """Have `llm:NAME` looked up in this file. With None, nothing changes."""
    if path is None:
        yield
        return
    read_models(path)
    before = os.environ.get(VARIABLE)
    os.environ[VARIABLE] = str(Path(path).expanduser().absolute())
    try:
        yield
    finally:
        if before is None:
            os.environ.pop(VARIABLE, None)
        else:
            os.environ[VARIABLE] = before


def with_models(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Run a function `using` the file that its keyword `models` names."""

    @functools.wraps(function)
    def wrapped(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Result:
        with using(cast("PathLike | None", keywords.get("models"))):
            return function(*arguments, **keywords)

    return wrapped


def read_models(path: PathLike) -> dict[str, Model]:
    tables = read_toml(path)
    schema.check_version(path, tables, MODELS_FORMAT)
    tables.pop("format_version", None)
    return {name: _model(path, name, table) for name, table in tables.items()}


def _model(path: PathLike, name: str, table: Any) -> Model:
    """No message quotes a value, since a key may have been pasted in the wrong place."""
    where = f"{path}: {brief(name)}"
    if not isinstance(table, dict):
        raise InputError(f"{where} must be a table: put each model's settings under a line such as [my-model]")
    for key, value in table.items():
        if isinstance(value, dict) and key not in Model.__struct_fields__ and value.keys() & Model.__struct_fields__:
            raise InputError(f'{where} has a table {brief(key)} in it: a name with a dot needs quotes, as in ["a-1.5"]')
    model = schema.check(table, Model, where)
    if model.base_url and not URL.fullmatch(model.base_url):
        raise InputError(f"{where}: base_url must be a server's address, such as http://127.0.0.1:8000/v1")
    if not re.fullmatch(r"[A-Za-z_]\w*", model.api_key_env):
        raise InputError(f"{where}: api_key_env must be the name of the variable that holds the key, not the key")
    for key, value in model.request.items():
        if key in _OUR_FIELDS:
            raise InputError(f"{where}: request cannot set {key!r}")
        if key in LENGTH_FIELDS:
            whole_number(f"{where}: request.{key}", value, 1, 10_000_000)
    try:
        json.dumps(model.request, allow_nan=False)
    except (TypeError, ValueError):
        raise InputError(f"{where}: request holds a date or a number that JSON cannot carry") from None
    return structs.replace(model, model=model.model or name)
