"""`train`, `export` and `label`."""

import typer

app = typer.Typer()
