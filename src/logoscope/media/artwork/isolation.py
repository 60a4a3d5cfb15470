"""Drawing in a process of its own, since a few bytes of SVG or PDF can cost hours or gigabytes."""

import json
import subprocess
import sys
from pathlib import Path
from typing import Any

from logoscope.core.errors import LogoscopeError

MAX_BYTES = 32 * 2**20
MAX_SECONDS: float = 20
MAX_MEMORY = 2**30


class DrawingError(LogoscopeError):
    """Why an SVG or PDF can't be drawn, without the file's name."""


def check_size(kind: str, data: bytes) -> None:
    if len(data) > MAX_BYTES:
        raise DrawingError(f"the {kind} is larger than the limit of {MAX_BYTES >> 20} MB")


def run_worker(kind: str, data: bytes, options: dict[str, Any]) -> bytes:
    """What `worker.py` draws for a document of this `kind`, "SVG" or "PDF"."""
    paths = [path for path in sys.path if Path(path).is_absolute() and Path(path) != Path.cwd()]
    request = {"paths": paths, "memory": MAX_MEMORY, "kind": kind.lower(), "options": options}
    command = [sys.executable, "-I", "-S", str(Path(__file__).with_name("worker.py")), json.dumps(request)]
    try:
        done = subprocess.run(command, input=data, capture_output=True, timeout=MAX_SECONDS, check=False)
    except subprocess.TimeoutExpired as error:
        raise DrawingError(f"the {kind} takes longer to draw than the limit of {MAX_SECONDS} seconds") from error
    if done.returncode:
        reason = done.stderr.decode(errors="replace").partition("refused: ")[2].strip()
        raise DrawingError(f"the {kind} can't be drawn: {reason or 'it is damaged or too complex'}")
    return done.stdout
