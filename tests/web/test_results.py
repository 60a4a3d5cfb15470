import csv
import io
import json
import zipfile

import numpy as np
import pytest
from PIL import Image

from logoscope.core.detections import Result
from logoscope.search.folder import DETECTIONS, Run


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
    assert summary["pictures"] == {"all": 8, "hits": 3, "none": 1, "mentions": 1, "unreadable": 1}
    assert [(one["brand"], one["hits"]) for one in summary["brands"]] == [("velquo", 2), ("zumbrik", 2), ("tolmivo", 0)]
    assert {one["brand"]: (one["seconds"], one["photos"]) for one in summary["brands"]} == exposure(client, job)
    (faint,) = client.ok("GET", f"{job}/results?show=mentions")["results"]
    assert [(one["brand"], one["basis"]) for one in faint["mentions"]] == [("velquo", "mention")]
    assert client.ok("GET", f"{job}/results/1")["detections"][0]["basis"] == "shape"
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


def test_a_missed_logo_is_drawn_and_a_loose_box_adjusted(client, job):
    added = client.ok("POST", f"{job}/results/2/hits", json={"brand": "VELQUO", "box": [5, 70, 45, 100]})
    (hit,) = added["result"]["detections"]
    assert (added["hit"], hit["brand"], hit["missed"]) == (1, "velquo", True)
    assert (exposure(client, job)["velquo"], numbers(client, job, show="none")) == ((0, 3), [])
    assert client.ok("GET", f"{job}/numbers?show=hits") == [1, 6, 0, 2]
    assert decide(client, job, 1, 0, "accepted", box=[30, 20, 60, 40])["detections"][0]["box"] == [30, 20, 60, 40]
    assert Image.open(io.BytesIO(client.get(f"/api{job}/results/1/picture?hit=0").content)).size == (30, 20)
    assert client.ok("GET", f"{job}/numbers?show=hits&undecided=true") == [6, 0]
    assert client.ok("DELETE", f"{job}/results/2/hits/1/decision")["detections"] == []
    assert numbers(client, job, show="none") == [2]
    assert client.refusal("POST", f"{job}/results/3/hits", json={"brand": "x", "box": [0, 0, 9, 9]})[0] == 422


def test_downloads_follow_the_brand_and_the_price_as_typed(client, job):
    def get(name, **query):
        response = client.get(f"/api{job}/downloads/{name}", params={"brand": "zumbrik", **query})
        assert response.is_success, response.text
        return response

    client.ok("PUT", f"{job}/results/5/hits/0/placement", json={"name": "board", "scope": "brand"})
    assert client.ok("GET", f"{job}/results/6")["detections"][0]["placement"] == "board"
    for name in ("report.html", "summary.csv", "evidence.csv", "detections.jsonl", "detections.csv", "placements.csv"):
        text = get(name).text
        assert ("zumbrik" in text, "velquo" in text) == (True, False), name
    assert "board" in text
    for price in ({"price_30s": "99,50"}, {"audience": "10,000", "cpm": "9.95"}):
        (row,) = csv.DictReader(io.StringIO(get("summary.csv", **price).content.decode("utf-8-sig")))
        assert float(row["media_value"]) == pytest.approx(99.5 * 2 / 30, abs=0.01)
    assert zipfile.is_zipfile(io.BytesIO(get("report.xlsx").content))
    reel = get("reel.mp4")
    assert reel.content[4:8] == b"ftyp"
    assert reel.headers["Content-Disposition"].endswith("'Known%20-%20zumbrik%20-%20reel.mp4")
    assert client.ok("GET", "/valuation?weight=size=0,3")["weights"]["size"] == 0.3
    refused = client.get(f"/api{job}/downloads/report.html?price_30s=-5", headers={"Accept": "text/html"})
    assert (refused.status_code, refused.text) == (422, "This can't be shown: the price can't be negative.")


def test_a_stopped_search_has_a_report(client, job, tmp_path):
    client.app.state.workspace.jobs.change(job.removeprefix("/jobs/"), state="cancelled")
    run = Run.open(tmp_path / f"data{job}" / "run")
    Run(run.folder, run.manifest.model_copy(update={"finished": False})).save()
    with (run.folder / DETECTIONS).open("a") as file:
        file.write('{"source": "hal')
    assert "not finished" in client.get(f"/api{job}/downloads/report.html").text
    assert len([json.loads(line) for line in client.get(f"/api{job}/downloads/detections.jsonl").iter_lines()]) == 8


def test_improving_keeps_to_the_edits_of_the_gallery(client, job, gallery):
    def references():
        return {one["id"]: one["brand"] for one in client.ok("GET", f"/galleries/{gallery}")["references"]}

    artwork = references()
    for result, hit in ((0, 0), (0, 1), (1, 0), (2, 0)):
        decide(client, job, result, hit, "accepted")
    client.ok("POST", f"{job}/learn")
    crop = next(key for key, brand in references().items() if brand == "zumbrik" and key not in artwork)
    client.ok("DELETE", f"/galleries/{gallery}/references/{crop}")
    client.ok("DELETE", f"/galleries/{gallery}/brands?brand=tolmivo")
    client.ok("PATCH", f"/galleries/{gallery}/brands?brand=velquo", json={"name": "Velquo AG"})
    client.ok("DELETE", f"{job}/results/1/hits/0/decision")
    assert client.ok("POST", f"{job}/learn") == {"references": 0, "counter_examples": 0}
    assert sorted(references().values()) == ["Velquo AG", "Velquo AG", "zumbrik"]


def test_decisions_carry_into_the_next_searches(client, gallery, examples):
    def searched(job):
        assert client.wait(job)["state"] == "done"
        (result,) = client.ok("GET", f"/jobs/{job}/results")["results"]
        return [(hit["brand"], hit["box"]) for hit in result["detections"] if hit["verdict"]]

    photo, box = (examples / "photos" / "wall.jpg").read_bytes(), [136, 124, 437, 228]
    first = client.draft(gallery, {"a.jpg": photo}, effort="fast")
    assert searched(client.ok("POST", f"/jobs/{first}/start")["id"]) == []
    client.ok("POST", f"/jobs/{first}/results/0/hits", json={"brand": "velquo", "box": box})
    client.ok("POST", f"/jobs/{first}/learn")
    client.ok("PATCH", f"/galleries/{gallery}/brands?brand=velquo", json={"name": "Velquo AG"})
    second = client.ok("POST", f"/jobs/{first}/repeat")
    assert (second["name"], searched(second["id"])) == ("Search (2)", [("Velquo AG", box)])
    assert client.ok("POST", f"/jobs/{second['id']}/learn") == {"references": 0, "counter_examples": 0}
    third = client.draft(gallery, {"other name.jpg": photo}, effort="fast")
    assert searched(client.ok("POST", f"/jobs/{third}/start")["id"]) == [("Velquo AG", box)]
