"""Noria as a `Game`."""

import os
from pathlib import Path
from typing import Any, ClassVar

from noria_env import bots, habits, rules
from noria_env.bots.appraisal import TASTE
from noria_env.display import text
from noria_env.display.prompt import NoriaConversation
from noria_env.display.scene import NoriaScene
from noria_env.storage import states
from noria_env.storage.components import PLAYER_COUNTS, load_components
from tabletop.kit import Document, Game, PathLike, Record, read_toml, whole_number


class Noria(Game):
    name = "noria"
    rules: ClassVar = rules
    bots: ClassVar = bots
    habits: ClassVar = habits
    scene_class = NoriaScene
    conversation_class = NoriaConversation
    file_options = ("components",)
    styles: ClassVar = {
        name.removeprefix("default"): {"taste": tuple(taste[field] for field in TASTE.names or ())}
        for name, taste in read_toml(Path(__file__).parent / "bots" / "styles.toml").items()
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
        return states.write_state(state, self.board)

    def read_state(self, document: Document, state: Record) -> None:
        states.read_state(document, state, self.board)

    def describe(self, state: Record, seat: int | None) -> str:
        return text.describe(self.write_state(state), int(state.to_move), self.board, seat)
