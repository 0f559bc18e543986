"""The render modes of the environments."""

from typing import Any

from tabletop.errors import one_of
from tabletop.state import State

_MODES = ("ansi", "human")


def metadata() -> dict[str, Any]:
    return {"render_modes": list(_MODES), "render_fps": 2}


def checked_mode(mode: str | None) -> str | None:
    return None if mode is None else _MODES[one_of("render_mode", mode, _MODES)]


def render(state: State, mode: str | None) -> Any:
    if mode == "human":
        print(state)
    return str(state) if mode == "ansi" else None
