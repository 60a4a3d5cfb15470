"""A script that draws the SVG on its standard input as a PNG on its standard output.

Arguments: the folder that holds `resvg_py`, the most bytes of memory to use, and resvg's options as JSON.
"""

import json
import sys


def main(packages: str, memory: str, options: str) -> None:
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        if resource.getrlimit(resource.RLIMIT_DATA)[0] == resource.RLIM_INFINITY:
            resource.setrlimit(resource.RLIMIT_DATA, (int(memory), int(memory)))
    sys.path.append(packages)
    import resvg_py

    try:
        sys.stdout.buffer.write(resvg_py.svg_to_bytes(sys.stdin.buffer.read().decode(), **json.loads(options)))
    except ValueError as error:
        sys.exit(f"refused: {error}")


if __name__ == "__main__":
    main(*sys.argv[1:])
