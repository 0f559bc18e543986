"""A pool on a Ray cluster. Its machines need this project installed, and none of the user's files."""

import contextlib
import functools
import importlib.util
import logging
import os
import queue
import signal
import socket
import sys
import tempfile
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import psutil

from experiments.workers.tasks import ATTEMPTS, WORKER_DIED, Pool, unpacked
from tabletop.errors import InputError, InputWarning, brief, require

_SECONDS_TO_ANSWER = 4
_GREETING = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n"  # Ray speaks gRPC, which answers with a frame of settings
_SETTINGS = b"\x04"
_NODE_PROCESS = ("raylet", "raylet.exe")
_WAYS_IN = "give auto or HOST:6379 on a node of the cluster, and ray://HOST:10001 anywhere else"


class Cluster(Pool):
    """A connection that the caller has already made with `ray.init` is used, and left open."""

    def __init__(self, work: bytes, address: str, modules: Sequence[str], threads: int, device: str) -> None:
        self._ray: Any = require("ray", "ray")
        self._connected_here = not self._ray.is_initialized()
        if self._connected_here:
            _connect(self._ray, address)
        self._shared = self._ray.put(work), self._ray.put(_sources(modules))
        reserved = _reservation(self._ray.nodes(), threads, device)
        # Without max_calls=0, Ray starts Python again after each task that has a GPU.
        self._remote = self._ray.remote(max_retries=ATTEMPTS - 1, max_calls=0, **reserved)(_perform)
        self._waiting: list[Any] = []

    def _start(self, task: Any) -> None:
        self._waiting.append(self._remote.remote(*self._shared, task))

    def _next(self, patience: float | None) -> Any:
        errors = self._ray.exceptions
        done, _ = self._ray.wait(self._waiting, timeout=patience)
        if not done:
            raise queue.Empty
        try:
            result = self._ray.get(done[0])
        except errors.RayTaskError as error:
            raise error.cause from error
        except errors.WorkerCrashedError as error:
            raise InputError(WORKER_DIED) from error
        except errors.RayError as error:
            raise InputError(f"the Ray cluster failed: {_first_line(error)}") from error
        self._waiting.remove(done[0])
        return result

    def close(self) -> None:
        if self._connected_here:
            self._ray.shutdown()  # which ends this driver's tasks
        else:
            for task in self._waiting:
                self._ray.cancel(task, force=True)


def _reservation(nodes: list[dict[str, Any]], threads: int, device: str) -> dict[str, int]:
    """A task that will use a GPU reserves it, so that no two share one."""
    offers = [node["Resources"] for node in nodes if node["Alive"]]
    gpus = int(device.startswith("cuda") or (device == "auto" and any(offer.get("GPU") for offer in offers)))
    if not any(offer.get("CPU", 0) >= threads and offer.get("GPU", 0) >= gpus for offer in offers):
        message = (
            f"no node of the Ray cluster has {threads} CPU{' and a GPU' * gpus} for a task: waiting for one to join"
        )
        warnings.warn(message, InputWarning, stacklevel=1)
    return {"num_cpus": threads, "num_gpus": gpus}


def _connect(ray: Any, address: str) -> None:
    if is_client := str(address).startswith("ray://"):
        require("grpc", "ray")  # which comes with ray[client], and not with plain Ray
    if address != "auto":
        _knock(address)
        if not is_client and not any(one.info["name"] in _NODE_PROCESS for one in psutil.process_iter(["name"])):
            raise InputError(f"this machine is not a node of the Ray cluster at {brief(address)}: {_WAYS_IN}")
    on_termination = signal.getsignal(signal.SIGTERM)
    try:
        ray.init(address=address, logging_level=logging.ERROR)
    except Exception as error:
        raise InputError(f"cannot join Ray at {brief(address)} ({_first_line(error)}): {_WAYS_IN}") from error
    if signal.getsignal(signal.SIGTERM) != on_termination:  # Ray has put in a handler of its own, which saves nothing
        signal.signal(signal.SIGTERM, on_termination)


def _knock(address: str) -> None:
    """Ray itself would try a wrong address for minutes, filling the terminal."""
    try:
        place = urlsplit(address if "://" in address else f"//{address}")
        host, port = place.hostname, place.port or (10001 if place.scheme == "ray" else None)
    except (ValueError, TypeError):
        host = port = None
    if not (host and port):
        raise InputError(f"a Ray address is HOST:PORT, ray://HOST:PORT or auto, not {brief(address)}")
    try:
        with socket.create_connection((host, port), _SECONDS_TO_ANSWER) as line:
            if os.environ.get("RAY_USE_TLS", "0").lower() not in ("1", "true"):
                line.sendall(_GREETING)
                if line.recv(9)[3:4] != _SETTINGS:
                    raise ConnectionError("something else answers there")
    except (OSError, UnicodeError) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"there is no Ray cluster at {brief(address)}: {cause}") from error


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0] or type(error).__name__


def _sources(modules: Sequence[str]) -> dict[str, bytes]:
    """Those of these imported modules that are a single file, and so can travel."""
    files = {name: Path(getattr(sys.modules.get(name), "__file__", None) or "") for name in modules}
    return {name: path.read_bytes() for name, path in files.items() if path.name == f"{name}.py"}


def _perform(work: bytes, sources: dict[str, bytes], task: Any) -> Any:
    for name, source in sources.items():
        if name not in sys.modules and not importlib.util.find_spec(name):
            Path(_guest_folder().name, f"{name}.py").write_bytes(source)
            importlib.invalidate_caches()
    with contextlib.redirect_stdout(sys.stderr):
        return unpacked(work)(task)


@functools.cache
def _guest_folder() -> tempfile.TemporaryDirectory[str]:
    """Where a worker keeps the user's modules, for as long as it lives."""
    folder = tempfile.TemporaryDirectory(prefix="tabletop-")
    sys.path.append(folder.name)
    return folder
