"""The software behind a result."""

import contextlib
import platform
from importlib import metadata

_DISTRIBUTIONS = ("noria-wavelength", "numpy", "numba", "scipy", "torch", "stable-baselines3")


def versions(*more: str) -> dict[str, str]:
    found = {"python": platform.python_version(), "platform": platform.platform()}
    for name in (*_DISTRIBUTIONS, *more):
        with contextlib.suppress(metadata.PackageNotFoundError):
            found[name] = metadata.version(name)
    return found
