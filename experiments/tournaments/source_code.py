"""The user's code behind a player, as texts to be hashed. Nothing here imports or runs any of it."""

import ast
import contextlib
import dis
import importlib.util
import inspect
import sys
import sysconfig
from collections.abc import Iterator
from importlib.machinery import PathFinder
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

_OURS = ("tabletop", "noria_env", "wavelength_env", "agents", "benchmarks", "experiments")
_LIBRARY_FOLDERS = {"site-packages", "dist-packages"}
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_DEEPEST = 3  # of objects within objects


def is_plain(value: object) -> bool:
    """Whether it is a number, a text or a tuple of such, which nothing can change in place."""
    if isinstance(value, tuple):
        return all(map(is_plain, value))
    return value is None or isinstance(value, int | float | str | bytes)


class SourceCode:
    """Follows a player to the code that it uses, as far as this project and installed libraries."""

    def __init__(self) -> None:
        self.texts: set[str] = set()
        self._seen: set[object] = set()

    def add_name(self, module: str, name: str | None = None, *, installed_too: bool = False) -> None:
        """A module's file, and the user's modules that it imports.

        Given a `name`, the functions and classes of that file that the name does not lead to are left out. So
        mending one of two players in a file leaves the other the same.
        """
        path = _file_of(module)
        if path is None or (_is_installed(path) and not installed_too) or not self._is_new((module, name)):
            return
        try:
            text = importlib.util.decode_source(path.read_bytes())
            statements = ast.parse(text).body
        except (OSError, SyntaxError, ValueError):  # compiled, or never imported
            self.texts.add(path.read_bytes().hex())
            return
        lines = text.split("\n")
        for unused in _unused(statements, name) if name else ():
            first = min(node.lineno for node in (unused, *unused.decorator_list)) - 1
            lines[first : unused.end_lineno] = [""] * len(lines[first : unused.end_lineno])
            statements.remove(unused)
        self.texts.add("\n".join(filter(None, lines)))
        package = module if path.stem == "__init__" else module.rpartition(".")[0]
        for imported, within in _imports(statements, package):
            self.add_name(imported, within)

    def add_object(self, value: object, depth: int = 0) -> None:
        """The class of an object, and the functions and objects that it holds."""
        if is_plain(value) or depth > _DEEPEST or not self._is_new(id(value)):
            return
        if isinstance(value, ModuleType):
            self.add_name(value.__name__)
        elif inspect.ismethod(value):
            self.add_object(value.__self__, depth)
        elif isinstance(value, type | FunctionType):
            self._add_definition(value)
        else:
            self.add_object(type(value))
            for held in list(getattr(value, "__dict__", {}).values()):
                self.add_object(held, depth + 1)

    def _add_definition(self, value: type | FunctionType) -> None:
        """A script's or a notebook's other lines say how to run the tournament, so only this definition counts."""
        module = value.__module__ or ""
        if module != "__main__" and module in sys.modules:
            self.add_name(module, value.__qualname__.partition(".")[0])
        elif isinstance(value, FunctionType):
            self._add_function(value)
        else:
            for base in value.__bases__:
                self.add_object(base)
            for name, member in vars(value).items():
                if not name.startswith(("__", "_abc", "_is_")) or inspect.isfunction(member):
                    self._add_named(name, getattr(member, "fget", None) or getattr(member, "__func__", member))

    def _add_function(self, function: FunctionType) -> None:
        """It goes by the compiled code, since a notebook's or a prompt's source may be gone."""
        self._add_named(function.__qualname__, function.__defaults__)
        instructions = list(_instructions(function.__code__))
        self.texts.add(repr([(one.opname, _argument(one.argval)) for one in instructions]))
        read = {one.argval for one in instructions if one.opname == "LOAD_GLOBAL"}
        written = {one.argval for one in instructions if one.opname == "STORE_GLOBAL"}
        for name in (read - written) & function.__globals__.keys():
            self._add_named(name, function.__globals__[name])

    def _add_named(self, name: str, value: object) -> None:
        if is_plain(value):
            self.texts.add(f"{name} = {value!r}")
        self.add_object(value)

    def _is_new(self, key: object) -> bool:
        is_new = key not in self._seen
        self._seen.add(key)
        return is_new


def _file_of(module: str) -> Path | None:
    """None for this project's modules and Python's own."""
    top, *within = module.split(".")
    if top in _OURS or top == "__main__" or not top:
        return None
    file = getattr(sys.modules.get(module), "__file__", None)
    if file is None and top not in sys.stdlib_module_names:  # a function may import it later
        with contextlib.suppress(ImportError, ValueError):
            spec = importlib.util.find_spec(top)
            for name in within:
                spec = spec and PathFinder.find_spec(name, list(spec.submodule_search_locations or ()))
            file = spec and spec.origin
    return Path(file) if file and Path(file).is_file() else None


def _is_installed(path: Path) -> bool:
    return path.is_relative_to(sysconfig.get_path("stdlib")) or not _LIBRARY_FOLDERS.isdisjoint(path.parts)


def _unused(statements: list[ast.stmt], name: str) -> list[Any]:
    """The definitions to which neither this name nor any other kind of statement leads."""
    unused = [one for one in statements if isinstance(one, _DEFINITIONS)]
    own = {one.name for one in unused}
    waiting = [one for one in statements if not isinstance(one, _DEFINITIONS)]
    # A decorator from the same file may keep what it decorates, as a registry does.
    names = {name} | {one.name for one in unused if own & _names(one.decorator_list)}
    while True:
        names |= _names(waiting)
        waiting = [one for one in unused if one.name in names]
        if not waiting:
            return unused
        unused = [one for one in unused if one.name not in names]


def _names(nodes: list[Any]) -> set[str]:
    return {node.id for tree in nodes for node in ast.walk(tree) if isinstance(node, ast.Name)}


def _imports(statements: list[ast.stmt], package: str) -> Iterator[tuple[str, str | None]]:
    """Each module, and the name that is taken from it, if only one is."""
    for node in (node for statement in statements for node in ast.walk(statement)):
        if isinstance(node, ast.Import):
            for alias in node.names:
                yield alias.name, None
        elif isinstance(node, ast.ImportFrom) and (package or not node.level):
            with contextlib.suppress(ImportError):  # it may reach above its package
                module = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
                for alias in node.names:
                    yield module, None if alias.name == "*" else alias.name
                    yield f"{module}.{alias.name}", None


def _instructions(code: CodeType) -> Iterator[dis.Instruction]:
    yield from dis.get_instructions(code)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _instructions(constant)


def _argument(value: object) -> object:
    """Without what differs from one process to the next: an address, or the order of a set."""
    if isinstance(value, frozenset):
        return sorted(map(repr, value))
    return None if isinstance(value, CodeType) else value
