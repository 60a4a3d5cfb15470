"""Stand-ins on loopback. Nothing here reads real credentials or asks a cloud's metadata service."""

import json
import logging
import os
import signal
import uuid

import av
import fsspec
import numpy as np
import pytest
from PIL import Image

from logoscope import Detection


@pytest.fixture(scope="session")
def s3_server():
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith(("AWS_", "FSSPEC_"))]:
            patch.delenv(name)
        settings = {
            "AWS_EC2_METADATA_DISABLED": "true",
            "AWS_ACCESS_KEY_ID": "testing",
            "AWS_SECRET_ACCESS_KEY": "testing",
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_CONFIG_FILE": os.devnull,
            "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
            "no_proxy": "127.0.0.1",
        }
        for name, value in settings.items():
            patch.setenv(name, value)
        from moto.server import ThreadedMotoServer

        logging.getLogger("werkzeug").setLevel(logging.ERROR)
        server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
        server.start()
        patch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{server.get_host_and_port()[1]}")
        yield fsspec.filesystem("s3")
        server.stop()


@pytest.fixture
def bucket(s3_server):
    s3_server.mkdir(name := uuid.uuid4().hex)
    return f"s3://{name}"


@pytest.fixture
def memory():
    yield f"memory://{uuid.uuid4().hex}"
    fsspec.filesystem("memory").store.clear()


@pytest.fixture
def put():
    def copy(folder, url):
        for path in folder.rglob("*"):
            if path.is_file():
                system, target = fsspec.url_to_fs(f"{url}/{path.relative_to(folder).as_posix()}")
                system.pipe_file(target, path.read_bytes())
        return url

    return copy


@pytest.fixture
def contents():
    """The files in a folder or under a URL, by their paths in it."""

    def read(place):
        system, root = fsspec.url_to_fs(str(place))
        system.invalidate_cache()
        names = [name for name in system.find(root) if not name.endswith("/.lock")]
        return {name[len(root) + 1 :]: system.cat_file(name) for name in names}

    return read


@pytest.fixture
def sources(contents):
    return lambda out: [json.loads(line)["source"] for line in contents(out)["detections.jsonl"].splitlines()]


@pytest.fixture
def bright():
    class Bright:  # Defined here, so that it travels to Ray's workers by value.
        """Sees a logo in every bright photo. Its process dies at the width `fatal`, if it can create `marker`."""

        brands, model_version, decode_side = ("acme",), "test", 64

        def __init__(self, fingerprint="bright", fatal=None, marker=None):
            self.fingerprint, self.fatal, self.marker, self.seen = fingerprint, fatal, marker, []

        def spot(self, photo):
            self.seen.append(photo.width)
            if photo.width == self.fatal and not self.marker.exists():
                self.marker.touch()
                os.kill(os.getpid(), signal.SIGKILL)
            return [Detection("acme", float(photo.pixels.mean()) / 255, (1, 2, 20, 21))]

    return Bright


@pytest.fixture
def make_photos(tmp_path):
    """Photo number n is 30 + n wide, and bright if n is even."""

    def make(count):
        for number in range(count):
            (path := tmp_path / f"photos/{number // 10}/{number:03d}.png").parent.mkdir(parents=True, exist_ok=True)
            Image.new("L", (30 + number, 30), 0 if number % 2 else 255).save(path)
        return tmp_path / "photos"

    return make


@pytest.fixture
def make_clip():
    def make(path):
        with av.open(path, "w") as container:
            stream = container.add_stream("mpeg4", 5, width=160, height=96)
            for _ in range(10):
                container.mux(stream.encode(av.VideoFrame.from_ndarray(np.full((96, 160, 3), 240, np.uint8))))
            container.mux(stream.encode())

    return make
