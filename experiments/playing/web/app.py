"""The routes. Quick work is done in a pool of threads. Whatever may be slow is a `Wait`, which needs none of them."""

import json
import secrets
import threading
from collections import OrderedDict
from collections.abc import Callable
from pathlib import Path
from typing import Any, Generic, TypeVar

import anyio
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route

from experiments.playing.sitting import WaivableError
from experiments.playing.web import requests
from experiments.playing.web.guard import Guard
from experiments.playing.web.lobby import Lobby
from experiments.playing.web.reviews import Review
from experiments.playing.web.tables import MAX_MOVES, StaleError, Table, new_table
from experiments.playing.web.waits import Awaited, Wait
from tabletop.display.rendering import FONTS
from tabletop.display.replays import record_from
from tabletop.errors import InputError
from tabletop.storage import schema
from tabletop.storage.files import MEGABYTE

MAX_BODY = MEGABYTE
MAX_KEPT = 32  # of tables, and of records
PATIENCE = 1.0  # seconds for which a request attends a wait. The page then shows the time, and asks again.
_GLANCE = 0.004  # seconds between looks at a wait
_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
    ".ttf": "font/ttf",
}

Kept = TypeVar("Kept")
Handler = Callable[..., Any]


class Shelf(Generic[Kept]):
    """Things under keys that cannot be guessed. When it is full, the one unused for longest goes."""

    def __init__(self, noun: str) -> None:
        self._noun = noun
        self._lock = threading.Lock()
        self._kept: OrderedDict[str, Kept] = OrderedDict()

    def add(self, thing: Kept) -> dict[str, str]:
        key = secrets.token_urlsafe(12)
        with self._lock:
            self._kept[key] = thing
            if len(self._kept) > MAX_KEPT:
                self._kept.popitem(last=False)
        return {"key": key}

    def __getitem__(self, key: str) -> Kept:
        with self._lock:
            if key not in self._kept:
                raise HTTPException(404, f"that {self._noun} is gone: the server was restarted, or needed the room")
            self._kept.move_to_end(key)
            return self._kept[key]


def make_app(lobby: Lobby, host: str = "127.0.0.1", is_compiling: Callable[[], bool] = lambda: False) -> Starlette:
    tables = Shelf[Table]("game")
    reviews = Shelf[Review]("record")

    def changing(change: Callable[[Table, Any], None]) -> Handler:
        def handler(body: Any, key: str) -> Awaited:
            table = tables[key]
            change(table, body)
            return Awaited(table.wait, lambda: table.view(body.screen))

        return handler

    def upload(body: Any) -> dict[str, str]:
        return reviews.add(Review(lobby, record_from(body, "the record", lobby.recorded_game, MAX_MOVES)))

    routes = [
        _api("status", None, lambda _: {"compiling": is_compiling()}),
        _api("modes", None, lambda _: lobby.modes()),
        _api("seating", requests.Seating, lambda body: lobby.seating(lobby.game(body.mode, body.seats))),
        _api("tables", requests.NewTable, lambda body: tables.add(new_table(lobby, body))),
        _api("tables/{key}", None, lambda _, key: tables[key].view()),
        _api("tables/{key}/move", requests.Play, changing(Table.move)),
        _api("tables/{key}/undo", requests.Change, changing(Table.undo)),
        _api("tables/{key}/take-screen", requests.Change, lambda body, key: tables[key].take_screen(body)),
        _api("tables/{key}/advance", requests.Advance, changing(Table.advance)),
        _api("tables/{key}/wait", requests.Page, changing(lambda table, body: None)),
        _api("tables/{key}/cancel", requests.Page, changing(Table.cancel)),
        _api("tables/{key}/stand-in", requests.Change, changing(Table.stand_in)),
        _api("tables/{key}/record", None, lambda _, key: tables[key].record().to_dict()),
        _api("tables/{key}/save", None, lambda _, key: tables[key].save().to_dict()),
        _api("tables/{key}/review", Any, lambda _, key: reviews.add(Review(lobby, tables[key].record()))),
        _api("records", Any, upload),
        _api("records/{key}/position", requests.Position, lambda body, key: reviews[key].position(body)),
        _api("records/{key}/analysis", requests.Analysis, lambda body, key: reviews[key].analysis(body)),
        _api("records/{key}/cancel", requests.Analysis, lambda body, key: reviews[key].cancel(body)),
        _api("records/{key}/record", None, lambda _, key: reviews[key].record.to_dict()),
        _api("records/{key}/chances", None, lambda _, key: reviews[key].chances()),
        _api("records/{key}/seating", None, lambda _, key: reviews[key].seating()),
        _api("records/{key}/play-on", requests.PlayOn, lambda body, key: tables.add(reviews[key].play_on(body))),
        *map(_file, (*Path(__file__).with_name("static").iterdir(), *FONTS.glob("*.ttf"))),
    ]
    handlers: dict[Any, Any] = dict.fromkeys((InputError, HTTPException), _refusal)
    return Starlette(routes=routes, middleware=[Middleware(Guard, host)], exception_handlers=handlers)


def _file(path: Path) -> Route:
    """Read once, at the start: no request leads to the disk."""
    content = path.read_bytes()

    async def endpoint(request: Request) -> Response:
        return Response(content, media_type=_TYPES.get(path.suffix))

    return Route("/" + path.name.removesuffix("index.html"), endpoint)


def _api(path: str, kind: Any, handler: Handler) -> Route:
    """A route that is posted a `kind` of request or, with None, one to get."""

    async def endpoint(request: Request) -> Response:
        body = kind and schema.check(await _body(request), kind, "the request")
        answer = await anyio.to_thread.run_sync(lambda: handler(body, **request.path_params))
        if isinstance(answer, Awaited):
            await _attend(answer.wait)
            answer = await anyio.to_thread.run_sync(answer.reply)
        return _json(answer)

    return Route(f"/api/{path}", endpoint, methods=["POST" if kind else "GET"])


async def _attend(wait: Wait | None) -> None:
    with anyio.move_on_after(PATIENCE):
        while wait and not wait.is_over:
            await anyio.sleep(_GLANCE)


async def _body(request: Request) -> Any:
    body = bytearray()
    try:
        async for chunk in request.stream():
            body += chunk
            if len(body) > MAX_BODY:
                raise HTTPException(413, f"larger than the limit of {MAX_BODY / MEGABYTE:g} MB")
        return json.loads(body)
    except (ValueError, RecursionError, ClientDisconnect) as error:
        raise InputError(f"damaged or cut short: not valid JSON: {error}") from error


def _json(content: Any, status: int = 200) -> Response:
    """In ASCII, since text from a user may hold half of a surrogate pair."""
    return Response(json.dumps(content), status, media_type="application/json")


async def _refusal(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return _json({"error": error.detail}, error.status_code)
    if isinstance(error, WaivableError):
        return _json({"error": str(error), "can_waive": True}, 400)
    return _json({"error": str(error)}, 409 if isinstance(error, StaleError) else 400)
