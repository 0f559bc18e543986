"""A game in progress as people follow it: in words and in pictures."""

from tabletop.errors import InputError
from tabletop.state import State


class Scene:
    """This one serves any game. A game's `_scene` may give a subclass with pictures and wording of its own."""

    def __init__(self, state: State) -> None:
        self.state = state

    def play(self, action: str, words: str = "") -> None:
        """Play an action by name, with what a person typed for it. A refused move changes nothing."""
        game = self.state.game
        number, legal = game.action_id(action), self.state.legal_actions()
        if number not in legal:  # also where the state would play a random action
            raise InputError(game._illegal(number, legal))
        self._play(action, words)

    def _play(self, action: str, words: str) -> None:
        if words:
            raise InputError(f"a move of {self.state.game.name} takes no words")
        self.state.apply(action)
