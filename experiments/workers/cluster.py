"""Tasks on a Ray cluster. Its machines need this project installed, and none of the user's files."""

import contextlib
import functools
import logging
import os
import signal
import sys
import warnings
from collections.abc import Callable, Sequence
from concurrent.futures import Executor, Future
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import psutil

from experiments.workers.sending import ATTEMPTS, WORKER_DIED, packed, unpacked
from tabletop.errors import InputError, InputWarning, brief, require

_SECONDS_TO_ANSWER = 4
_CLIENT_PORT = 10001
_NODE_PROCESS = ("raylet", "raylet.exe")
_WAYS_IN = "give auto or HOST:6379 on a node of the cluster, and ray://HOST:10001 anywhere else"


class Cluster(Executor):
    """A connection that the caller has made with `ray.init` is used as it is, and left open."""

    def __init__(self, address: str, modules: Sequence[str], threads: int, device: str) -> None:
        ray: Any = require("ray", "ray")
        self._ray = ray
        self._connected_here = not ray.is_initialized()
        if self._connected_here:
            _connect(ray, address, modules)
        reserved = _reservation(ray.nodes(), threads, device)
        # Without max_calls=0, Ray starts Python again after each task that has a GPU.
        self._remote = ray.remote(max_retries=ATTEMPTS - 1, max_calls=0, **reserved)(_perform)
        self._stored = functools.cache(lambda function: ray.put(packed(function)))
        self._unfinished: set[Any] = set()

    def submit(self, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        task = self._remote.remote(self._stored(function), args, kwargs)
        future: Future[Any] = Future()

        def settle(outcome: Future[Any]) -> None:
            self._unfinished.discard(task)
            error = outcome.exception()
            if error is None:
                future.set_result(outcome.result())
            else:
                future.set_exception(self._explained(error))

        self._unfinished.add(task)
        task.future().add_done_callback(settle)
        return future

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        if self._connected_here:
            self._ray.shutdown()  # which ends this driver's tasks
            return
        for task in self._unfinished.copy():
            self._ray.cancel(task, force=True)

    def _explained(self, error: BaseException) -> BaseException:
        errors = self._ray.exceptions
        if isinstance(error, errors.RayTaskError):
            return error.cause
        if isinstance(error, errors.WorkerCrashedError):
            return InputError(WORKER_DIED)
        return InputError(f"the Ray cluster failed: {_first_line(error)}")


def _perform(function: bytes, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    with contextlib.redirect_stdout(sys.stderr):
        return unpacked(function)(*args, **kwargs)


def _reservation(nodes: list[dict[str, Any]], threads: int, device: str) -> dict[str, int]:
    """A task that will use a GPU reserves it, so that no two share one."""
    offers = [node["Resources"] for node in nodes if node["Alive"]]
    has_gpu = any(offer.get("GPU") for offer in offers)
    gpus = int(device.startswith("cuda") or (device == "auto" and has_gpu))
    if not any(offer.get("CPU", 0) >= threads and offer.get("GPU", 0) >= gpus for offer in offers):
        needs = f"{threads} CPU" + " and a GPU" * gpus
        message = f"no node of the Ray cluster has {needs} for a task: waiting for one to join"
        warnings.warn(message, InputWarning, stacklevel=1)
    return {"num_cpus": threads, "num_gpus": gpus}


def _connect(ray: Any, address: str, modules: Sequence[str]) -> None:
    if address != "auto":
        _check_answers(address)
        if not address.startswith("ray://") and not _is_a_node():
            raise InputError(f"this machine is not a node of the Ray cluster at {brief(address)}: {_WAYS_IN}")
    files = _single_files(modules)
    runtime_env = {"py_modules": files} if files else None
    on_termination = signal.getsignal(signal.SIGTERM)
    try:
        ray.init(address=address, runtime_env=runtime_env, logging_level=logging.ERROR)
    except Exception as error:
        cause = _first_line(error)
        raise InputError(f"cannot join Ray at {brief(address)} ({cause}): {_WAYS_IN}") from error
    if signal.getsignal(signal.SIGTERM) != on_termination:  # Ray's own handler saves nothing
        signal.signal(signal.SIGTERM, on_termination)


def _check_answers(address: str) -> None:
    """Ray itself would try a wrong address for minutes, filling the terminal."""
    target = _host_and_port(address)
    if os.environ.get("RAY_USE_TLS", "0").lower() in ("1", "true"):
        return  # only Ray has the keys
    grpc: Any = require("grpc", "ray")
    with grpc.insecure_channel(target, options=[("grpc.enable_http_proxy", 0)]) as channel:
        try:
            channel.unary_unary("/grpc.health.v1.Health/Check")(b"", timeout=_SECONDS_TO_ANSWER)
        except grpc.RpcError as error:
            if error.code() in (grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.DEADLINE_EXCEEDED):
                raise InputError(f"there is no Ray cluster at {brief(address)}: {_WAYS_IN}") from error


def _host_and_port(address: str) -> str:
    with contextlib.suppress(ValueError, TypeError):
        place = urlsplit(address if "://" in address else f"//{address}")
        if place.hostname and place.port:
            return place.netloc
        if place.hostname and place.scheme == "ray":
            return f"{place.netloc}:{_CLIENT_PORT}"
    raise InputError(f"a Ray address is HOST:PORT, ray://HOST:PORT or auto, not {brief(address)}")


def _is_a_node() -> bool:
    return any(process.info["name"] in _NODE_PROCESS for process in psutil.process_iter(["name"]))


def _single_files(modules: Sequence[str]) -> list[str]:
    """Of those imported modules that are one file. A package may lie among gigabytes of runs, so it does not travel."""
    files = {name: getattr(sys.modules.get(name), "__file__", None) or "" for name in modules}
    return [file for name, file in files.items() if Path(file).name == f"{name}.py"]


def _first_line(error: BaseException) -> str:
    return str(error).strip().partition("\n")[0] or type(error).__name__
