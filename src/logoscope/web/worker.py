"""One job's search, in a process of its own: a file that crashes a decoder can't take the server with it.

It runs in the job's input folder, so results name no path of the server. It prints its progress, a line a result,
and so ends with a broken pipe if the server dies.
"""

import signal
import sys

from logoscope.core.errors import LogoscopeError
from logoscope.search.job import Options, Search
from logoscope.search.progress import with_progress

PROGRESS, FAILURE = "progress ", "failure "


def main(gallery: str, out: str, min_score: str, fps: str, effort: str) -> int:
    for number in (signal.SIGINT, signal.SIGTERM):  # These also reach the server, which leaves the job resumable.
        signal.signal(number, signal.SIG_IGN)
    try:
        search = Search(gallery, ".", out, Options(float(min_score), float(fps), pictures=False, effort=effort))
        for _, share in with_progress(search.run(), search.sources, search.options.fps):
            print(f"{PROGRESS}{share}", flush=True)
    except BrokenPipeError:
        return 1
    except (LogoscopeError, OSError) as error:
        print(f"{FAILURE}{error}", flush=True)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
