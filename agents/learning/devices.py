"""Where torch works, and in what precision."""

import torch

from tabletop.errors import InputError, brief


def find_device(name: str) -> torch.device:
    """`auto` is a GPU where there is one: Nvidia's, or else Apple's."""
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else "cpu"
    try:
        device = torch.device(name)
        torch.zeros(1, device=device).cpu()
    except (RuntimeError, AssertionError, ImportError) as error:
        raise InputError(f"the device {brief(name)} is not available: {str(error).splitlines()[0][:200]}") from error
    return device


def find_dtype(precision: str, device: torch.device) -> torch.dtype:
    """`auto` is bfloat16 on a CPU that multiplies it natively, which is several times as fast."""
    if precision != "auto":
        return getattr(torch, precision)
    is_native = device.type == "cpu" and getattr(torch.cpu, "_is_avx512_bf16_supported", bool)()
    return torch.bfloat16 if is_native else torch.float32
