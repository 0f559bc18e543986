"""The public surface as plain data: names, parameters and flags.

`python -m tests.surface FILE` writes it. Each release has its file in `tests/releases/`. Before you commit one, delete
the lines of the names that neither the manual nor its reference shows, since those are free to change.
"""

import argparse
import importlib
import inspect
import json
import sys

MODULES = ("tabletop", "tabletop.kit", "noria_env", "wavelength_env", "agents", "experiments")
COMMANDS = ("train", "tournament", "quiz", "bench", "report", "check", "compile", "play", "replay", "serve")
_OURS = ("tabletop", "noria_env", "wavelength_env", "agents", "experiments")


def parameters(thing):
    """Each as its name, its kind and the text of its default, which is None if it is required."""
    if not callable(thing) or getattr(thing, "__module__", "").partition(".")[0] not in _OURS:
        return None
    try:
        listed = inspect.signature(thing).parameters.values()
    except ValueError:
        return None
    return [[one.name, one.kind.name, None if one.default is one.empty else repr(one.default)] for one in listed]


def _members(thing):
    """What our own classes and constructors give an object. What it inherits from a library is the library's."""
    classes = [kind for kind in type(thing).__mro__ if kind.__module__.partition(".")[0] in _OURS]
    names = {*getattr(thing, "__dict__", ()), *(name for kind in classes for name in vars(kind))}
    return sorted(name for name in names if not name.startswith("_") or name in ("__len__", "_repr_svg_"))


def returned_objects():
    """One of each kind of object that the public functions hand out."""
    import agents
    import experiments
    import noria_env
    import tabletop.kit
    import wavelength_env

    game = noria_env.game(num_players=2)
    batch = noria_env.batch(1, seed=0, num_players=2)
    documents = []

    class Reader(type(game)):
        def read_state(self, document, state):
            documents.append(document)
            super().read_state(document, state)

    Reader().from_dict(noria_env.game().new(0).to_dict())
    environments = {
        "env": noria_env.env(),
        "parallel_env": noria_env.parallel_env(),
        "gym_env": noria_env.gym_env("random"),
        "vec_env": noria_env.vec_env(1, "random"),
        "text_env": wavelength_env.text_env(),
    }
    for environment in environments.values():
        environment.reset()
    return environments | {
        "noria": game,
        "wavelength": wavelength_env.game(),
        "state": game.new(0),
        "batch": batch,
        "step": batch.reset(),
        "view": batch.view(),
        "constructors": tabletop.Constructors(type(game)),
        "document": documents[0],
        "layout": tabletop.kit.bounded(),
        "breach": wavelength_env.check_clue("Hot", "Hot", "Cold")[0],
        "standings": experiments.tournament(game, ["random", "random"], games=2),
        **{name: agents.load(name, game) for name in ("random", "heuristic", "mcts", "champion")},
    }


def names():
    found = {}
    for module in map(importlib.import_module, MODULES):
        found |= {f"{module.__name__}.{name}": parameters(getattr(module, name)) for name in module.__all__}
    for label, thing in returned_objects().items():
        found |= {f"<{label}>.{name}": parameters(getattr(thing, name)) for name in _members(thing)}
        if label in ("noria", "wavelength"):
            found[f"<{label}> options"] = parameters(type(thing))
    return found


def flags():
    """For each flag, and each positional argument by its place: how many values it takes, and if it is required."""
    found = {}
    for command in COMMANDS:
        parser = argparse.ArgumentParser(add_help=False)
        importlib.import_module(f"experiments.commands.{command}").add_arguments(parser)
        places = iter(range(99))
        for action in parser._actions:
            is_required = action.required and action.nargs != "*"  # which differs between releases of Python
            for spelling in action.option_strings or [f"argument {next(places)}"]:
                found[f"{command} {spelling}"] = [action.nargs, is_required]
    return found


if __name__ == "__main__":
    surface = {"names": names(), "flags": flags()}
    lines = (
        f'"{part}": {{\n' + ",\n".join(f"  {json.dumps(key)}: {json.dumps(value)}" for key, value in items.items())
        for part, items in surface.items()
    )
    with open(sys.argv[1], "x", encoding="utf-8") as file:  # noqa: PTH123
        file.write("{\n" + "\n},\n".join(lines) + "\n}\n}\n")
