"""`--ray [ADDRESS]`. Typer has no option whose value may be left out."""

import re
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

RayOption = Annotated[
    str | None,
    typer.Option(metavar="[ADDRESS]", help="Work on Ray: a local one, or the cluster at `auto` or HOST:PORT."),
]

_ADDRESS = re.compile(r"local|auto|ray://.*|[^/]+:\d+")


class RayCommand(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        pairs = zip(args, [*args[1:], ""], strict=False)
        filled = ["--ray=local" if one == "--ray" and not _ADDRESS.fullmatch(after) else one for one, after in pairs]
        return super().parse_args(ctx, filled)
