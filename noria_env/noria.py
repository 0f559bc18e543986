"""Noria as a `Game`."""

import os
from pathlib import Path
from typing import Any, ClassVar

from noria_env import rules, storage, text
from noria_env.components import PLAYER_COUNTS, load_components
from noria_env.rules.appraisal import TASTE
from tabletop.compiled.records import Record
from tabletop.documents import Document
from tabletop.errors import whole_number
from tabletop.files import PathLike, read_toml
from tabletop.game import Game
from tabletop.scene import Scene
from tabletop.state import State


class Noria(Game):
    name = "noria"
    rules: ClassVar = rules
    styles: ClassVar = {
        name.removeprefix("default"): {"taste": tuple(taste[field] for field in TASTE.names or ())}
        for name, taste in read_toml(Path(__file__).with_name("styles.toml")).items()
    }

    def __init__(
        self,
        *,
        num_players: int = 4,
        reward: str = "win",
        illegal: str = "raise",
        components: PathLike | None = None,
    ) -> None:
        num_players = whole_number("num_players", num_players, min(PLAYER_COUNTS), max(PLAYER_COUNTS))
        path = os.fspath(components) if isinstance(components, os.PathLike) else components
        super().__init__(num_players=num_players, reward=reward, illegal=illegal, components=path)
        self.fingerprint = load_components(path, num_players, self.board)

    def write_state(self, state: Record) -> dict[str, Any]:
        return storage.write_state(state, self.board)

    def read_state(self, document: Document, state: Record) -> None:
        storage.read_state(document, state, self.board)

    def describe(self, state: Record, seat: int | None) -> str:
        return text.describe(self.write_state(state), int(state.to_move), self.board, seat)

    def _scene(self, state: State) -> Scene:
        from noria_env.scene import NoriaScene  # training never draws

        return NoriaScene(state)
