import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from logoscope import find
from logoscope.core.errors import LogoscopeError
from logoscope.web.storage import upload_path
from logoscope.web.workspace import MARKER, open_workspace


def test_a_job_survives_cancelling_and_a_restart_and_gives_what_python_gives(
    start, new_gallery, gallery_file, examples, tmp_path
):
    photo = examples / "photos" / "cat.jpg"
    files = {f"{number:02}.jpg": photo.read_bytes() for number in range(16)} | {"é/empty.jpg": b""}
    with start() as client:
        job = client.draft(new_gallery(client), files, min_score=0, effort="fast")
        client.ok("POST", f"/jobs/{job}/start")
        assert client.ok("POST", f"/jobs/{job}/cancel")["state"] == "cancelled"
        assert client.refusal("GET", f"/jobs/{job}/downloads/report.html")[0] == 409
        client.ok("POST", f"/jobs/{job}/start")
        client.wait(job, lambda status: status["progress"] > 0 or status["state"] == "failed")
    with start() as client:
        status = client.wait(job)
        assert (status["state"], status["progress"], status["error"]) == ("done", 1, None)
        records = [json.loads(line) for line in client.get(f"/api/jobs/{job}/downloads/detections.jsonl").iter_lines()]
        assert [record["source"] for record in records] == list(files)
        (expected,) = find(gallery_file, photo, min_score=0, effort="fast")
        assert all(record["detections"] == expected.to_record()["detections"] for record in records[:-1])
        assert records[-1]["error"] == "the file is empty"
        assert str(tmp_path) not in client.get(f"/api/jobs/{job}/downloads/report.html").text
        assert client.refusal("POST", f"/jobs/{job}/files?name=late.jpg", content=b"x")[0] == 409


def test_a_job_that_names_no_effort_opens_and_a_repeat_keeps_the_effort(client, gallery, tmp_path):
    job = client.draft(gallery, {"a.jpg": b""}, effort="thorough")
    assert client.ok("POST", f"/jobs/{job}/repeat")["effort"] == "thorough"
    path = tmp_path / "data" / "jobs" / job / "record.json"
    path.write_text(json.dumps({key: value for key, value in json.loads(path.read_text()).items() if key != "effort"}))
    assert client.ok("GET", f"/jobs/{job}")["effort"] == "balanced"
    assert client.refusal("POST", "/jobs", json={"gallery": gallery, "effort": "most"})[0] == 422


def test_a_failure_is_reported_and_the_queue_goes_on(client, gallery, tmp_path):
    doomed, deleted = (client.draft(gallery, {"a.jpg": b""}) for _ in range(2))
    (tmp_path / "data" / "jobs" / doomed / "logos.gallery").unlink()
    for job in (deleted, doomed):
        client.ok("POST", f"/jobs/{job}/start")
    client.ok("DELETE", f"/jobs/{deleted}")
    status = client.wait(doomed)
    assert (status["state"], status["error"]) == ("failed", "logos.gallery does not exist")
    assert [job["id"] for job in client.ok("GET", "/jobs")] == [doomed]


def test_uploads_are_all_kept_inside_the_job_until_it_is_deleted(client, gallery, tmp_path):
    job = client.draft(gallery, {})
    assert client.refusal("POST", f"/jobs/{job}/start") == (409, "the search has no files yet")
    names = ["1.jpg", "1.jpg", "a/1.jpg", "1.jpg/2.jpg", "../../up.jpg", "/top/.hidden.jpg", "C:\\photos\\con.jpg"]
    sources = [
        client.ok("POST", f"/jobs/{job}/files", params={"name": name}, content=str(number))["source"]
        for number, name in enumerate(names)
    ]
    assert sources == [
        "1.jpg",
        "1 (2).jpg",
        "a/1.jpg",
        "1 (3).jpg/2.jpg",
        "up.jpg",
        "top/hidden.jpg",
        "C_/photos/_con.jpg",
    ]
    inputs = tmp_path / "data" / "jobs" / job / "inputs"
    assert [(inputs / source).read_text() for source in sources] == list("0123456")
    refused = client.refusal("POST", f"/jobs/{job}/files?name=notes.txt", content=b"x")
    assert refused == (422, "notes.txt: it is not a photo or a video")
    assert client.ok("GET", f"/jobs/{job}")["files"] == 7
    assert client.ok("GET", f"/jobs/{job}/results") == {"total": 0, "results": []}
    client.ok("DELETE", f"/jobs/{job}")
    assert not list(tmp_path.rglob("*.jpg"))


@given(st.text(st.sampled_from("./\\ :\0a\udc80é"), max_size=12))
def test_no_name_leaves_the_folder_or_hides(name):
    path = upload_path(f"{name}x")
    assert Path("/inputs", path).resolve().parts[:2] == ("/", "inputs")
    assert not any(part.startswith(".") for part in path.parts)


def test_the_data_folder_has_one_owner_and_a_version(tmp_path):
    def refusal(folder):
        with pytest.raises(LogoscopeError) as refused, open_workspace(folder):
            pass
        return str(refused.value)

    with open_workspace(tmp_path / "data"):
        assert "another server" in refusal(tmp_path / "data")
    assert "holds other files" in refusal(tmp_path)
    (tmp_path / "data" / MARKER).write_text('{"version": 2}')
    assert "newer" in refusal(tmp_path / "data")


def test_an_upload_that_broke_off_says_so_and_can_be_completed(client, gallery, examples):
    photo = (examples / "photos" / "cat.jpg").read_bytes()
    job = client.draft(gallery, {"set/b.jpg": photo}, expected_files=4, effort="fast")
    assert client.refusal("POST", f"/jobs/{job}/start") == (409, "3 of the 4 files have not arrived")
    client.ok("POST", f"/jobs/{job}/start?partial=true")
    assert [client.wait(job)[key] for key in ("state", "missing_files")] == ["done", 3]
    assert "3 of 4 files were not searched" in client.get(f"/api/jobs/{job}/downloads/report.html").text
    for name in ("set/b.jpg", "set/notes.txt", "set/notes.txt", "set/b.NEF", "set/a.jpg"):
        client.post(f"/api/jobs/{job}/files", params={"name": name}, content=photo if "jpg" in name else b"x")
    client.ok("POST", f"/jobs/{job}/start")
    status = client.wait(job)
    assert [status[key] for key in ("state", "missing_files", "left_out", "passed_over")] == ["done", 0, 1, {".nef": 1}]
    assert client.ok("GET", f"/jobs/{job}/left-out") == ["set/notes.txt: it is not a photo or a video"]
    assert sorted(one["source"] for one in client.ok("GET", f"/jobs/{job}/results")["results"]) == [
        "set/a.jpg",
        "set/b.jpg",
    ]
