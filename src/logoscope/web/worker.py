"""One job's search, in a process of its own: a file that crashes a decoder can't take the server with it.

It runs in the job's input folder, so results name no path of the server. It prints its progress, a line a result.
It ends when its standard input does, which is when the server has gone.
"""

import json
import os
import signal
import sys
import threading
from pathlib import Path

from filelock import FileLock

from logoscope.core.errors import LogoscopeError
from logoscope.index.job import Search
from logoscope.recognition.gallery import Gallery
from logoscope.search.options import Options
from logoscope.search.progress import with_progress
from logoscope.web.reusing import add_to_earlier, index_from, search_of_index

PROGRESS, PASSED_OVER, FAILURE = "progress ", "passed over ", "failure "
FROM_INDEX, EXPAND, DISCOVERS = FLAGS = "from_index", "expand", "discovers"  # of a job


def _end_with_server() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


def _discover(gallery: Gallery, out: Path, options: Options, earlier: str) -> None:
    from logoscope.index.discover import discover

    discover(
        index_from(Path(earlier), out, options) if earlier else ".",
        out,
        known=gallery if gallery.brands else None,
        fps=options.fps,
        effort=options.effort,
        overwrite=True,
        progress=lambda share: print(f"{PROGRESS}{share}", flush=True),
    )


def main(gallery: str, out: str, min_score: str, fps: str, effort: str, earlier: str = "", *flags: str) -> int:
    for number in (signal.SIGINT, signal.SIGTERM):  # These also reach the server, which leaves the job resumable.
        signal.signal(number, signal.SIG_IGN)
    threading.Thread(target=_end_with_server, daemon=True).start()
    try:
        with FileLock(Path(out).with_name(".worker.lock")):  # The last server's worker may still be on its way out.
            options = Options(float(min_score), float(fps), pictures=False, effort=effort, expand=EXPAND in flags)
            if DISCOVERS in flags:
                _discover(Gallery.load(gallery), Path(out), options, earlier)
                return 0
            if FROM_INDEX in flags:
                search = search_of_index(gallery, Path(out), options, Path(earlier))
            else:
                search = Search(gallery, ".", out, options)
                if earlier:
                    add_to_earlier(search, Path(out), Path(earlier))
            print(f"{PASSED_OVER}{json.dumps(search.passed_over)}", flush=True)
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
