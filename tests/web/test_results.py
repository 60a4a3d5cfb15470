import csv
import io
import json
import zipfile

import numpy as np
import pytest
from PIL import Image

from logoscope.core.detections import Result
from logoscope.search.folder import DETECTIONS


@pytest.fixture
def job(client, gallery, finished_job):
    return f"/jobs/{finished_job(client.app.state.workspace, gallery)}"


def numbers(client, job, **query):
    return [result["number"] for result in client.ok("GET", f"{job}/results", params=query)["results"]]


def decide(client, job, result, hit, verdict, **more):
    return client.ok("PUT", f"{job}/results/{result}/hits/{hit}/decision", json={"verdict": verdict, **more})


def exposure(client, job, **query):
    text = client.get(f"/api{job}/downloads/summary.csv", params=query).content.decode("utf-8-sig")
    return {row["brand"]: (float(row["seconds"]), int(row["photos"])) for row in csv.DictReader(io.StringIO(text))}


def test_filtering_and_paging(client, job):
    assert numbers(client, job) == list(range(8))
    assert numbers(client, job, show="hits") == [1, 6, 0]
    assert numbers(client, job, show="hits", min_score=0.1, offset=2, limit=5) == [0, 2]
    assert numbers(client, job, show="hits", brand="zumbrik") == [6, 0]
    assert numbers(client, job, show="hits", order="doubtful", min_score=0.2) == [0, 2, 6, 1]
    assert numbers(client, job, show="none", min_score=0.9) == [0, 2]
    assert numbers(client, job, show="unreadable") == [3]
    assert numbers(client, job, source="clip.avi", since=2.0) == [6, 7]
    summary = client.ok("GET", f"{job}/summary")
    assert summary["pictures"] == {"all": 8, "hits": 3, "none": 1, "unreadable": 1}
    assert [tuple(one.values()) for one in summary["brands"]] == [("velquo", 2), ("zumbrik", 2), ("tolmivo", 0)]
    timeline = client.ok("GET", f"{job}/timeline?source=clip.avi")
    assert (timeline["seconds"], timeline["brands"]) == (4, {"zumbrik": [[1, 3]]})


def test_the_listing_follows_a_file_that_grows_or_is_replaced(client, job, tmp_path):
    path = tmp_path / f"data{job}" / "run" / DETECTIONS
    line = json.dumps(Result("new.jpg", 9, 9).to_record()) + "\n"
    for part, count in ((line[:10], 8), (line[10:], 9)):
        with path.open("a") as file:
            file.write(part)
        assert len(numbers(client, job)) == count
    (tmp_path / "other").write_text(line)
    (tmp_path / "other").replace(path)
    assert [result["source"] for result in client.ok("GET", f"{job}/results")["results"]] == ["new.jpg"]


def test_every_format_is_shown_as_a_jpeg(client, job):
    def picture(result, **query):
        image = Image.open(io.BytesIO(client.get(f"/api{job}/results/{result}/picture", params=query).content))
        assert (image.format, image.mode) == ("JPEG", "RGB")
        return image

    assert [picture(result, side=80).size for result in (0, 1)] == [(80, 60)] * 2
    assert picture(0, hit=1).size == (60, 40)
    assert [np.mean(picture(result)) for result in (4, 5, 6, 7)] == pytest.approx([0, 80, 160, 240], abs=5)
    assert client.refusal("GET", f"{job}/results/3/picture") == (422, "broken.jpg: the file does not exist")
    for missing in ("/results/8/picture", "/results/0/picture?hit=2", "/logo?brand=none"):
        assert client.refusal("GET", job + missing)[0] == 404


def test_decisions_change_the_report_and_survive_a_restart_in_another_place(start, finished_job, tmp_path):
    with start() as client:
        job = f"/jobs/{finished_job(client.app.state.workspace)}"
        assert exposure(client, job) == {"velquo": (0, 2), "zumbrik": (2, 1), "tolmivo": (0, 0)}
        rejected = decide(client, job, 0, 0, "rejected")
        assert [[hit["number"] for hit in rejected[group]] for group in ("detections", "rejected")] == [[1], [0]]
        decide(client, job, 2, 0, "accepted")
        decide(client, job, 5, 0, "accepted", brand="new")
        decide(client, job, 1, 0, "rejected")
        client.ok("DELETE", f"{job}/results/1/hits/0/decision")
    with start((tmp_path / "data").rename(tmp_path / "moved")) as client:
        assert exposure(client, job) == {"new": (2, 0), "velquo": (0, 1), "zumbrik": (0, 1), "tolmivo": (0, 1)}
        assert numbers(client, job, show="hits") == [1, 6, 0, 2]
        assert client.ok("GET", f"{job}/timeline?source=clip.avi")["brands"] == {"new": [[1, 3]]}
        report = client.get(f"/api{job}/downloads/report.html").text
        assert "data:image/jpeg" in report
        assert "<b>print" not in report
    assert not list((tmp_path / "moved" / "scratch").iterdir())


def test_decisions_export_as_coco_and_teach_the_gallery(client, job, gallery):
    assert client.refusal("GET", f"{job}/downloads/coco.zip")[0] == 422
    decide(client, job, 1, 0, "accepted")
    decide(client, job, 6, 0, "rejected")
    archive = zipfile.ZipFile(io.BytesIO(client.get(f"/api{job}/downloads/coco.zip").content))
    coco = json.loads(archive.read("annotations.json"))
    assert [image["file_name"] for image in coco["images"]] == ["images/scan.tif", "images/clip-2.000s.jpg"]
    assert all(archive.read(image["file_name"]) for image in coco["images"])
    assert [annotation["bbox"] for annotation in coco["annotations"]] == [[30, 20, 60, 40]]

    assert client.ok("POST", f"{job}/learn") == {"references": 1, "counter_examples": 1}
    assert client.ok("POST", f"{job}/learn") == {"references": 0, "counter_examples": 0}
    assert len(client.ok("GET", f"/galleries/{gallery}")["references"]) == 5
    again = client.wait(client.ok("POST", f"{job}/repeat")["id"])
    assert again["state"] == "done"
    assert client.ok("GET", f"/jobs/{again['id']}/summary")["pictures"]["all"] == 7
