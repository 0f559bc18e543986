"""A model behind an OpenAI-compatible endpoint."""

import contextlib
import functools
import os
import threading
import time
import warnings
from collections.abc import Mapping
from concurrent.futures import Future
from typing import Any

from agents.language.completions import FILTER, Fault, reply_in
from agents.language.limits import TIMEOUT, Limits, pause
from agents.language.models import LENGTH_FIELDS, URL, Model
from agents.language.transcript import Reply
from tabletop.errors import InputError, InputWarning, printable, require

SERVER_RETRIES = 5  # after a fault, with waits that double from half a second
QUOTA_SECONDS = 90.0  # for which a rate limit is waited out, since most quotas are by the minute
_LONGEST_WAIT = 120.0
_REJECTIONS = (400, 403, 413, 422)  # statuses that may be about one prompt, or about every request
_PASSING = (0, 408, 409)  # with 500 and above
_HARMLESS_PROMPT = "Reply with the word yes."
_SHORTEST_SECRET = 6  # a shorter key is a placeholder for a local server, and may be part of any word


class EndpointError(InputError):
    """The server gave no reply."""


class Endpoint:
    """It reads the key from the environment for each request, so no copy or file of it holds the key."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._length_field = "max_tokens"  # which all servers know, but for OpenAI's with a reasoning model
        _client(*self._address_and_key())

    def _address_and_key(self) -> tuple[str, str]:
        variable = self._model.api_key_env
        url = self._model.base_url or os.environ.get("OPENAI_BASE_URL", "").strip()
        key = os.environ.get(variable, "").strip()
        needs = f"llm:{printable(self._model.model)} needs"
        if not URL.fullmatch(url):
            raise InputError(f"{needs} its server's address in OPENAI_BASE_URL, such as http://127.0.0.1:8000/v1")
        if not key:
            named = variable if variable.isupper() else "the variable that api_key_env names"  # it may be the key
            raise InputError(f"{needs} a key in {named}: any word will do for a server that asks for none")
        if not (key.isascii() and key.isprintable()):
            raise InputError(f"{needs} a key in {variable}, and the one there has a character that no key has")
        return url, key

    def __call__(self, prompt: str, limits: Limits) -> Reply:
        url, key = self._address_and_key()
        try:
            reply = self._reply_or_rejection(prompt, limits)
        except Fault as fault:
            cause = fault.cause
        else:
            self._check_length(reply, limits)
            rejected = reply.rejected and _shown(key, reply.rejected)
            return reply._replace(text=_without(key, reply.text), rejected=rejected)
        # Raised out here, so that no traceback holds the client's error, in which a server may quote the key.
        host = URL.sub(r"\g<host>", url)
        raise EndpointError(f"the server at {printable(host)} {_shown(key, cause)}")

    def _reply_or_rejection(self, prompt: str, limits: Limits) -> Reply:
        """A prompt is to blame only if the server says so, or answers another and then rejects this one again."""
        is_other_answered = False
        while True:
            try:
                return self._with_retries(prompt, limits)
            except Fault as fault:
                if fault.status not in _REJECTIONS:
                    raise
                if is_other_answered or FILTER.search(fault.cause):
                    return Reply("", rejected=f"the server rejected the prompt: it {fault.cause}")
            self._with_retries(_HARMLESS_PROMPT, limits)
            is_other_answered = True

    def _with_retries(self, prompt: str, limits: Limits) -> Reply:
        failures = 0
        waited = 0.0  # for a quota
        backoff = 0.5
        while True:
            field = self._length_field
            try:
                return self._request(prompt, limits, field)
            except Fault as fault:
                if field == "max_tokens" and limits.max_tokens and _refuses_max_tokens(fault):
                    self._length_field = "max_completion_tokens"
                    continue
                if fault.status == 429:
                    if waited >= QUOTA_SECONDS:
                        raise Fault(f"still, after {waited:.0f} s, {fault.cause}") from None
                    wait = max(backoff, fault.wait or 0)
                    waited += wait
                elif fault.status in _PASSING or fault.status >= 500:
                    failures += 1
                    if failures > SERVER_RETRIES:
                        raise Fault(f"failed {failures} times, and at the last {fault.cause}") from None
                    wait = backoff if fault.wait is None else fault.wait
                else:
                    raise
            pause(wait)
            backoff = min(2 * backoff, 30)

    def _request(self, prompt: str, limits: Limits, length_field: str) -> Reply:
        """The client's own timeout starts again with every byte, so the request is waited for from another thread."""
        model = self._model
        messages = [{"role": "user", "content": prompt}]
        if model.system:
            messages.insert(0, {"role": "system", "content": model.system})
        fields = dict(model.request)
        if limits.max_tokens:
            lengths = [fields.pop(name) for name in LENGTH_FIELDS if name in fields]
            fields[length_field] = min([int(limits.max_tokens), *lengths])
        timeout = float(limits.timeout or TIMEOUT)
        client = _client(*self._address_and_key())
        body: Future[tuple[str, float | None]] = Future()

        def fetch() -> None:
            try:
                body.set_result(_post(client, timeout, model=model.model, messages=messages, extra_body=fields))
            except BaseException as error:
                body.set_exception(error)

        threading.Thread(target=fetch, daemon=True).start()
        try:
            text, wait = body.result(timeout)
        except TimeoutError:
            raise Fault(f"took over {timeout:g} s") from None
        try:
            return reply_in(text)
        except Fault as fault:
            fault.wait = wait
            raise

    def _check_length(self, reply: Reply, limits: Limits) -> None:
        if limits.max_tokens and (reply.completion_tokens or 0) > limits.max_tokens + 1:  # some count an end token
            cause = f"the server of llm:{printable(self._model.model)} sends more tokens than --max-tokens allows"
            warnings.warn(f"{cause}: set its own field for that under request, in --models", InputWarning, stacklevel=1)


def _post(client: Any, timeout: float, **request: Any) -> tuple[str, float | None]:
    """The body of an answer with status 200, and how long the server asks us to wait if it holds an error."""
    openai = require("openai", "llm")
    deadline = time.monotonic() + timeout
    chunks = []
    try:
        with client.chat.completions.with_streaming_response.create(timeout=timeout, **request) as response:
            for chunk in response.iter_bytes():
                chunks.append(chunk)
                if time.monotonic() > deadline:
                    raise TimeoutError
    except (openai.APITimeoutError, TimeoutError):
        raise TimeoutError from None
    except openai.APIStatusError as error:
        cause = f"answered with status {error.status_code}: {error.response.text}"
        raise Fault(cause, error.status_code, _asked_wait(error.response.headers)) from None
    except Exception as error:  # in mid-body, they are those of whichever HTTP library the client uses
        raise Fault(f"could not be reached: {error.__cause__ or error}") from None
    return b"".join(chunks).decode(errors="replace"), _asked_wait(response.headers)


def _asked_wait(headers: Mapping[str, str]) -> float | None:
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1.0)):
        with contextlib.suppress(KeyError, ValueError):
            seconds = float(headers[name]) * unit
            if seconds >= 0:
                return min(seconds, _LONGEST_WAIT)
    return None


def _refuses_max_tokens(fault: Fault) -> bool:
    cause = fault.cause.lower()
    is_unsupported = "max_tokens" in cause and ("unsupported" in cause or "not supported" in cause)
    return fault.status in _REJECTIONS and (is_unsupported or "max_completion_tokens" in cause)


@functools.lru_cache(32)
def _client(url: str, key: str) -> Any:
    openai = require("openai", "llm")
    try:
        return openai.OpenAI(base_url=url, api_key=key, max_retries=0)  # it would not retry an error in a status 200
    except Exception as error:  # of whichever HTTP library this release of the client uses
        raise InputError(f"base_url or OPENAI_BASE_URL cannot be used: {_without(key, str(error))}") from None


def _without(key: str, text: str) -> str:
    return text.replace(key, "[key]") if len(key) >= _SHORTEST_SECRET else text


def _shown(key: str, text: str) -> str:
    return printable(" ".join(_without(key, text).split())[:300])
