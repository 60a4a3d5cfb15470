"""`find` and `enroll`."""

import typer

app = typer.Typer()
