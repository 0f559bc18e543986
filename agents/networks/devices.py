"""Where torch works, in what precision, and with which random numbers."""

import contextlib
from collections.abc import Iterator

import torch

from tabletop.errors import InputError, brief


def find_device(name: str) -> torch.device:
    """`auto` is a GPU where there is one: Nvidia's, or else Apple's."""
    if name == "auto":
        name = _best_device()
    try:
        device = torch.device(name)
        torch.zeros(1, device=device).cpu()
    except (RuntimeError, AssertionError, ImportError) as error:
        raise InputError(f"the device {brief(name)} is not available: {str(error).splitlines()[0][:200]}") from error
    return device


def _best_device() -> str:
    if torch.cuda.is_available():
        return "cuda"
    if torch.backends.mps.is_available():
        return "mps"
    return "cpu"


def find_dtype(precision: str, device: torch.device) -> torch.dtype:
    """`auto` is bfloat16 on a CPU that multiplies it natively, which is several times as fast."""
    if precision != "auto":
        return getattr(torch, precision)
    is_native = device.type == "cpu" and getattr(torch.cpu, "_is_avx512_bf16_supported", bool)()
    return torch.bfloat16 if is_native else torch.float32


@contextlib.contextmanager
def seeded(seed: int, device: torch.device | None = None) -> Iterator[None]:
    """Fix torch's random numbers, which a module draws for its weights or for dropout, and then put them back."""
    with contextlib.ExitStack() as stack:
        stack.callback(torch.set_rng_state, torch.get_rng_state())
        torch.default_generator.manual_seed(seed)
        if device and device.type != "cpu":
            stack.enter_context(_seeded_gpu(seed, device))
        yield


@contextlib.contextmanager
def _seeded_gpu(seed: int, device: torch.device) -> Iterator[None]:
    backend = torch.get_device_module(device.type)
    before = backend.get_rng_state(device)
    with backend.device(device) if hasattr(backend, "device") else contextlib.nullcontext():  # Apple's has only one
        backend.manual_seed(seed)
    try:
        yield
    finally:
        backend.set_rng_state(before, device)
