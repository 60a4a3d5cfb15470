import functools
import http.server
import json
import threading

import fsspec
import pytest
from PIL import Image

from logoscope import LogoscopeError, find
from logoscope.core.urls import Url, is_url
from logoscope.search.inputs import Listing


def test_the_command_works_from_s3_to_s3(cli, examples, bucket, put, contents, tmp_path):
    logos, photo = put(examples / "logos", f"{bucket}/logos"), f"{put(examples / 'photos', bucket)}/launch.jpg"
    assert cli("find", logos, photo, "--out", f"{bucket}/run [1]").code == 0
    cli("find", examples / "logos", examples / "photos/launch.jpg", "--out", tmp_path)
    remote, local = (json.loads(contents(out)["detections.jsonl"]) for out in (f"{bucket}/run [1]", tmp_path))
    assert (remote["source"], remote["sha256"], remote["detections"]) == (photo, local["sha256"], local["detections"])
    assert remote["detections"]


@pytest.mark.parametrize("scheme", ["bucket", "memory"])
def test_a_remote_folder_is_searched_as_a_local_one(
    request, bright, make_photos, make_clip, put, contents, tmp_path, scheme
):
    photos, root = make_photos(2), request.getfixturevalue(scheme)
    picture = (photos / "0/000.png").read_bytes()
    for name in ("bare", "0.png", "ü [1]*?#.PNG", ".hidden.png", "notes.txt", "raw.nef", "0/000.cr2"):
        (photos / name).write_bytes(picture)
    (photos / "README").write_text("words")
    (photos / "cut.png").write_bytes(picture[:50])
    make_clip(photos / "clip.mp4")
    find(bright(), photos, photos / "earlier")
    url = put(photos, f"{root}/in")
    local = [one.to_record() for one in find(bright(), photos, tmp_path / "out", annotate_video=True)]
    remote = [one.to_record() for one in find(bright(), f"{url}/", f"{root}/out", annotate_video=True)]
    assert remote == [one | {"source": one["source"].replace(str(photos), url)} for one in local]
    written, expected = contents(f"{root}/out"), contents(tmp_path / "out")
    assert written["detections.csv"] == expected["detections.csv"].replace(bytes(photos), url.encode())
    assert sorted(name.split("/")[0] for name in written) == sorted(name.split("/")[0] for name in expected)


def test_a_rerun_searches_only_the_objects_that_changed(bright, make_photos, bucket, put, contents, sources):
    photos, out = make_photos(4), f"{bucket}/out"
    find(bright(), put(photos, f"{bucket}/in"), out)
    Image.new("L", (50, 30), 0).save(photos / "0/000.png")
    find(spotter := bright(), put(photos, f"{bucket}/in"), out)
    assert spotter.seen == [50]
    assert len(sources(out)) == 4
    assert sum(name.startswith("hits/") for name in contents(out)) == 1
    assert len(find(bright("other"), f"{bucket}/in/0/001.png", out, overwrite=True)) == len(sources(out)) == 1
    assert set(contents(out)) == {"run.json", "detections.jsonl", "detections.csv", ".written-find.jsonl"}


def test_renamed_objects_keep_their_results_and_a_users_pictures_stay(bright, make_photos, memory, put, contents):
    system, out = fsspec.filesystem("memory"), f"{memory}/out"
    system.pipe(f"{out}/hits/mine.jpg", b"mine")
    find(bright(), put(make_photos(3), f"{memory}/in"), out)
    system.mv(f"{memory}/in/0/000.png", f"{memory}/in/new.png")
    system.rm(f"{memory}/in/0/002.png")
    results = find(spotter := bright(), f"{memory}/in", out)
    assert (spotter.seen, [one.source.rpartition("/")[2] for one in results]) == ([], ["new.png", "001.png"])
    assert ["new.png" in name for name in sorted(contents(out)) if "/" in name] == [True, False]
    find(bright(), f"{memory}/in", out, pictures=False, overwrite=True)
    assert [name for name in contents(out) if "/" in name] == ["hits/mine.jpg"]


def test_a_users_own_objects_are_not_replaced(bright, make_photos, memory, contents):
    fsspec.filesystem("memory").pipe(f"{memory}/detections.csv", b"mine")
    with pytest.raises(LogoscopeError, match="in the way"):
        find(bright(), make_photos(1), memory, overwrite=True)
    with pytest.raises(LogoscopeError, match="is a file"):
        find(bright(), make_photos(1), f"{memory}/detections.csv")
    assert contents(memory) == {"detections.csv": b"mine"}


def test_file_urls(bright, make_photos, sources, tmp_path):
    photos = make_photos(1)
    find(bright(), f"file://{photos}", f"file://{tmp_path}/out")
    assert sources(tmp_path / "out") == [f"file://{photos}/0/000.png"]


def test_remote_reads_overlap(bright, make_photos, memory, put, monkeypatch):
    together, download = threading.Barrier(4, timeout=20), Url.download
    monkeypatch.setattr(Url, "download", lambda *arguments: (together.wait(), download(*arguments)))
    assert [result.error for result in find(bright(), put(make_photos(4), memory))] == [None] * 4


@pytest.mark.parametrize(
    ("given", "shown"),
    [
        ("ftp://me:secret@host/a.jpg", "ftp://host/a.jpg"),
        ("s3://key:se/cr@et@bucket/a@2x.jpg", "s3://bucket/a@2x.jpg"),
        ("https://secret@host/a.jpg", "https://host/a.jpg"),
        ("http://host:8000/a@2x.jpg", "http://host:8000/a@2x.jpg"),
        ("s3://key:12/ab@bucket/a.jpg", "s3://bucket/a.jpg"),
        ("https://me:123456/ab@host/a.jpg#token=secret", "https://host/a.jpg"),
        ("abfs://container@account/a:b@c?.jpg", "abfs://container@account/a:b@c?.jpg"),
    ],
)
def test_a_url_prints_without_credentials(given, shown):
    assert is_url(given)
    assert f"{Url(given)} {Url(given)!r}" == f"{shown} {shown}"


def test_credentials_reach_neither_results_nor_messages(cli, capsys, bright, make_photos, contents, bucket, tmp_path):
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=make_photos(1))
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        names = "0/000.png?key=hunter2", "0/000.png?key=hunter2b", "gone.png?key=hunter2"
        try:
            urls = [f"http://me:hunter2@127.0.0.1:{server.server_port}/{name}" for name in names]
            results = find(bright(), urls, tmp_path / "out")
        finally:
            server.shutdown()
    assert [result.error for result in results] == [None, None, "the file does not exist"]
    assert not any(b"hunter2" in name.encode() + data for name, data in contents(tmp_path / "out").items())
    capsys.readouterr()  # the server's log
    url = bucket.replace("//", "//me:hunter2@")
    for arguments in (("find", url, tmp_path, "--out", url), ("synth", url, "--out", url), ("report", url)):
        outcome = cli(*arguments)
        assert (outcome.code, bucket in outcome.err, "hunter2" in outcome.err) == (2, True, False)


def test_what_cannot_be_opened_gets_a_message(cli, bright, make_photos, bucket, memory, tmp_path):
    assert find(bright(), f"{bucket}/gone.jpg")[0].error == "the file does not exist"
    with pytest.raises(LogoscopeError, match="can't be opened"):
        Listing("nosuchscheme://a")
    with pytest.raises(LogoscopeError, match="chained"):
        Listing(f"simplecache::{bucket}")
    with pytest.raises(LogoscopeError, match=f"{bucket}x/out"):
        find(bright(), make_photos(1), f"{bucket}x/out")
    fsspec.filesystem("memory").pipe(f"{memory}/logos/acme.png", b"no picture")
    assert f"{memory}/logos/acme.png: " in cli("find", f"{memory}/logos", tmp_path, "--out", tmp_path / "out").err
    assert "only `find`, `index`, `discover` and `synth` take URLs" in cli("report", memory).err


def test_synth_works_from_s3_to_s3(cli, examples, bucket, put, contents, tmp_path):
    inputs = [put(examples / name, f"{bucket}/{name}") for name in ("logos", "photos")]
    options = "--count", 3, "--size", 256, "--masks"
    assert cli("synth", inputs[0], "--backgrounds", inputs[1], "--out", f"{bucket}/set", *options).code == 0
    cli("synth", examples / "logos", "--backgrounds", examples / "photos", "--out", tmp_path, *options)
    assert contents(f"{bucket}/set") == contents(tmp_path)
    assert "not an empty folder" in cli("synth", inputs[0], "--out", f"{bucket}/set").err


def test_a_failed_upload_leaves_no_scenes(cli, examples, memory, contents, monkeypatch):
    upload = Url.upload

    def refuse_labels(url, source):
        if url.name == "annotations.json":
            raise LogoscopeError("the store is full")
        upload(url, source)

    monkeypatch.setattr(Url, "upload", refuse_labels)
    assert "full" in cli("synth", examples / "logos", "--out", memory, "--count", 2, "--size", 256).err
    assert contents(memory) == {}
