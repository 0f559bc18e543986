"""The cache of compiled code. It never runs stale code or another processor's, and a fault costs only a recompile."""

import contextlib
import hashlib
from pathlib import Path
from typing import Any

import llvmlite.binding
import numba

_SETTINGS = ("BOUNDSCHECK", "CPU_NAME", "CPU_FEATURES", "ENABLE_AVX")  # numba's, that change what it compiles

faults: list[str] = []  # why code could not be kept in this process, for a caller whose purpose is to keep it


def processor() -> str:
    with contextlib.suppress(RuntimeError):  # LLVM cannot list the features of every processor
        return llvmlite.binding.get_host_cpu_name() + llvmlite.binding.get_host_cpu_features().flatten()
    return llvmlite.binding.get_host_cpu_name()


def source_hash(*paths: Path) -> str:
    """A hash of these modules or packages, of this package, of the processor and of numba's settings.

    Numba tells processors apart only within one index file, which two machines may write at the same time.
    """
    settings = [getattr(numba.config, name, None) or None for name in _SETTINGS]
    digest = hashlib.sha256(repr([processor(), numba.__version__, *settings]).encode())
    for path in (Path(__file__).with_name("__init__.py"), *paths):
        for source in sorted(path.parent.rglob("*.py")) if path.name == "__init__.py" else [path]:
            digest.update(source.read_bytes())
    return digest.hexdigest()[:16]


class _Forgiving:
    """Wraps numba's cache of one function, which raises an error for a damaged file or a full disk."""

    def __init__(self, cache: Any) -> None:
        self._cache = cache

    def __getattr__(self, name: str) -> Any:
        return getattr(self._cache, name)

    def load_overload(self, *arguments: Any) -> Any:
        try:
            return self._cache.load_overload(*arguments)
        except Exception:  # a damaged pickle can raise any error
            self._forget()
            return None

    def save_overload(self, *arguments: Any) -> None:
        try:
            self._cache.save_overload(*arguments)
        except Exception as error:
            faults.append(str(error))
            self._forget()

    def _forget(self) -> None:
        """Or the index would name a file that is damaged or was never written."""
        with contextlib.suppress(OSError):
            self._cache.flush()


def keep_cached(compiled: Any) -> Any:
    """Give a numba function a cache, if some folder is writable and the compiler is on.

    Numba has no public way to wrap a cache. A release that keeps it elsewhere gets numba's own, unwrapped.
    """
    try:
        with contextlib.suppress(AttributeError):
            compiled.enable_caching()
            compiled._cache = _Forgiving(compiled._cache)  # noqa: SLF001
    except (RuntimeError, OSError):
        faults.append("no folder for it is writable")
    return compiled
