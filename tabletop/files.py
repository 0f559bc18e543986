"""Reading files as people save them, and writing files whole or not at all."""

import codecs
import contextlib
import json
import os
import secrets
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from tabletop.errors import InputError, brief

PathLike = str | os.PathLike[str]
MEGABYTE = 1 << 20

_MARKS = (  # UTF-32 first: its little-endian mark starts with that of UTF-16
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)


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


def _encodings(data: bytes) -> tuple[str, ...]:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return (encoding,)
    if 4 * data[:400].count(0) > len(data[:400]):  # UTF-16 with no mark: Latin text is half zero bytes
        return ("utf-16-le" if data[1:400:2].count(0) > data[:400:2].count(0) else "utf-16-be",)
    return ("utf-8", "cp1252")


def read_text(path: PathLike, limit: int) -> str:
    """The text of a UTF-8, UTF-16, UTF-32 or Windows-1252 file, with every line ending made a newline."""
    data = read_bytes(path, limit)
    for encoding in _encodings(data):
        with contextlib.suppress(UnicodeDecodeError):
            text = data.decode(encoding).lstrip("\ufeff")
            if "\0" not in text:
                return text.replace("\r\n", "\n").replace("\r", "\n")
    raise InputError(f"{path}: not a text file: save it as UTF-8")


def read_toml(path: PathLike, limit: int = MEGABYTE) -> dict[str, Any]:
    text = read_text(path, limit)
    for number, line in enumerate(text.split("\n"), 1):
        if line.partition("=")[0].count(".") > 500:  # tomllib takes quadratic time over the parts of one key
            raise InputError(f"{path}: line {number} is nested too deeply")
    with contextlib.suppress(ValueError, RecursionError):
        return tomllib.loads(text)
    try:
        return tomllib.loads(text.replace("\u00a0", " "))  # text copied from a page may have no-break spaces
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


def check_version(where: object, data: Mapping[str, Any], newest: int) -> int:
    """The `format_version` of stored data, where none means 1. One that this release does not know is refused."""
    version = data.get("format_version", 1)
    if type(version) is not int or not 1 <= version <= newest:
        raise InputError(f"{where}: format version {brief(version)} is unknown: this release reads up to {newest}")
    return version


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
