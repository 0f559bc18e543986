"""Language models as players: `llm:MODEL`, and `from_text` for any function from a prompt to a reply."""

from agents.language.endpoint import EndpointError
from agents.language.limits import Limits
from agents.language.matches import check_field, play_in_words
from agents.language.player import from_text, model_player
from agents.language.transcript import Tally, Transcript

__all__ = [
    "EndpointError",
    "Limits",
    "Tally",
    "Transcript",
    "check_field",
    "from_text",
    "model_player",
    "play_in_words",
]
