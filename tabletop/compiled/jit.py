"""Compiling rules with numba."""

import functools
import importlib.util
import sys
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar

import llvmlite.binding
import numba
from numba.core import event
from numba.extending import register_jitable

from tabletop.compiled.cache import keep_cached, source_hash

Function = TypeVar("Function", bound=Callable[..., Any])

# Rules allocate nothing, so they need no reference counts, which would cost more than most rules do.
_OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy"}
_PACKS_SAFELY = range(20, 23)  # the releases of LLVM in which the playthroughs have been checked


def rule(function: Function) -> Function:
    """Mark a function as one that compiled code may call.

    Args:
        function: Uses numbers, loops and the fields of records, and makes no arrays, lists or strings.

    Returns:
        The same function, which Python can still call.
    """
    return register_jitable(**_OPTIONS)(function)


def inlined_rule(function: Function) -> Function:
    """Like `rule`, but it and all that it calls are copied into its caller: slower to compile, and faster to run."""
    return register_jitable(forceinline=True, **_OPTIONS)(function)


def kernel(function: Callable[..., Any]) -> Any:
    """Compile an entry point on its first call, or load it from the cache."""
    # Numba names its cache file after the function, and would not notice that a callee's file has changed.
    function.__qualname__ += "_" + (function.__globals__.get("_TAG") or source_hash())
    return keep_cached(numba.njit(nogil=True, **_OPTIONS)(function))


@functools.cache
def specialise(template: str, **modules: ModuleType) -> Any:
    """A copy of the module `template` that has these modules, such as a game's `rules`, as globals.

    Passing rules as arguments, or closing over functions, would defeat numba's cache.
    """
    found = importlib.util.find_spec(template)
    assert found and found.origin
    names = "_".join(dict.fromkeys(module.__name__.replace(".", "_") for module in modules.values()))
    tag = f"{names}_{source_hash(Path(found.origin), *(Path(str(one.__file__)) for one in modules.values()))}"
    spec = importlib.util.spec_from_file_location(f"{template}_{tag}", found.origin)
    assert spec and spec.loader
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    vars(module).update(modules, _TAG=tag)
    spec.loader.exec_module(module)
    return module


def _scope(event: Any) -> dict[str, Any]:
    """The globals of the function that is being compiled."""
    return event.data["dispatcher"].py_func.__globals__


class _Notice(event.Listener):
    """Explains the pause before a game's first step. Loading from the cache raises no such event."""

    def __init__(self) -> None:
        self.told: set[str] = set()

    def on_start(self, event: Any) -> None:
        scope = _scope(event)
        if "_TAG" in scope and (name := scope["rules"].__name__) not in self.told:
            self.told.add(name)
            print(f"Compiling {name}. This happens once: later runs load it from a cache.", file=sys.stderr)

    def on_end(self, event: Any) -> None:
        pass


class _Packing(event.Listener):
    """Has LLVM pack like statements into vector instructions, in our kernels alone.

    Numba has only a global switch for that, which it keeps off because of a fault in old releases of LLVM.
    """

    def __init__(self) -> None:
        self.before: list[bool] = []

    def on_start(self, event: Any) -> None:
        self.before.append(numba.config.SLP_VECTORIZE)  # type: ignore[attr-defined]
        if "_TAG" in _scope(event):
            numba.config.SLP_VECTORIZE = True  # type: ignore[attr-defined]

    def on_end(self, event: Any) -> None:
        numba.config.SLP_VECTORIZE = self.before.pop()  # type: ignore[attr-defined]


event.register("numba:compile", _Notice())
if llvmlite.binding.llvm_version_info[0] in _PACKS_SAFELY and hasattr(numba.config, "SLP_VECTORIZE"):
    event.register("numba:compile", _Packing())
