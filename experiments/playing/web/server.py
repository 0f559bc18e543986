"""`serve`: a table in the browser."""

import contextlib
import ipaddress
import socket
from collections.abc import Mapping, Sequence
from typing import Any

from agents.language.models import with_models
from experiments.playing.web.lobby import Lobby
from experiments.playing.web.warm_up import WarmUp
from tabletop.core.game import Game
from tabletop.errors import InputError, brief, require, whole_number
from tabletop.storage.files import PathLike


@with_models
def serve(
    players: Sequence[PathLike] = (),
    *,
    host: str = "127.0.0.1",
    port: int = 8000,
    options: Mapping[str, Any] | None = None,
    games: Sequence[str | Game] = (),
    models: PathLike | None = None,
    language: str = "en",
) -> None:
    """Serve games to a browser, until interrupted.

    Args:
        players: Names of opponents to offer, besides the built-in ones.
        host: The address to listen on.
        port: 0 takes any that is free.
        options: Each goes to the game that has it.
        games: Your own, to offer besides Noria and Wavelength: each a game, or `module:factory`.
        models: A file with the server, key, system prompt and sampling of each `llm:NAME`.
        language: In which typed clues are checked, unless the lobby chooses another: `en`, `it` or `other`.

    Raises:
        InputError: An argument is wrong, or the address is taken.
    """
    uvicorn = require("uvicorn", "web")
    require("starlette", "web")
    from experiments.playing.web.app import make_app

    lobby = Lobby(players, options or {}, games, language)
    warm_up = WarmUp(lobby)
    app = make_app(lobby, host, warm_up.is_alive)
    config = uvicorn.Config(
        app,
        log_config=None,  # its own would close every logging handler in the process
        log_level="warning",
        ws="none",
        limit_concurrency=200,
        timeout_graceful_shutdown=2,
    )
    with _listener(host, whole_number("port", port, 0, 65535)) as listener, contextlib.suppress(KeyboardInterrupt):
        address, port = listener.getsockname()[:2]
        if not ipaddress.ip_address(address).is_loopback:
            print("Anyone who can reach this address can play here: there is no password.")
        print(f"Open http://{f'[{host}]' if ':' in host else host}:{port}/ in a browser. Ctrl-C stops.", flush=True)
        warm_up.start()
        uvicorn.Server(config).run([listener])


def _listener(host: str, port: int) -> socket.socket:
    try:
        family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        listener = socket.create_server(address, family=family)
    except (OSError, UnicodeError) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"cannot listen on {brief(host)}, port {port}: {cause}") from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or each reply waits 40 ms for its second half
    return listener
