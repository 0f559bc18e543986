"""Asking a player for moves, and blaming it for a bad one. Nothing else calls `Player.act`."""

import contextlib
from collections.abc import Iterator

import numpy as np

from tabletop.core.players import Player
from tabletop.core.state import State, View
from tabletop.errors import InputError, brief


class PlayerError(InputError):
    """A player raised an error, or gave no legal action. `row` is in its view, and None where that is not known."""

    def __init__(self, who: str, deed: str, row: int | None = None) -> None:
        super().__init__(who, deed, row)
        self.who, self.deed, self.row = who, deed, row

    def __str__(self) -> str:
        return f"{self.who} {self.deed}"


def ask(player: Player, view: View, who: str = "a player", *, strict: bool = False) -> np.ndarray:
    """A checked action for each row. It may be illegal only where the game forgives that, and never if `strict`."""
    engine = view.game.engine
    actions = np.asarray(answer := player.act(view))
    if actions.dtype.kind in "UO" and actions.shape == (len(view),):
        with contextlib.suppress(InputError):
            actions = np.array([engine.action(action) for action in actions.tolist()], np.int64)
    if actions.shape != (len(view),) or actions.dtype.kind not in "iu":
        deed = f"must give one whole number for each of its view's {len(view)} rows, but gave {brief(answer)}"
        raise PlayerError(who, deed, 0)
    allowed, masks = (actions >= 0) & (actions < engine.num_actions), view.states[:, engine.legal_bytes]
    if strict or not engine.forgives:
        allowed &= masks[np.arange(len(view)), actions * allowed] != 0
    if not allowed.all():
        row = int(allowed.argmin())
        cause = engine.refusal(int(actions[row]), np.flatnonzero(masks[row]))
        raise PlayerError(who, f"played an illegal action: {cause}", row)
    return actions


def choose(
    player: Player, state: State, rng: np.random.Generator, who: str = "a player", *, strict: bool = False
) -> int:
    """Like `ask`, in one game."""
    return int(ask(player, state.view(int(rng.integers(1 << 63))), who, strict=strict)[0])


@contextlib.contextmanager
def blaming(who: str) -> Iterator[None]:
    """Turn a player's own error into a `PlayerError`. Commands do; an environment lets it through to its caller."""
    try:
        yield
    except PlayerError as error:
        error.who = who
        raise
    except (Exception, SystemExit) as error:
        raise PlayerError(who, f"raised {type(error).__name__}: {str(error)[:500]}".removesuffix(": ")) from error
