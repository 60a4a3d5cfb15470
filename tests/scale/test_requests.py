import http.server
import io
import threading
import time
from pathlib import PureWindowsPath

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from PIL import Image

from logoscope import LogoscopeError, find
from logoscope.core import urls
from logoscope.core.urls import TRANSFERS, Url
from logoscope.media import remote

SIGNED = "/a%2Fb%7E.png?sig=hunter2%2F%3A%7e&x=a+b"


@pytest.fixture
def web():
    """A server's address, and the request targets and passwords that it has seen."""
    Image.new("L", (30, 30), 255).save(picture := io.BytesIO(), "PNG")
    body, seen = picture.getvalue(), []

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            seen.extend([self.path, self.headers["Authorization"]])
            name = self.path[1:].partition(".")[0]
            self.send_response(302 if name.startswith("to-") else int(name) if name.isdigit() else 200)
            self.send_header("Location", SIGNED if name == "to-signed" else "/403.png?sig=hunter2")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            for start in range(0, len(body), 10):
                time.sleep({"slow": 0.15, "silent": 1}.get(name, 0))
                self.wfile.write(body[start : start + 10])

        def log_message(self, *_):
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.handle_error = lambda *_: None
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield f"http://127.0.0.1:{server.server_port}", seen
        server.shutdown()


def test_each_answer_is_reported_as_what_it_is(web, bright):
    names = "403", "503", "404", "to-refusal", "fine"
    assert [result.error for result in find(bright(), [f"{web[0]}/{name}.png" for name in names])] == [
        "the server answered 403 Forbidden",
        "the server answered 503 Service Unavailable",
        "the file does not exist",
        "the server answered 403 Forbidden",
        None,
    ]
    with pytest.raises(LogoscopeError, match="403 Forbidden"):
        remote.LocalCopies().path(f"{web[0]}/403.png")


@pytest.mark.parametrize(
    ("typed", "sent"), [(SIGNED, SIGNED), ("/to-signed.png", SIGNED), ("/ü 5%.png#top", "/%C3%BC%205%25.png")]
)
def test_an_address_is_sent_as_a_browser_sends_it(web, typed, sent):
    assert Url(web[0] + typed).read().startswith(b"\x89PNG")
    assert web[1][-2] == sent


def test_a_password_may_hold_a_slash(web):
    Url(web[0].replace("//", "//me:a/b@c@") + "/a.png").read()
    assert web[1] == ["/a.png", "Basic bWU6YS9iQGM="]


def test_only_silence_ends_a_download(web, monkeypatch):
    monkeypatch.setattr(urls, "SILENCE_SECONDS", 0.7)
    assert urls._backend_options("http")["client_kwargs"]["timeout"].total is None
    assert Url(f"{web[0]}/slow.png").read().endswith(b"IEND\xaeB`\x82")
    with pytest.raises(LogoscopeError, match=r"silent for 0\.7 seconds"):
        Url(f"{web[0]}/silent.png").read()


@pytest.mark.parametrize(
    "given",
    [
        "az://box/a.png?sv=2024&sig=hunter2",
        "s3://bucket/a.png?X-Amz-Signature=hunter2",
        "gs://bucket/a.png?X-Goog-Signature=hunter2",
        "ftp://me:12/hunter2@host/a.png",
        "https://first.last:8/hunter2@host/a.png",
        "sftp://me:a/hunter2?#@host/a.png",
    ],
)
def test_no_secret_is_shown_and_no_two_files_share_a_name(given):
    url = Url(given)
    assert "hunter2" not in f"{url} {url.name} {url / 'b'} {url / 'b' / 'c'}"
    assert "a.png" in str(url) != str(Url(given.replace("a.png", "b.png")))


def test_a_listed_name_is_shown_as_it_is():
    assert str(Url("s3://key:secret@bucket/") / "a:b@c.jpg?w=640") == "s3://bucket/a:b@c.jpg?w=640"


def test_a_signature_reaches_no_result(bright, bucket, contents, tmp_path):
    (result,) = find(bright(), f"{bucket}/a.png?X-Amz-Signature=hunter2", tmp_path)
    assert result.error and not any(b"hunter2" in data for data in contents(tmp_path).values())


def test_s3_has_a_connection_for_every_transfer(bucket):
    with Url(bucket)._opened() as (system, _):
        assert system.s3.meta.config.max_pool_connections >= TRANSFERS


@given(st.text("aD:./\\ %?", min_size=1, max_size=12))
@example("a\\..\\..\\x.png")
@example("D:\\y.png")
@example("a/.. /nul.png")
def test_no_key_leaves_the_folder_on_windows(key):
    folder = PureWindowsPath("C:/temp")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(remote, "_ON_WINDOWS", True)
        parts = remote.local_path(folder, key).relative_to(folder).parts
    assert len(parts) == sum(map(bool, key.split("/")))
    assert not any(part[-1] in ". " or ":" in part or part.startswith("nul.") for part in parts)
