"""From a deck and some players to their results."""

import contextlib
import dataclasses
import hashlib
import json
import os
import threading
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

import agents
import wavelength_env
from agents.language import EndpointError, Limits, Transcript
from agents.language.limits import concurrently
from agents.language.models import with_models
from agents.language.player import LanguagePlayer, warn_of_shared_models
from agents.language.transcript import OCCASION, Occasion, Reply
from agents.players.spec import Spec, parse
from experiments.quizzes import folder as quiz_folder
from experiments.quizzes.results import Answer, QuizResults
from experiments.tournaments.identity import identify, identify_reader
from experiments.tournaments.progress import Progress
from experiments.versions import versions
from experiments.workers.signals import sigterm_as_interrupt
from tabletop.core.asking import PlayerError, blaming
from tabletop.core.players import Player
from tabletop.errors import InputError, brief, printable, suggestion
from tabletop.language.conversation import DefaultPlace, MissingClue, RandomMove
from tabletop.storage import folders
from tabletop.storage.files import PathLike
from tabletop.storage.sheets import write_sheet
from wavelength_env.items import Item, Tasks
from wavelength_env.reader import NO_PLACE, ModelReader
from wavelength_env.rules.words import DIAL_END

Given = PathLike | Player
_OPTIONS = ("deck", "reader")


@with_models
def quiz(
    players: Sequence[Given] | Mapping[str, Given],
    *,
    role: str = "guesser",
    options: Mapping[str, Any] | None = None,
    hold_out: float = 0.0,
    seed: int = 0,
    models: PathLike | None = None,
    out: PathLike | None = None,
    concurrency: int | None = None,
    retries: int | None = None,
    timeout: float | None = None,
    max_tokens: int | None = None,
) -> QuizResults:
    """Ask language players each item of a Wavelength deck, once.

    Args:
        players: A list of names such as `llm:MODEL` and players from `agents.from_text`, or a dictionary that names
            them.
        role: `"guesser"` or `"psychic"`.
        options: `deck`, and for the psychic the `reader` that places its clues.
        hold_out: If above 0, ask only the spectra that `wavelength_env.tasks` holds out with this share and seed.
        seed: Chooses those spectra, and the random dials that stand in for refused replies.
        models: A file with the server, key, system prompt and sampling of each `llm:NAME`.
        out: A folder to keep the replies and results in. The same call carries on from it, and may add players.
        concurrency: Requests at once. The default is 8, or the player's own.
        retries: How often a refused reply is asked for again. The default is 2, or the player's own.
        timeout: Seconds for one request to a model's server. The default is 120.
        max_tokens: In one reply. The default is the server's.

    Returns:
        The results, which print as a table, and have `players`, `differences`, `answers` and `to_json()`.

    Raises:
        InputError: An argument is wrong, `out` holds something else, or a player failed. Replies so far are kept.
    """
    limits = Limits(concurrency, retries, timeout, max_tokens)
    options = dict(options or {})
    for name in options.keys() - _OPTIONS:
        raise InputError(f"a quiz has no option {brief(name)}: {suggestion(name, _OPTIONS)}")
    tasks = wavelength_env.tasks(role, hold_out=hold_out, seed=seed, **options)
    if hold_out:
        tasks = tasks.held_out
    field, specs = _field(players)
    folder = None if out is None else Path(out).expanduser()
    if folder:
        quiz_folder.check_usable(folder)
    with folders.held(folder) if folder else contextlib.nullcontext(), sigterm_as_interrupt():
        if folder:
            plan = quiz_folder.Plan(
                role=role,
                hold_out=float(hold_out),
                seed=int(seed),
                questions=_hash_of(tasks),
                reader=identify_reader(options.get("reader"), limits),
                players={label: _identity(specs[label], player, limits) for label, player in field.items()},
                versions=versions(),
            )
            quiz_folder.carry_on(folder, plan)
        transcript = Transcript(folder / quiz_folder.REPLIES if folder else None)
        answers = _ask_all(field, tasks, Occasion(transcript, limits), seed)
        tallies = transcript.tally()
        results = QuizResults(role, tasks.items, answers, tallies, asked=transcript.added, reused=transcript.recalled)
        if folder:
            write_sheet(folder / "results.csv", results.players)
            write_sheet(folder / "answers.csv", results.answers)
    warn_of_shared_models(field, tallies)
    return results


def _field(players: Sequence[Given] | Mapping[str, Given]) -> tuple[dict[str, LanguagePlayer], dict[str, Spec | None]]:
    """By label, the players, and the names of those that were given by name."""
    if isinstance(players, str | Player):
        players = [players]
    if not isinstance(players, Sequence | Mapping) or not players:
        raise InputError(f"players must be a list, or a dictionary from names to players, not {brief(players)}")
    named = players.items() if isinstance(players, Mapping) else [(None, source) for source in players]
    field: dict[str, LanguagePlayer] = {}
    specs: dict[str, Spec | None] = {}
    for name, source in named:
        player = source
        spec = None
        if isinstance(source, str | os.PathLike):
            player = agents.load(source, wavelength_env.game())
            spec = parse(source)
            name = name or os.fspath(source)
        stem = printable(str(name or type(source).__name__))
        if not isinstance(player, LanguagePlayer):
            raise InputError(
                f"{brief(stem)} reads no words: a quiz is for llm:MODEL, or a player from agents.from_text"
            )
        labels = [stem, *(f"{stem} #{number}" for number in range(2, len(field) + 2))]
        label = next(label for label in labels if label not in field)
        field[label] = player
        specs[label] = spec
    return field, specs


def _identity(spec: Spec | None, player: LanguagePlayer, limits: Limits) -> dict[str, str]:
    retries = player.retries if limits.retries is None else limits.retries
    return identify(spec, player, limits) | {"retries": str(retries)}


def _hash_of(tasks: Tasks) -> str:
    questions = [[tasks.prompt(item), item.target] for item in tasks.items]
    return hashlib.sha256(json.dumps(questions).encode()).hexdigest()[:16]


def _ask_all(
    field: Mapping[str, LanguagePlayer], tasks: Tasks, occasion: Occasion, seed: int
) -> dict[str, list[Answer]]:
    size = len(tasks.items)
    random_dials = np.random.default_rng(seed).integers(DIAL_END + 1, size=size).tolist()
    answers: dict[tuple[str, int], Answer] = {}

    def asking(label: str, progress: Progress) -> Callable[[int], None]:
        def ask(row: int) -> None:
            now = dataclasses.replace(occasion, player=label, game=row, game_id=row, move=1)
            with blaming(f"at item {row + 1}, the player {brief(label)}"):
                answers[label, row] = _answer(field[label], tasks, tasks.items[row], now, random_dials[row])
            progress.show(len(answers))

        return ask

    with Progress(0, size * len(field), "items") as progress:
        for label, player in field.items():
            limit = occasion.limits.concurrency or player.concurrency
            concurrently(asking(label, progress), size, limit, threading.Event())
    return {label: [answers[label, row] for row in range(size)] for label in field}


def _answer(player: LanguagePlayer, tasks: Tasks, item: Item, occasion: Occasion, random_dial: int) -> Answer:
    fallback = RandomMove.fallback if tasks.role == "guesser" else MissingClue.fallback
    OCCASION.set(occasion)
    try:
        said = player.answer(tasks.prompt(item), lambda reply: tasks.understand(item, reply), fallback)
    except EndpointError as error:
        raise PlayerError("a player", f"got no reply: {error}") from error
    if said is None:
        return Answer("", float(random_dial), fallback)
    try:
        place = _place(tasks, item, said, occasion.for_reader())
    except Exception as error:
        raise PlayerError("a player", f"gave a clue on which the reader failed: {str(error)[:500]}") from error
    return Answer(said, float(place), DefaultPlace.fallback if place is NO_PLACE else "")


def _place(tasks: Tasks, item: Item, said: str, occasion: Occasion) -> float:
    """A model logs its own replies. A function may cost as much, or answer otherwise next time, so it is logged too."""
    OCCASION.set(occasion)
    if tasks.reader is None or isinstance(tasks.reader, ModelReader):
        return tasks.place(item, said)
    recalled = occasion.recall(said)
    if recalled:
        return float(recalled.text)
    place = tasks.place(item, said)
    occasion.log(said, Reply(str(place)))
    return place
