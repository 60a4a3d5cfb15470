"""`data stats`, `data check` and `data convert`."""

import typer

app = typer.Typer()
