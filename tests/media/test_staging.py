import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from logoscope.core.errors import LogoscopeError
from logoscope.core.files import write_files
from logoscope.media.staging import require_empty, staged

KILLED = """
import os, pathlib, sys
from logoscope.core.files import write_files
from logoscope.media.staging import staged

moves, rename = iter(range(int(sys.argv[2]))), pathlib.Path.rename
pathlib.Path.rename = lambda *paths: os._exit(9) if next(moves, None) is None else rename(*paths)
with staged(pathlib.Path(sys.argv[1]), "synth") as stage:
    write_files(stage, {"images/old.jpg": b"", "old.json": b""})
"""


def everything(folder):
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*")}


@pytest.mark.parametrize("moves", [0, 2])
def test_the_next_run_clears_what_a_killed_one_left(tmp_path, moves):
    write_files(tmp_path, {".DS_Store": b"", ".partial-mine/a": b"", ".partial-x1_y2z3w/images/1.jpg": b""})
    assert subprocess.run([sys.executable, "-c", KILLED, tmp_path, str(moves)]).returncode == 9
    with staged(tmp_path, "synth") as stage:
        write_files(stage, {"new.json": b""})
    assert everything(tmp_path) == {".DS_Store", ".partial-mine", ".partial-mine/a", ".written-synth.jsonl", "new.json"}
    with pytest.raises(LogoscopeError, match="not an empty folder"):
        require_empty(tmp_path, "synth")


def test_a_live_run_keeps_its_stage(tmp_path):
    with staged(tmp_path, "synth") as stage, ThreadPoolExecutor(1) as other:
        write_files(stage, {"a.json": b""})
        with pytest.raises(LogoscopeError, match="another command is writing"):
            other.submit(require_empty, tmp_path, "synth").result()
    assert everything(tmp_path) == {".written-synth.jsonl", "a.json"}
