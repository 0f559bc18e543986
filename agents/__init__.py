"""Players that learn or search, and `load`, which makes any player from its name. Playing needs no torch."""

from typing import Any

from agents.language import from_text
from agents.learning.advantages import seat_advantages
from agents.learning.contract import Algorithm, PlayerName, Setup
from agents.networks.checkpoints import save_checkpoint
from agents.networks.dense import Network
from agents.players.build import load
from agents.players.sb3 import from_sb3
from tabletop.errors import require

# Not those below, or `import *` would load torch.
__all__ = [
    "Algorithm",
    "Network",
    "PlayerName",
    "Setup",
    "from_sb3",
    "from_text",
    "load",
    "save_checkpoint",
    "seat_advantages",
]


def __getattr__(name: str) -> Any:
    """The loss and its minibatch are imported when first used, since they need torch."""
    if name not in ("Minibatch", "ppo_loss"):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    require("torch", "train")
    from agents.learning.ppo import losses

    return getattr(losses, name)
