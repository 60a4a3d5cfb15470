"""A script that draws the SVG or PDF on its standard input, as a picture on its standard output.

Its argument is a JSON object: `paths` to import from, the most bytes of `memory` to use, the `kind` of document, and
`options` for drawing it.
"""

import json
import sys
from importlib import import_module
from pathlib import Path
from typing import Any


def svg(data: bytes, options: dict[str, Any]) -> bytes:
    import resvg_py

    text = import_module("css.document").flatten(data, Path(options["font_dirs"][0]))
    return resvg_py.svg_to_bytes(text, **options)


def pdf(data: bytes, options: dict[str, Any]) -> bytes:
    """As the width and height on a line, then RGBA."""
    return import_module("pdf_page").draw(data, **options)


def main(paths: list[str], memory: int, kind: str, options: dict[str, Any]) -> None:
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        if resource.getrlimit(resource.RLIMIT_DATA)[0] == resource.RLIM_INFINITY:
            resource.setrlimit(resource.RLIMIT_DATA, (memory, memory))
    sys.path.extend([*paths, str(Path(__file__).parent)])
    try:
        sys.stdout.buffer.write({"svg": svg, "pdf": pdf}[kind](sys.stdin.buffer.read(), options))
    except ValueError as error:
        sys.stderr.buffer.write(f"refused: {error}".encode(errors="replace"))
        sys.exit(1)


if __name__ == "__main__":
    main(**json.loads(sys.argv[1]))
