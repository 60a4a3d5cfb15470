import os
import shutil
import socket
import threading
from contextlib import contextmanager

import pytest
import uvicorn
from playwright.sync_api import expect, sync_playwright

from logoscope.web.app import create_app
from logoscope.web.workspace import open_workspace

QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--disable-gpu",
]
PATIENCE_MS = 60_000


@pytest.fixture(scope="session")
def installed():
    """The path of the first of some programs. Without any, CI fails and other runs skip."""

    def path_of(*names):
        path = next(filter(None, map(shutil.which, names)), None)
        return path or (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{names[0]} is not on PATH")

    return path_of


@pytest.fixture(scope="module")
def browser(installed):
    path = installed("chromium", "chromium-browser", "google-chrome")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET)


@pytest.fixture
def visiting(browser):
    """Opens a page that must raise no error, break no policy and ask no other host for anything."""

    @contextmanager
    def visit(address, page_name="", **options):
        faults, own = [], (address, "blob:", "data:")
        with browser.new_context(**options) as context:
            context.set_default_timeout(PATIENCE_MS)
            context.on("weberror", lambda error: faults.append(error.error))
            context.on("console", lambda message: "Content Security" in message.text and faults.append(message.text))
            context.on("request", lambda sent: sent.url.startswith(own) or faults.append(sent.url))
            page = context.new_page()
            page.goto(f"{address}/#{page_name}")
            yield page
        assert not faults

    return visit


@pytest.fixture
def workspace(tmp_path):
    with open_workspace(tmp_path / "data") as opened:
        yield opened


@pytest.fixture
def address(workspace):
    """Of a server in this process."""
    server = uvicorn.Server(uvicorn.Config(create_app(workspace), log_level="warning", timeout_graceful_shutdown=5))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        server.should_exit = True
        thread.join()
