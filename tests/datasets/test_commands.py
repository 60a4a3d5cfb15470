import json
import os
import shutil
import subprocess
import sys

from logoscope.datasets.read import read_labels


def test_stats_needs_no_pictures_and_counts_edges_once(cli, put, coco):
    content = coco(size=(999, 999))
    sides = [(31, 31), (32, 32), (96, 96), (30, 90), (200, 40), (500, 500)]
    box = {"image_id": 1, "category_id": 3}
    content["annotations"] = [{**box, "bbox": [0, 0, *side], "iscrowd": side == (500, 500)} for side in sides]
    path = put("labels.json", content)
    stats = json.loads(cli("data", "stats", path, "--json").out)
    assert stats["by_brand"]["acme"] == stats["whole"]
    assert stats["whole"]["sizes"] == {"small": 1, "medium": 3, "large": 1}
    assert list(stats["whole"]["aspects"].values()) == [3, 1, 1]
    assert (stats["whole"]["pictures"], stats["crowds"]) == (1, 1)
    assert "acme 1 5 20.0% 60.0% 20.0% 60.0% 20.0% 20.0%" in " ".join(cli("data", "stats", path).out.split())


def test_check_lists_every_problem(cli, put, voc, tmp_path):
    for index in range(8):
        put(f"{index}.jpg"), put(f"{index}.xml", voc(box=(500, 5, 505, 9)))
    cut = put("cut.jpg", (800, 640))
    cut.write_bytes(cut.read_bytes()[:-2000])
    put("cut.xml", voc(size=(800, 640)))
    outcome = cli("data", "check", tmp_path)
    assert outcome.code == 1
    assert outcome.out.count("object 1: the box lies outside") == 8
    assert "cut.jpg: the file is cut short" in outcome.out


def test_check_notes_leaks_and_spellings(cli, put, voc, tmp_path):
    put("train/a.xml", voc()), put("test/b.xml", voc(brand="ACME"))
    shutil.copy(put("train/a.jpg"), tmp_path / "test/b.jpg")
    outcome = cli("data", "check", tmp_path)
    assert (outcome.code, cli("data", "check", tmp_path, "--strict").code) == (0, 1)
    assert "which is in another split" in outcome.out
    assert "ACME and acme count as two brands" in outcome.out


def test_convert_hides_crowds_from_yolo_and_says_so(cli, put, coco, tmp_path):
    put("set/a.jpg")
    outcome = cli("data", "convert", put("set/a.json", coco(iscrowd=1)), "--to", "yolo", "--out", tmp_path / "out")
    assert "were greyed out" in outcome.err
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == [
        ".written-convert.jsonl",
        "data.yaml",
        "images",
        "labels",
    ]
    assert [path.read_text() for path in (tmp_path / "out/labels").glob("*.txt")] == [""]


def test_convert_leaves_other_folders_alone(cli, put, coco, tmp_path):
    put("set/a.jpg"), put("set/a.json", coco()), put("mine/letter.txt", "Dear")
    for folder, cause in (("mine", "not an empty folder"), ("set/new", "lies inside")):
        outcome = cli("data", "convert", tmp_path / "set", "--to", "voc", "--out", tmp_path / folder)
        assert (outcome.code, cause in outcome.err) == (2, True)


def test_training_meets_a_cut_picture_before_it_starts(cli, put, voc, tmp_path):
    put("set/a.jpg"), put("set/a.xml", voc()), put("set/cut.xml", voc(size=(800, 640)))
    cut = put("set/cut.jpg", (800, 640))
    cut.write_bytes(cut.read_bytes()[:-2000])
    labelled = read_labels(tmp_path / "set", skip_broken=True, decode_pictures=True)
    assert [sample.path.name for sample in labelled.samples] == ["a.jpg"]
    assert labelled.notes == (f"left out {cut}: the file is cut short after {cut.stat().st_size:,} bytes",)
    outcome = cli("train", tmp_path / "set", "--out", tmp_path / "model")
    assert (outcome.code, "cut.jpg: the file is cut short" in outcome.err) == (2, True)
    assert not (tmp_path / "model").exists()


def test_a_file_servers_thumbnails_are_not_pictures_without_logos(cli, put, tmp_path):
    put("set/a.jpg"), put("set/a.txt", "0 .5 .5 .2 .2"), put("set/classes.txt", "acme")
    put("set/@eaDir/a.jpg/SYNOPHOTO_THUMB_XL.jpg"), put("set/$RECYCLE.BIN/b.jpg"), put("out/desktop.ini", "")
    assert cli("data", "convert", tmp_path / "set", "--to", "coco", "--out", tmp_path / "out").code == 0
    assert [sample.path.name for sample in read_labels(tmp_path / "out").samples] == ["a.jpg"]


def test_any_name_prints_into_a_windows_pipe(put, coco):
    command = [sys.executable, "-m", "logoscope", "data", "stats", put("a.json", coco(brand="李宁"))]
    done = subprocess.run(command, capture_output=True, check=True, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert rb"\u674e\u5b81" in done.stdout
