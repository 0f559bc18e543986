"""Telling a model's reply from a server's fault, in what a server sends back."""

import json
import re
from typing import Any

from agents.language.transcript import Reply

FILTER = re.compile(r"content[_ ](?:filter|policy|management)\b|policy_violation|moderation|flagged", re.IGNORECASE)

_CUT = ("length", "max_tokens", "model_length")
_BROKEN = ("error", "abort", "insufficient_system_resource")
_BAD_GATEWAY = 502


class Fault(Exception):
    """A request that brought no reply. `status` is 0 where no answer came, and `wait` is what the server asks for."""

    def __init__(self, cause: str, status: int = 0, wait: float | None = None) -> None:
        super().__init__(cause)
        self.cause = cause
        self.status = status
        self.wait = wait


def reply_in(body: str) -> Reply:
    """The reply in an answer with status 200. A gateway may have put an error there instead, which raises `Fault`."""
    try:
        completion = json.loads(body)
        _raise_any_error(completion, body)
        choice = completion["choices"][0]
        _raise_any_error(choice, body)
        ending = choice.get("finish_reason")
        if ending in _BROKEN:
            raise Fault(f"broke off its reply: {body}", _BAD_GATEWAY)
        is_filtered = ending == "content_filter"
        text = "" if is_filtered else _text(choice["message"].get("content"))
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise Fault(f"answered with something other than a chat completion: {body}", _BAD_GATEWAY) from None
    model = completion.get("model")
    return Reply(
        text=text.encode(errors="replace").decode(),  # a lone surrogate could not be read back
        prompt_tokens=_count(completion, "prompt_tokens"),
        completion_tokens=_count(completion, "completion_tokens"),
        cut=ending in _CUT,
        model=model if isinstance(model, str) and model else None,
        rejected="the server's filter withheld the reply" if is_filtered else None,
    )


def _raise_any_error(part: dict[str, Any], body: str) -> None:
    error = part.get("error")
    if not error:
        return
    code = str(error.get("code")) if isinstance(error, dict) else ""
    status = _BAD_GATEWAY
    if code in ("400", "403", "413", "422", "429"):
        status = int(code)
    elif re.search("(?i)rate.?limit|quota", str(error)):
        status = 429
    elif FILTER.search(code):
        status = 400
    raise Fault(f"answered with an error: {body}", status)


def _text(content: Any) -> str:
    """Content may be a list of parts, of which some are the model's thinking."""
    if content is None or isinstance(content, str):
        return content or ""
    parts = [{"text": part} if isinstance(part, str) else part for part in content[:]]
    return "".join(part["text"] for part in parts if part.get("type", "text") in ("text", "output_text"))


def _count(completion: dict[str, Any], name: str) -> int | None:
    usage = completion.get("usage")
    count = usage.get(name) if isinstance(usage, dict) else None
    return count if type(count) is int and count >= 0 else None
