"""Writes `folders.tar.xz`. Run it with release 0.2.0 on the path; no later release may write these files.

It holds a search with decisions and a report, a gallery, a web app's data folder, and what that release made of them.
"""

import json
import os
import tarfile
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
from fastapi.testclient import TestClient
from logoscope.media.video_writing import writing_video
from PIL import Image

from logoscope import Detection, Gallery, Reference, find
from logoscope.exposure.report import write_report
from logoscope.review.decisions import Decisions
from logoscope.search.folder import Run
from logoscope.web.app import create_app
from logoscope.web.workspace import open_workspace

HERE = Path(__file__).resolve().parent
EXAMPLES = HERE.parents[2] / "examples"
CHANGED_AT = 1_700_000_000


class Bright:
    brands, model_version, decode_side, fingerprint = ("acme",), "test", 64, "bright"

    def spot(self, photo):
        return [Detection("acme", round(float(photo.pixels.mean()) / 255, 2), (1, 2, 20, 21))]


def without_place(folder):
    run = Run.open(folder)
    replace(run, manifest=run.manifest.model_copy(update={"base": "."})).save()


def search():
    Path("in").mkdir()
    for name, grey in (("kept", 250), ("Rejected", 240), ("faint", 60)):
        Image.new("L", (32, 32), grey).save(f"in/{name}.png")
    for name, grey in (("kept", 250), ("rejected", 220)):
        with writing_video(Path(f"in/{name}.mp4"), 32, 32) as writer:
            for second in range(2):
                writer.write(np.full((32, 32, 3), grey, np.uint8), second, second + 1)
    Path("in/empty.jpg").touch()
    for path in Path("in").iterdir():
        os.utime(path, (CHANGED_AT, CHANGED_AT))
    results = {result.source: result for result in find(Bright(), "in", "out", annotate_video=True)}
    without_place(Path("out"))
    decisions = Decisions(Run.open(Path("out")))
    for result in (results["in/Rejected.png"], results["in/rejected.mp4"]):
        decisions.reject(result, result.detections[0])
    decisions.accept(results["in/faint.png"], results["in/faint.png"].candidates[0], "bolt")
    write_report("out")


def web():
    with Image.open(EXAMPLES / "logos/tolmivo.png") as logo:
        small = logo.convert("RGBA").reduce(4)
    pixels = np.array(small)
    Gallery().extended([Reference("tolmivo", pixels), Reference("tolmivo", pixels[::-1], True)]).save("two.gallery")
    photo = Image.new("RGB", (small.width + 60, small.height + 60), "white")
    photo.paste(small, (30, 30), small)
    photo.save("shop.jpg")
    with open_workspace(Path("data")) as workspace, TestClient(create_app(workspace), "http://localhost") as client:
        gallery = client.post("/api/galleries", json={"name": "Mine"}).json()["id"]
        client.post(f"/api/galleries/{gallery}/logos", files={"files": Path("two.gallery").read_bytes()})
        job = "/api/jobs/" + client.post("/api/jobs", json={"gallery": gallery}).json()["id"]
        client.post(f"{job}/files", params={"name": "shop.jpg"}, content=Path("shop.jpg").read_bytes())
        client.post(f"{job}/start")
        while client.get(job).json()["state"] in ("queued", "running"):
            time.sleep(0.2)
        client.put(f"{job}/results/0/hits/0/decision", json={"verdict": "accepted", "brand": "bolt"}).raise_for_status()
        paths = "/api/galleries", f"/api/galleries/{gallery}", "/api/jobs", f"{job}/results", f"{job}/summary"
        Path("answers.json").write_text(json.dumps({path: client.get(path).json() for path in paths}))
    without_place(next(Path("data").glob("jobs/*/run")))


def anonymous(member):
    member.uid, member.gid, member.uname, member.gname = 0, 0, "", ""
    return member


with tempfile.TemporaryDirectory() as scratch, tarfile.open(HERE / "folders.tar.xz", "w:xz") as archive:
    os.chdir(scratch)
    search()
    web()
    for name in ("in", "out", "two.gallery", "data", "answers.json"):
        archive.add(name, filter=anonymous)
