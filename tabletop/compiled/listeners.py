"""What happens around the compiling of a kernel. Loading one from the cache raises no such event."""

import gc
import sys
from collections.abc import Callable
from typing import Any

import llvmlite.binding
import numba
from numba.core import event

_PACKS_SAFELY = range(20, 23)  # the releases of LLVM in which the playthroughs have been checked
_RARELY = 100_000  # new objects between collections of garbage
_ADVICE = " Later runs load it from a cache, which `tabletop compile` fills ahead."
_config: Any = numba.config

subjects: dict[Callable[..., Any], str] = {}  # by each kernel's Python function, what the notice calls it


def _function(event: Any) -> Any:
    return event.data["dispatcher"].py_func


class _Notice(event.Listener):
    """Explains the pause, once for each subject."""

    def __init__(self) -> None:
        self.told: set[str] = set()

    def on_start(self, event: Any) -> None:
        subject = subjects.get(_function(event))
        if subject is None or subject in self.told:
            return
        advice = "" if self.told else _ADVICE
        self.told.add(subject)
        print(f"Compiling {subject}.{advice}", file=sys.stderr, flush=True)

    def on_end(self, event: Any) -> None:
        pass


class _RareCollections(event.Listener):
    """Numba makes millions of objects, and Python would spend a twentieth of the time looking for garbage."""

    def __init__(self) -> None:
        self.before: list[tuple[int, int, int]] = []

    def on_start(self, event: Any) -> None:
        if _function(event) in subjects:
            self.before.append(gc.get_threshold())
            gc.set_threshold(_RARELY)

    def on_end(self, event: Any) -> None:
        if _function(event) in subjects:
            gc.set_threshold(*self.before.pop())


class _Packing(event.Listener):
    """Has LLVM pack like statements into vector instructions, in the kernels of templates alone.

    Numba has only a global switch for that, which it keeps off because of a fault in old releases of LLVM.
    """

    def __init__(self) -> None:
        self.before: list[bool] = []

    def on_start(self, event: Any) -> None:
        self.before.append(_config.SLP_VECTORIZE)
        if "_TAG" in _function(event).__globals__:
            _config.SLP_VECTORIZE = True

    def on_end(self, event: Any) -> None:
        _config.SLP_VECTORIZE = self.before.pop()


event.register("numba:compile", _Notice())
event.register("numba:compile", _RareCollections())
if llvmlite.binding.llvm_version_info[0] in _PACKS_SAFELY and hasattr(_config, "SLP_VECTORIZE"):
    event.register("numba:compile", _Packing())
