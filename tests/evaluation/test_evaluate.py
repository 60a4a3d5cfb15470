import csv
import json
import subprocess
import sys
from dataclasses import dataclass, replace

import numpy as np
import pytest
from PIL import Image

from logoscope.core.boxes import as_boxes
from logoscope.core.detections import Detection, Result
from logoscope.core.errors import LogoscopeError
from logoscope.datasets.labelled import LabelledSet, Sample
from logoscope.datasets.learnt import LEARNT, Learnt, learnt_from, read_learnt
from logoscope.datasets.write import write_labels
from logoscope.evaluation.evaluate import evaluate
from logoscope.evaluation.folder import check_folder
from logoscope.evaluation.selection import select
from logoscope.search.folder import Manifest, Run

BOX = (10, 20, 50, 60)
ODD = "=$\\bolt$ 李"


@pytest.fixture
def labelled(tmp_path):
    """`0/1.png` and `1/1.png` show one brand, `2/1.png` another."""
    samples = []
    for index, label in enumerate((0, 0, 1)):
        path = tmp_path / "set" / str(index) / "1.png"
        path.parent.mkdir(parents=True)
        Image.fromarray(np.random.default_rng(index).integers(0, 255, (80, 100, 3), np.uint8)).save(path)
        samples.append(Sample(path, 100, 80, as_boxes(BOX), np.array([label]), np.array([False])))
    labelled = LabelledSet(("acme_co", ODD), tuple(samples))
    write_labels(labelled, "coco", tmp_path / "set")
    return labelled


@dataclass
class SameEverywhere:
    brands: tuple = ("Acme Co", "other")
    model_version = fingerprint = "test"
    decode_side = 100

    def spot(self, photo):
        return [Detection(self.brands[0], 0.01, BOX)]


def stored(folder, *results):
    folder.mkdir(exist_ok=True)
    path = folder / "detections.jsonl"
    path.write_text("".join(json.dumps(result.to_record()) + "\r\n" for result in results), "utf-8-sig")
    return path


def hit(source, **rest):
    return Result(source, 100, 80, (Detection("acme_co", 0.9, BOX),), **rest)


def test_scores_shared_brands_with_every_doubtful_box(labelled, tmp_path):
    evaluation = evaluate(SameEverywhere(), tmp_path / "set")
    assert (evaluation.scores.photos, list(evaluation.scores.by_brand)) == (3, ["Acme Co"])
    assert (evaluation.scores.map50, evaluation.scores.at_threshold.recall) == (pytest.approx(1), 0)
    assert (evaluation.not_sought, evaluation.not_labelled) == ((ODD,), ("other",))
    with pytest.raises(LogoscopeError, match="no brand is on both sides"):
        evaluate(SameEverywhere(("other",)), labelled)


def test_an_unreadable_photo_is_an_error(labelled):
    path = labelled.samples[1].path
    path.write_bytes(path.read_bytes()[:5000])
    with pytest.raises(LogoscopeError, match="cut short"):
        evaluate(SameEverywhere(), labelled)
    evaluation = evaluate(SameEverywhere(), labelled, skip_broken=True)
    assert evaluation.scores.photos == 2
    assert f"left out {path}" in evaluation.notes[0]


def test_a_bare_file_is_scored_on_every_brand_and_saved(cli, labelled, tmp_path):
    path = stored(tmp_path / "run", hit("C:\\old\\2\\1.png"), hit("0/1.png"), hit("/x/1/1.png"), hit("0/1.png", time=1))
    arguments = "eval", path, tmp_path / "set", "--out", tmp_path / "out"
    assert "mAP50 50.0" in cli(*arguments).out
    record = json.loads((tmp_path / "out/scores.json").read_text())
    assert (record["by_brand"][ODD]["ap50"], record["by_size"]["small"]["ap50"]) == (0, None)
    with (tmp_path / "out/confusions.csv").open(encoding="utf-8") as file:
        assert list(csv.reader(file))[1:] == [["acme_co", "acme_co", "2"], [f"'{ODD}", "acme_co", "1"]]
    for name in ("precision-recall.png", "confusions.png", "worst-errors.jpg"):
        with Image.open(tmp_path / "out" / name) as picture:
            assert np.ptp(np.asarray(picture.convert("L"))) > 200
    assert "already there" in cli(*arguments).err


def test_a_run_is_matched_by_content_and_knows_its_brands(labelled, tmp_path):
    stored(tmp_path / "run", *(hit("renamed.png", sha256=sample.digest()) for sample in labelled.samples))
    manifest = Manifest(brands=("acme_co",), model_version="v", fingerprint="f", min_score=0.5, fps=1, base=".")
    Run(tmp_path / "run", manifest).save()
    evaluation = evaluate(tmp_path / "run", labelled)
    assert (evaluation.scores.map50, evaluation.not_sought) == (pytest.approx(1), (ODD,))
    assert "--min-score 0" in evaluation.notes[0]


@pytest.mark.parametrize(
    ("last", "cause"),
    [
        (hit("1/1.png"), "2 lines that may be about it"),
        (hit("2/1.png", sha256="of another photo"), "no line that is about it"),
        (Result("2/1.png", error="it was locked"), "it was locked"),
        (replace(hit("2/1.png"), width=50), "its detections are for 50 × 80"),
    ],
)
def test_a_photo_without_a_sure_result_is_an_error(labelled, tmp_path, last, cause):
    with pytest.raises(LogoscopeError, match=cause):
        evaluate(stored(tmp_path / "run", hit("0/1.png"), hit("1/1.png"), last), labelled)


def test_one_line_does_not_serve_several_photos(labelled, tmp_path):
    with pytest.raises(LogoscopeError, match="for certain"):
        evaluate(stored(tmp_path / "run", hit("1.png")), labelled)


def test_a_bad_line_is_named(labelled, tmp_path):
    (tmp_path / "a.jsonl").write_text('\n{"source": "1.png", "detections": [{"brand": "x", "score": 1}]}\n')
    with pytest.raises(LogoscopeError, match="line 2 is not a result: it has no 'box'"):
        evaluate(tmp_path / "a.jsonl", labelled)


def test_training_photos_are_left_out_by_default(labelled, tmp_path):
    learnt_from(labelled.samples[:2]).save(tmp_path / LEARNT)
    name, part = select(labelled, None, read_learnt(tmp_path))
    assert (name, [sample.path.parent.name for sample in part.samples]) == ("held-out", ["2"])
    assert len(select(labelled, "all", read_learnt(tmp_path))[1].samples) == 3
    splits = zip(labelled.samples, ("train", "test", "val"), strict=True)
    evaluation = evaluate(SameEverywhere(), labelled.with_samples(replace(one, split=to) for one, to in splits))
    assert (evaluation.split, evaluation.scores.photos) == ("test", 1)


def test_validation_photos_are_never_called_held_out(labelled):
    first, second, third = labelled.samples

    def chosen(learnt):
        name, part = select(labelled, None, learnt)
        return name, [sample.path.parent.name for sample in part.samples]

    assert chosen(learnt_from([first], [second])) == ("held-out", ["2"])
    assert chosen(learnt_from([first], [second, third])) == ("val", ["1", "2"])
    assert chosen(learnt_from([], [], start=learnt_from([first], [second]))) == ("held-out", ["2"])
    assert chosen(Learnt(sha256=[first.digest()])) == ("val", ["1", "2"])


def test_overwrite_replaces_only_scores_and_they_are_no_part_of_a_set(labelled, tmp_path):
    write_labels(labelled, "yolo", data := tmp_path / "yolo")
    out = data / "images/scores"
    out.mkdir()
    (out / "errors.csv").write_text("mine")
    with pytest.raises(LogoscopeError, match="in the way"):
        evaluate(SameEverywhere(), data, out, overwrite=True)
    (out / "errors.csv").rename(out / "mine.csv")
    assert [evaluate(SameEverywhere(), data, out, overwrite=True).scores.photos for _ in range(2)] == [3, 3]
    assert (out / "mine.csv").read_text() == "mine"
    (out / ".written-eval.jsonl").unlink()  # as 0.2.0 left the folder
    check_folder(out, overwrite=True)


def test_needs_no_pytorch():
    modules = "logoscope.evaluation.evaluate, logoscope.datasets.check, logoscope.datasets.convert"
    code = f"import sys, {modules}; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
