"""Running the application."""

import signal
import socket
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import platformdirs
import uvicorn

from logoscope.core.errors import LogoscopeError
from logoscope.web.app import create_app
from logoscope.web.guard import Limits, check_access
from logoscope.web.workspace import open_workspace

_SHUTDOWN_SECONDS = 5


def _listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise LogoscopeError(f"can't listen on port {port} of {host}: {error.strerror}") from error
    # Connections inherit this. Without it, each answer's body waits 40 ms for its headers to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def serve(
    data: Path | None,
    host: str,
    port: int,
    token: str | None = None,
    limits: Limits | None = None,
    on_ready: Callable[[str, Path], None] | None = None,
) -> None:
    """Serves until it is interrupted. Port 0 is any free one; `on_ready` gets the address and the data folder."""
    check_access(host, token)
    folder = data or platformdirs.user_data_path("logoscope", appauthor=False)
    # Uvicorn raises the signal again once it has stopped. As an exception, it lets the workspace close.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with _listen(host, port) as listener, open_workspace(folder) as workspace, suppress(KeyboardInterrupt):
        app = create_app(workspace, token, limits)
        config = uvicorn.Config(app, log_level="warning", ws="none", timeout_graceful_shutdown=_SHUTDOWN_SECONDS)
        if on_ready:
            on_ready(f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}", folder)
        uvicorn.Server(config).run([listener])
