import io
import json
import os
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import av
import pytest
from fastapi.testclient import TestClient
from PIL import Image

from logoscope.core.detections import Detection, Result
from logoscope.recognition.gallery import Gallery
from logoscope.search.folder import DETECTIONS, Manifest, Run
from logoscope.web.app import create_app
from logoscope.web.jobs import RUN, Job
from logoscope.web.workspace import open_workspace


class Client(TestClient):
    def ok(self, method, path, **options):
        response = self.request(method, f"/api{path}", **options)
        assert response.is_success, response.text
        return response.json() if response.content else None

    def refusal(self, method, path, **options):
        response = self.request(method, f"/api{path}", **options)
        return response.status_code, response.json()["detail"]

    def draft(self, gallery, files, **settings):
        job = self.ok("POST", "/jobs", json={"gallery": gallery, **settings})["id"]
        for name, content in files.items():
            self.ok("POST", f"/jobs/{job}/files", params={"name": name}, content=content)
        return job

    def wait(self, job, until=lambda status: status["state"] not in ("queued", "running")):
        deadline = time.monotonic() + 180
        while not until(status := self.ok("GET", f"/jobs/{job}")):
            assert time.monotonic() < deadline, status
            time.sleep(0.1)
        return status


@pytest.fixture(scope="session")
def examples():
    return Path(__file__).parents[2] / "examples"


@pytest.fixture(scope="session")
def gallery_file(examples, tmp_path_factory):
    path = tmp_path_factory.mktemp("gallery") / "examples.gallery"
    Gallery.from_logos(examples / "logos").save(path)
    return path


@pytest.fixture
def start(tmp_path):
    """Starts the application, by default on the same data folder each time."""

    @contextmanager
    def running(folder=tmp_path / "data", **options):
        with (
            open_workspace(folder) as workspace,
            Client(create_app(workspace, **options), "http://localhost") as client,
        ):
            yield client

    return running


@pytest.fixture(scope="session")
def serving():
    """Runs a real `logoscope serve`. Gives its address and its process."""

    @contextmanager
    def running(folder, token="", port=0):
        command = [sys.executable, "-m", "logoscope", "serve", "--port", str(port), "--data", folder]
        with subprocess.Popen(
            command, stdout=subprocess.PIPE, text=True, env=os.environ | {"LOGOSCOPE_TOKEN": token}
        ) as server:
            try:
                yield server.stdout.readline().split()[-1], server
            finally:
                was_killed = server.poll() is not None
                server.terminate()
        assert was_killed or server.returncode == 0

    return running


@pytest.fixture
def client(start):
    with start() as client:
        yield client


@pytest.fixture
def new_gallery(gallery_file):
    def create(client):
        key = client.ok("POST", "/galleries", json={"name": "Examples"})["id"]
        client.ok("POST", f"/galleries/{key}/logos", files={"files": ("a.gallery", gallery_file.read_bytes())})
        return key

    return create


@pytest.fixture
def gallery(client, new_gallery):
    return new_gallery(client)


@pytest.fixture(scope="session")
def finished_job(examples, gallery_file):
    """Makes a finished job with known results, in formats that no browser shows, without running a model."""

    def hit(brand, score, left, track=None):
        return Detection(brand, score, (left, 20.0, left + 60.0, 60.0), track, "shape")

    def frame(time, *hits):
        return Result("clip.avi", 160, 120, hits, time=time, duration=1.0)

    mention = Detection("velquo", 0.8, (100.0, 90.0, 150.0, 105.0), basis="mention")
    results = [
        Result("<b>print.jpg", 160, 120, (hit("velquo", 0.7, 10), hit("zumbrik", 0.6, 90))),
        Result("scan.tif", 160, 120, (hit("velquo", 0.95, 30),)),
        Result("faint.png", 160, 120, (), (hit("tolmivo", 0.2, 50),), mentions=(mention,)),
        Result("broken.jpg", error="the file is empty"),
        frame(0.0),
        frame(1.0, hit("zumbrik", 0.8, 10, track=1)),
        frame(2.0, hit("zumbrik", 0.9, 20, track=1)),
        frame(3.0),
    ]

    def create(workspace, gallery="0" * 12):
        logos = Gallery.load(gallery_file)
        job = Job(name="Known", gallery=gallery, brands=logos.brands, min_score=0.5, fps=1, files=5, state="done")
        folder = workspace.jobs.shelf.folder(workspace.jobs.create(job, logos).id)
        picture = Image.open(io.BytesIO((examples / "photos" / "wall.jpg").read_bytes())).resize((160, 120))
        for result, mode in zip(results, ("CMYK", "RGB", "L"), strict=False):
            picture.convert(mode).save(folder / "inputs" / result.source)
        with av.open(folder / "inputs" / "clip.avi", "w") as container:
            stream = container.add_stream("mpeg4", 1, width=160, height=120)
            for level in (0, 80, 160, 240):
                container.mux(stream.encode(av.VideoFrame.from_image(Image.new("RGB", (160, 120), (level,) * 3))))
            container.mux(stream.encode())
        manifest = Manifest(
            brands=logos.brands, model_version="m", fingerprint="f", min_score=0.5, fps=1, base="", finished=True
        )
        Run(folder / RUN, manifest).save()
        (folder / RUN / DETECTIONS).write_text("".join(json.dumps(result.to_record()) + "\n" for result in results))
        return job.id

    return create
