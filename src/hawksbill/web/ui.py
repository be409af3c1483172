"""Serving the page until it is stopped."""

import logging
import os
import secrets
import signal
import socket
import threading
import webbrowser
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path

lazy from werkzeug.serving import make_server

from hawksbill.errors import InputError, require
from hawksbill.store.keys import resolve_key
from hawksbill.web.uploads import open_uploads
lazy from hawksbill.web.app import make_app

_LOOPBACK = "127.0.0.1"
_STOP_SIGNALS = {"SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK"}
_announce = partial(print, flush=True)


def ui(
    *,
    port: int = 0,
    browser: bool = True,
    key: str | os.PathLike[str] | None = None,
    ready: Callable[[str], object] = _announce,
) -> None:
    """Serve the page to this computer, until Ctrl-C or the page's Quit button.

    `ready` is given the address, which holds the token that every request needs. `key` is a team's key file.
    """
    require("flask", extra="ui")
    key_file = None if key is None else Path(key).resolve()
    if key_file:
        resolve_key(key_file)
    logging.getLogger("werkzeug").setLevel(logging.CRITICAL)  # its log would hold the token and file names
    with suppress(KeyboardInterrupt), _interruptible(), _listen(port) as listener, open_uploads() as uploads:
        host, token = f"{_LOOPBACK}:{listener.getsockname()[1]}", secrets.token_urlsafe(32)
        app = make_app(uploads, host=host, token=token, key=key_file, stop=lambda: server.shutdown())
        server = make_server(_LOOPBACK, port, app, threaded=True, fd=listener.fileno())
        address = f"http://{host}/?token={token}"
        ready(address)
        if browser:
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        server.serve_forever(poll_interval=0.1)


def _listen(port: int) -> socket.socket:
    if not 0 <= port <= 65535:
        raise InputError("--port must be from 0 to 65535.")
    try:
        return socket.create_server((_LOOPBACK, port))
    except OSError:
        raise InputError(f"Port {port} is taken or not allowed. Leave out --port for a free one.") from None


@contextmanager
def _interruptible() -> Iterator[None]:
    """Being told to stop, or losing the terminal, is like Ctrl-C, so that the uploads are still removed."""
    with ExitStack() as restore:
        for each in signal.Signals:
            if each.name in _STOP_SIGNALS and threading.current_thread() is threading.main_thread():
                restore.callback(signal.signal, each, signal.signal(each, signal.default_int_handler))
        yield
