"""Compiling rules with numba."""

import functools
import importlib.util
import sys
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar

import numba
from numba.extending import register_jitable

from tabletop.compiled import listeners, pipelines
from tabletop.compiled.cache import keep_cached, source_hash

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS: dict[str, Any] = {
    "_nrt": False,  # rules allocate nothing, so they need no reference counts, which cost more than most rules do
    "error_model": "numpy",
    "no_cfunc_wrapper": True,  # a second copy of each function, for C to call
}


def rule(function: Function) -> Function:
    """Mark a function as one that compiled code may call.

    Args:
        function: Uses numbers, loops and the fields of records, and makes no arrays, lists or strings.

    Returns:
        The same function, which Python can still call.
    """
    return register_jitable(**_OPTIONS, **pipelines.FOR_RULES)(function)


def inlined_rule(function: Function) -> Function:
    """Like `rule`, but it and all that it calls are copied into its caller: slower to compile, and faster to run."""
    return register_jitable(forceinline=True, **_OPTIONS, **pipelines.FOR_RULES)(function)


def kernel_for(subject: str) -> Callable[[Callable[..., Any]], Any]:
    """Like `kernel`, with words for the notice "Compiling {subject}". Kernels that are used together may share them."""
    return functools.partial(kernel, subject=subject)


def kernel(function: Callable[..., Any], subject: str = "") -> Any:
    """Compile an entry point on its first call, with a notice that names it, or load it from the cache."""
    scope = function.__globals__
    subject = subject or function.__name__
    if "_TAG" in scope:
        subject += f" ({scope['rules'].__name__})"
    listeners.subjects[function] = subject
    # Numba names its cache file after the function, and would not notice that a callee's file has changed.
    function.__qualname__ += "_" + (scope.get("_TAG") or source_hash())
    return keep_cached(numba.njit(nogil=True, **_OPTIONS, **pipelines.FOR_KERNELS)(function))


@functools.cache
def specialise(template: str, **modules: ModuleType) -> Any:
    """A copy of the module `template` that has these modules, such as a game's `rules`, as globals.

    Passing rules as arguments, or closing over functions, would defeat numba's cache.
    """
    found = importlib.util.find_spec(template)
    assert found and found.origin
    names = "_".join(dict.fromkeys(module.__name__.replace(".", "_") for module in modules.values()))
    sources = [Path(str(module.__file__)) for module in modules.values()]
    tag = f"{names}_{source_hash(Path(found.origin), *sources)}"
    spec = importlib.util.spec_from_file_location(f"{template}_{tag}", found.origin)
    assert spec and spec.loader
    module = importlib.util.module_from_spec(spec)
    sys.modules[spec.name] = module
    vars(module).update(modules, _TAG=tag)
    spec.loader.exec_module(module)
    return module
