"""A model behind an OpenAI-compatible endpoint."""

import functools
import os
import re
from dataclasses import dataclass
from typing import Annotated, Any

import msgspec

from agents.language.limits import TIMEOUT, Limits
from agents.language.transcript import Reply
from tabletop.errors import InputError, printable, require

SERVER_RETRIES = 5  # by the client, which waits as the server asks, or else from 0.5 s up to 8 s
_URL = re.compile(r"https?://(?:[^/@\s]*@)?([^/@?#\s]+)\S*", re.IGNORECASE)
_SHORTEST_SECRET = 6  # a shorter key is a placeholder for a local server, and may be part of any word


class EndpointError(InputError):
    """The server gave no reply."""


class _Message(msgspec.Struct):
    content: str | None = None


class _Choice(msgspec.Struct):
    message: _Message
    finish_reason: str | None = None


class _Usage(msgspec.Struct):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class _Completion(msgspec.Struct):
    choices: Annotated[list[_Choice], msgspec.Meta(min_length=1)]
    usage: _Usage | None = None


@dataclass(frozen=True)
class Endpoint:
    """It holds neither address nor key, so no copy or file of it does."""

    model: str

    def __post_init__(self) -> None:
        _client(*self._settings())

    def _settings(self) -> tuple[str, str]:
        url, key = (os.environ.get(name, "").strip() for name in ("OPENAI_BASE_URL", "OPENAI_API_KEY"))
        needs = f"llm:{printable(self.model)} needs"
        if not _URL.fullmatch(url):
            raise InputError(f"{needs} its server's address in OPENAI_BASE_URL, such as http://127.0.0.1:8000/v1")
        if not key:
            raise InputError(f"{needs} a key in OPENAI_API_KEY: any word will do for a server that asks for none")
        if not (key.isascii() and key.isprintable()):
            raise InputError(f"{needs} a key in OPENAI_API_KEY, and the one there has a character that no key has")
        return url, key

    def __call__(self, prompt: str, limits: Limits) -> Reply:
        openai, (url, key) = require("openai", "llm"), self._settings()
        create = _client(url, key).chat.completions.with_raw_response.create
        messages, timeout = [{"role": "user", "content": prompt}], limits.timeout or TIMEOUT
        length = {"max_completion_tokens": int(limits.max_tokens)} if limits.max_tokens else {}
        try:
            body = create(model=self.model, messages=messages, timeout=timeout, **length).text
            completion = msgspec.json.decode(body, type=_Completion)
        except openai.APITimeoutError:
            fault = f"took over {timeout:g} s at each of {SERVER_RETRIES + 1} tries"
        except openai.APIConnectionError as error:
            fault = f"could not be reached in {SERVER_RETRIES + 1} tries: {error.__cause__ or error}"
        except openai.APIStatusError as error:
            fault = f"answered with status {error.status_code}: {error.response.text}"
        except msgspec.DecodeError:
            fault = f"answered with something other than a chat completion: {body}"
        else:
            choice, usage = completion.choices[0], completion.usage or _Usage()
            text = _without(key, choice.message.content or "")
            return Reply(text, usage.prompt_tokens, usage.completion_tokens, choice.finish_reason == "length")
        # Raised out here, so that no traceback holds the client's error, in which a server may quote the key.
        host, fault = _URL.sub(r"\1", url), " ".join(_without(key, fault).split())
        raise EndpointError(printable(f"the server at {host} {fault[:300]}"))


@functools.lru_cache(4)
def _client(url: str, key: str) -> Any:
    openai = require("openai", "llm")
    try:
        return openai.OpenAI(base_url=url, api_key=key, max_retries=SERVER_RETRIES)
    except Exception as error:  # of whichever HTTP library this release of the client uses
        raise InputError(f"OPENAI_BASE_URL cannot be used: {_without(key, str(error))}") from None


def _without(key: str, text: str) -> str:
    return text.replace(key, "[key]") if len(key) >= _SHORTEST_SECRET else text
