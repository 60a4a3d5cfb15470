"""`serve`."""

from pathlib import Path
from typing import Annotated

import typer

from logoscope.cli import console

app = typer.Typer()


@app.command()
def serve(
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 8000,
    host: Annotated[
        str, typer.Option(help="The address to listen on. Beyond loopback it needs a token.")
    ] = "127.0.0.1",
    data: Annotated[
        Path | None,
        typer.Option(
            envvar="LOGOSCOPE_DATA",
            help="The folder for galleries, uploads and results.",
            show_default="your user data folder",
        ),
    ] = None,
    token: Annotated[
        str | None, typer.Option(envvar="LOGOSCOPE_TOKEN", help="A secret that every client must send.")
    ] = None,
    max_upload: Annotated[int, typer.Option(min=1, help="The largest photo or video in a search, in MB.")] = 20_000,
) -> None:
    """Start the web app and the HTTP API."""
    from logoscope.web import server
    from logoscope.web.guard import MEGABYTE, Limits

    def announce(address: str, folder: Path) -> None:
        console.out.print(f"Logoscope is at {address}\nIts data is in {folder}. Ctrl+C stops it.")

    largest = max_upload * MEGABYTE
    server.serve(data, host, port, token, Limits(largest, min(largest, Limits.form)), announce)
