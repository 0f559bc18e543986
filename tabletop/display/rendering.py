"""The render modes of the environments, and pixels from SVG."""

import io
import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from tabletop.core.state import State
from tabletop.errors import echo, one_of, require

if TYPE_CHECKING:
    from PIL.Image import Image

FONTS = Path(__file__).with_name("fonts")
_MODES = ("ansi", "human", "rgb_array")
_NOT_IN_OUR_FONT = re.compile("[^\x20-\x7e\xa0-\u017f\u2013\u2014\u2018-\u201e\u2026\u20ac]")


def metadata() -> dict[str, Any]:
    return {"render_modes": list(_MODES), "render_fps": 2}


def checked_mode(mode: str | None) -> str | None:
    return None if mode is None else _MODES[one_of("render_mode", mode, _MODES)]


def render(state: State, mode: str | None) -> Any:
    if mode == "rgb_array":
        return np.array(pixels(state.to_svg()))
    if mode == "human":
        echo(str(state))
    return str(state) if mode == "ansi" else None


def pixels(svg: str, width: int | None = None) -> "Image":
    """The machine's own fonts are searched only for letters that the shipped one lacks."""
    png = require("resvg_py", "render").svg_to_bytes(
        svg_string=svg, width=width, font_dirs=[str(FONTS)], skip_system_fonts=not _NOT_IN_OUR_FONT.search(svg)
    )
    return require("PIL.Image", "render").open(io.BytesIO(bytes(png))).convert("RGB")
