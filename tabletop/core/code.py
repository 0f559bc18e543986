"""A user's code, by its name `module:function`. Such a name must never be taken from a stored file or a request."""

import functools
import importlib
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from tabletop.errors import InputError, brief


def find_code(name: str) -> Callable[..., Any]:
    module, colon, function = name.partition(":")
    if not colon:
        raise InputError(f"expected module:function, not {brief(name)}")
    try:
        return getattr(importlib.import_module(module), function)
    except Exception as error:
        raise InputError(f"{brief(name)} could not be imported: {type(error).__name__}: {error}") from error


def code_name(function: Callable[..., Any]) -> str:
    """What a function is called, for the record. It is the same whether its file was run or imported."""
    while isinstance(function, functools.partial):
        function = function.func
    named = function if hasattr(function, "__qualname__") else type(function)
    return f"{_importable(named.__module__)}:{named.__name__}"


def _importable(module: str) -> str:
    """A notebook has no file, so it stays `__main__`."""
    main = sys.modules["__main__"]
    if module != "__main__":
        return module
    if getattr(main, "__spec__", None):  # python -m
        return main.__spec__.name  # type: ignore[union-attr]
    name = Path(getattr(main, "__file__", module)).stem
    return name if name.isidentifier() else module
