import signal
import subprocess
import sys

import pytest

from logoscope import LogoscopeError, Search, find
from logoscope.core.urls import Url
from logoscope.search.folder import store

KILLED_SEARCH = """
import os, signal, sys
from logoscope import Detection, Search
from logoscope.search.folder import store

class Bright:
    brands, model_version, decode_side, fingerprint = ("acme",), "test", 64, "bright"

    def spot(self, photo):
        return [Detection("acme", float(photo.pixels.mean()) / 255, (1, 2, 20, 21))]

store.SEND_SECONDS = 0
for count, _ in enumerate(Search(Bright(), *sys.argv[1:]).run(), 1):
    if count == 5:
        os.kill(os.getpid(), signal.SIGKILL)
"""


@pytest.mark.parametrize("remote", [False, True])
def test_a_search_resumes_after_sigkill(request, bright, make_photos, contents, tmp_path, monkeypatch, remote):
    photos, out = make_photos(14), f"{request.getfixturevalue('bucket') if remote else tmp_path}/out"
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    assert subprocess.run([sys.executable, "-c", KILLED_SEARCH, photos, out]).returncode == -signal.SIGKILL
    left = contents(out)
    with pytest.raises(LogoscopeError, match="other logos"):
        find(bright("other"), photos, out)
    with pytest.raises(LogoscopeError, match="other settings"):
        find(bright(), photos, out, min_score=0.9)
    assert contents(out) == left
    find(spotter := bright(), photos, out)
    assert sorted(spotter.seen) == list(range(35, 44))
    find(bright(), photos, tmp_path / "whole")
    assert {name: data for name, data in contents(out).items() if ".partial" not in name} == contents(
        tmp_path / "whole"
    )


class Killed(BaseException):
    pass


def test_a_remote_search_may_stop_at_any_write(bright, make_photos, contents, memory, tmp_path, monkeypatch):
    photos = make_photos(3)
    find(bright(), photos, tmp_path / "whole")
    monkeypatch.setattr(store, "SEND_SECONDS", 0)

    def search(out, writes):
        """Whether it got by with this many writes."""
        allowed = iter(range(writes))

        def counted(method):
            def call(*arguments):
                if next(allowed, None) is None:
                    raise Killed
                return method(*arguments)

            return call

        with monkeypatch.context() as patch:
            for name in ("upload", "write", "remove"):
                patch.setattr(Url, name, counted(getattr(Url, name)))
            try:
                return bool(find(bright(), photos, out))
            except Killed:
                return False

    writes = 0
    while not search(out := f"{memory}/{writes}", writes):
        search(out, writes // 3)
        find(bright(), photos, out)
        assert contents(out) == contents(tmp_path / "whole")
        writes += 1
    assert writes > 10


def test_a_second_remote_search_stops_the_first(bright, make_photos, sources, memory, monkeypatch):
    monkeypatch.setattr(store, "SEND_SECONDS", 0)
    photos = make_photos(6)
    first, second = (Search(bright(), photos, memory).run() for _ in range(2))
    next(first), next(first), next(second)
    with pytest.raises(LogoscopeError, match="taken over"):
        next(first)
    list(second)
    assert sources(memory) == sorted(map(str, photos.rglob("*.png")))
