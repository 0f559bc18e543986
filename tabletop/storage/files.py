"""Reading files as people save them, and writing files whole or not at all."""

import contextlib
import json
import os
import re
import secrets
import tomllib
import warnings
from pathlib import Path
from typing import Any

import chardet

from tabletop.errors import InputError, InputWarning, brief

PathLike = str | os.PathLike[str]
MEGABYTE = 1 << 20

_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be", "cp1252"]
_WORKBOOK_MARKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # zip holds xlsx, ods and Numbers, and OLE holds xls
_QUOTED_OR_NO_BREAK = re.compile(r"""("[^"\n]*"|'[^'\n]*')|\xa0""")


def read_bytes(path: PathLike, limit: int) -> bytes:
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"expected the path of a file, not {brief(path)}")
    try:
        with Path(path).expanduser().open("rb") as file:
            data = file.read(limit + 1)
    except (OSError, ValueError, RuntimeError) as error:
        raise InputError(f"{path}: cannot be read: {getattr(error, 'strerror', None) or error}") from error
    if len(data) > limit:
        raise InputError(f"{path}: larger than the limit of {limit / MEGABYTE:g} MB")
    return data


def read_text(path: PathLike, limit: int, *, save_as: str = "UTF-8") -> str:
    """Read a file in UTF-8, UTF-16, UTF-32 or Windows-1252. The last could be any code page, and gets a warning.

    Args:
        path: Of the file.
        limit: The most bytes that it may have.
        save_as: The format that messages advise, as the user's program calls it.

    Returns:
        Its text, with every line ending made a newline.

    Raises:
        InputError: It cannot be read, is too large, or is not text.
    """
    data = read_bytes(path, limit)
    if data.startswith(_WORKBOOK_MARKS):
        raise InputError(f"{path}: not a text file, but a workbook or an archive: save it as {save_as}")
    encoding = chardet.detect(data, include_encodings=_ENCODINGS, max_bytes=len(data) + 1)["encoding"]
    try:
        text = data.decode(encoding or "")
    except (LookupError, UnicodeError):
        raise InputError(f"{path}: not a text file in UTF-8, UTF-16 or Windows-1252: save it as {save_as}") from None
    if encoding == "Windows-1252" and not data.isascii():
        cause = f"not UTF-8, so it was read as Windows-1252, with {_odd_words(text)}"
        warnings.warn(f"{path}: {cause}: if that is wrong, save it as {save_as}", InputWarning, stacklevel=2)
    return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def _odd_words(text: str) -> str:
    """The first word that is not ASCII, and the one that is least so: a file may be right in part."""
    words = [word for word in re.findall(r"[\w\x80-\U0010ffff]+", text) if not word.isascii()]
    oddest = max(words, key=lambda word: sum(not letter.isascii() for letter in word))
    return " and ".join(map(brief, dict.fromkeys((words[0], oddest))))


def read_toml(path: PathLike, limit: int = MEGABYTE) -> dict[str, Any]:
    """Read a user's TOML file.

    Args:
        path: The file.
        limit: Its greatest size, in bytes.

    Returns:
        Its keys and values, unchecked.

    Raises:
        InputError: It cannot be read, or is not TOML.
    """
    # Text copied from a page has no-break spaces. Those within quotes may be part of a file's name, and stay.
    text = _QUOTED_OR_NO_BREAK.sub(lambda match: match[1] or " ", read_text(path, limit))
    for number, line in enumerate(text.split("\n"), 1):
        if line.partition("=")[0].count(".") > 500:  # tomllib takes quadratic time over the parts of one key
            raise InputError(f"{path}: line {number} is nested too deeply")
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: not valid TOML: {error}") from error


def read_json(path: PathLike, limit: int = 16 * MEGABYTE) -> dict[str, Any]:
    text = read_text(path, limit)
    try:
        data = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: damaged or cut short: not valid JSON: {error}") from error
    if not isinstance(data, dict):
        raise InputError(f"{path}: expected a JSON object, not {brief(data)}")
    return data


def write_atomically(path: PathLike, content: bytes | str) -> None:
    """Replace a file in one step, so that a crash or a full disk leaves the old one whole."""
    path = Path(path)
    partial = path.with_name(f".{path.name}.{secrets.token_hex(4)}.partial")
    try:
        with partial.open("xb") as file:
            file.write(content.encode() if isinstance(content, str) else content)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error
    finally:
        with contextlib.suppress(OSError):
            partial.unlink()


def write_json(path: PathLike, data: Any) -> None:
    write_atomically(path, json.dumps(data, indent=2) + "\n")
