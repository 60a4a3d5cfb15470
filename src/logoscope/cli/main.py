"""The `logoscope` command. Its modules import the heavy packages only when their command runs."""

import sys
from importlib.metadata import version
from itertools import pairwise
from typing import Annotated

import typer

from logoscope.cli import data, discover, evaluate, find, gan, index, place, report, serve, similar, synth, train
from logoscope.cli.console import err, out
from logoscope.core.errors import LogoscopeError
from logoscope.core.urls import Url, is_url

_EXTRAS = {
    **dict.fromkeys(("accelerate", "huggingface_hub", "onnx", "onnxruntime", "timm", "torch", "torchvision"), "train"),
    **dict.fromkeys(("fastapi", "starlette", "uvicorn"), "web"),
}

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
for module in (find, index, discover, similar, report, place, synth, train, evaluate, serve):
    app.add_typer(module.app)
app.add_typer(data.app, name="data")
app.add_typer(gan.app, name="gan")


def _print_version(asked: bool) -> None:
    if asked:
        out.print(f"logoscope {version('logoscope')}")
        raise typer.Exit


@app.callback()
def _options(
    _: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """Find, detect and generate logos."""


def _refuse_urls(arguments: list[str]) -> None:
    """The other commands would take `s3://bucket` for a local folder named `s3:`."""
    urls = [text for before, text in pairwise(arguments) if is_url(text) and before != "--title"]
    if urls and arguments[0] not in ("find", "index", "discover", "synth"):
        raise LogoscopeError(
            f"only `find`, `index`, `discover` and `synth` take URLs; `{arguments[0]}` needs a local path for"
            f" {Url(urls[0])}"
        )


def main(arguments: list[str] | None = None) -> None:
    """Exits with 0 on success, 1 when some inputs were unreadable, and 2 when the command could not do its work."""
    try:
        _refuse_urls(sys.argv[1:] if arguments is None else arguments)
        app(arguments, prog_name="logoscope")
    except (LogoscopeError, OSError) as error:
        err.print(f"error: {error}")
        sys.exit(2)
    except ModuleNotFoundError as error:
        if error.name not in _EXTRAS:
            raise
        err.print(f"error: this needs the '{_EXTRAS[error.name]}' extra: pip install '.[{_EXTRAS[error.name]}]'")
        sys.exit(2)
