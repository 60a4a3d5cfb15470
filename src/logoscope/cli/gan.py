"""`gan train`, `gan sample` and `gan eval`."""

import typer

app = typer.Typer()
