import csv
import hashlib
import json
from html.parser import HTMLParser

import numpy as np
import pytest

from logoscope.core.detections import Detection, Result
from logoscope.core.errors import LogoscopeError
from logoscope.exposure import evidence, page
from logoscope.exposure.report import write_report
from logoscope.media.drawing import write_picture
from logoscope.review.decisions import Decisions
from logoscope.search.folder import DETECTIONS, Manifest, Run

ACME = Detection("acme", 0.9, (0, 0, 20, 10))
ZETA = Detection("zeta", 0.6, (150, 80, 200, 100))


def store(folder, results, **changes):
    settings = {"model_version": "model-7", "fingerprint": "", "min_score": 0.5, "fps": 2, "finished": True} | changes
    Run(folder, Manifest(brands=("acme", "zeta", "absent"), base=str(folder), **settings)).save()
    (folder / DETECTIONS).write_text("".join(json.dumps(result.to_record()) + "\n" for result in results))
    return folder


def frames(shown, source="match.mp4"):
    return [Result(source, 200, 100, tuple(found), (), index / 2, 0.5) for index, found in enumerate(shown)]


def sheet(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def seconds(folder):
    return {row["brand"]: float(row["seconds"]) for row in sheet(folder / "summary.csv")}


def photo(folder, name, found=(ACME,)):
    write_picture(folder / name, np.full((100, 200, 3), len(name), np.uint8))
    return Result(name, 200, 100, found, sha256=hashlib.sha256((folder / name).read_bytes()).hexdigest())


@pytest.fixture
def match(tmp_path):
    second_board = Detection("acme", 0.8, (10, 0, 40, 10))
    return store(tmp_path, frames([[ACME, second_board]] * 4 + [[ACME, ZETA]] * 2 + [[]] * 3 + [[ZETA]]))


def test_the_summary_holds_each_figure(match):
    write_report(match, price_30s=900)
    assert (match / "summary.csv").read_text(encoding="utf-8-sig").splitlines()[1:] == [
        "acme,3.0,60.0,1,3.0,1.667,top left,2.0,75.0,90.0,0",
        "zeta,1.0,20.0,1,1.0,5.0,bottom right,0.0,25.0,30.0,0",
        "absent,0.0,0.0,0,0.0,0.0,,0.0,0.0,0.0,0",
    ]
    rows = sheet(match / "appearances.csv")
    assert [(row["brand"], row["start"], row["end"], row["logos"]) for row in rows] == [
        ("acme", "0.0", "3.0", "2"),
        ("zeta", "2.0", "3.0", "1"),
    ]


def test_the_command_changes_thresholds_without_touching_the_search(match, cli):
    stored = (match / DETECTIONS).read_bytes()
    first = cli("report", match, "--min-seconds", 0, "--price-30s", 900)
    assert (first.code, seconds(match)["zeta"]) == (0, 1.5) and "90.00" in first.out
    second = cli("report", match, "--min-score", 0.7)
    assert seconds(match) == {"acme": 3, "zeta": 0, "absent": 0} and "replacing the earlier report" in second.out
    assert (match / DETECTIONS).read_bytes() == stored


@pytest.mark.parametrize("option", [("--min-score", 50), ("--price-30s", -1), ("--min-seconds", "nan")])
def test_senseless_settings_are_refused(match, cli, option):
    assert cli("report", match, *option).code == 2
    assert not (match / "summary.csv").exists()


def test_a_search_that_kept_everything_is_reported_at_the_usual_threshold(tmp_path):
    store(tmp_path, frames([[ACME, Detection("zeta", 0.01, ZETA.box)]] * 2), min_score=0)
    assert write_report(tmp_path).min_score == 0.5
    assert seconds(tmp_path) == {"acme": 1, "zeta": 0, "absent": 0}


def test_given_results_replace_the_stored_ones(match):
    write_report(match, results=iter(frames([[Detection("zeta", 0.2, ZETA.box)]] * 4)))
    assert seconds(match) == {"zeta": 2, "acme": 0, "absent": 0}


def test_review_decisions_count(match):
    run = Run.open(match)
    Decisions(run).accept(list(run.results())[-1], ZETA, brand="acme")
    write_report(match, min_seconds=0)
    assert seconds(match) == {"acme": 3.5, "zeta": 1, "absent": 0}


def test_bare_detections_are_enough(tmp_path):
    lines = [
        {"source": "a.mp4", "time": time, "width": 200, "height": 100, "detections": [ACME.to_record()] * (time > 0)}
        for time in (0, 0.2, 1.0, 1.4, 1.8)
    ]
    (tmp_path / DETECTIONS).write_text("\n".join(map(json.dumps, lines)))
    assert write_report(tmp_path).caveats == ()
    assert seconds(tmp_path) == {"acme": 2}


def test_videos_add_up_and_the_page_hides_their_folder(tmp_path):
    results = frames([[ACME]] * 2, "/home/ann/one.mp4") + frames([[ACME]] * 4, "/home/ann/other.mp4")
    report = write_report(store(tmp_path, results))
    assert (report.brands[0].seconds, report.brands[0].appearances) == (3, 2)
    assert [row["seconds"] for row in sheet(tmp_path / "videos.csv") if row["brand"] == "acme"] == ["1.0", "2.0"]
    assert "other.mp4" in report.page.read_text() and "/home/ann" not in report.page.read_text()


def test_unfinished_and_damaged_are_said_on_the_page(tmp_path):
    store(tmp_path, [*frames([[ACME]] * 2), Result("match.mp4", time=1, error="cut short")], finished=False)
    with (tmp_path / DETECTIONS).open("a") as file:
        file.write('{"source": "next')
    text = write_report(tmp_path).page.read_text()
    assert "has not finished" in text and "match.mp4: cut short" in text
    assert seconds(tmp_path)["acme"] == 1


def test_time_lost_to_damage_is_not_exposure(tmp_path):
    results = frames([[ACME]] * 8)
    (acme, *_) = write_report(store(tmp_path, results[:2] + results[6:])).brands
    assert (acme.seconds, acme.appearances, acme.time_share) == (2, 2, 1)


def test_names_stay_text_and_the_page_is_self_contained(tmp_path):
    name = '=1+1"><script src="x">{{ 7*7 }}\udcff'
    found = (Detection(name, 0.9, ACME.box),)
    store(tmp_path, [*frames([found] * 2, name), Result(f"{name}.jpg", 9, 9, found), Result(f"{name}2", error=name)])
    report = write_report(tmp_path, price_30s=1, title=name, currency=name)
    tags, parser = [], HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append((tag, dict(attributes)))
    parser.feed(report.page.read_text())
    assert not {"script", "link", "a", "iframe"} & {tag for tag, _ in tags}
    assert all(attributes.get("src", "data:").startswith("data:") for _, attributes in tags)
    cells = [cell for path in tmp_path.glob("*.csv") for row in sheet(path) for cell in row.values() if "1+1" in cell]
    assert len(cells) == 7 and all(cell.startswith("'=") for cell in cells)


def test_evidence_tells_matches_misses_and_unreadable_files_apart(tmp_path):
    results = [photo(tmp_path, "hit.png"), photo(tmp_path, "miss.png", ()), Result("bad.jpg", error="cut short")]
    text = write_report(store(tmp_path, results)).page.read_text()
    assert [(r["source"], r["status"], r["sha256"], r["model_version"]) for r in sheet(tmp_path / "evidence.csv")] == [
        ("hit.png", "match", results[0].sha256, "model-7"),
        ("miss.png", "no match", results[1].sha256, "model-7"),
        ("bad.jpg", "unreadable", "", "model-7"),
    ]
    assert text.count("data:image/jpeg") == 1
    assert all(part in text for part in (results[0].sha256, "model-7", "bad.jpg", "cut short"))


def test_a_crop_comes_only_from_the_file_that_was_searched(tmp_path):
    store(tmp_path, [photo(tmp_path, "in/moved.png"), photo(tmp_path, "changed.png")])
    (tmp_path / "in").rename(tmp_path / "elsewhere")
    write_picture(tmp_path / "changed.png", np.zeros((100, 200, 3), np.uint8))
    text = write_report(tmp_path).page.read_text()
    assert "has moved" in text and "has changed" in text and "data:image/jpeg" not in text
    assert write_report(tmp_path, photos_in=tmp_path / "elsewhere").page.read_text().count("data:image/jpeg") == 1


def test_a_large_batch_gives_a_small_page_and_a_full_sheet(tmp_path):
    hits = [Result(f"{n}.jpg", 9, 9, (Detection("acme", 0.5 + n / 1e4, ACME.box),)) for n in range(3000)]
    errors = [Result(f"bad{n}.jpg", error="empty") for n in range(1000)]
    text = write_report(
        store(tmp_path, []), results=[*hits, Result("rare.jpg", 9, 9, (ZETA,)), *errors]
    ).page.read_text()
    assert (text.count("<figure>"), text.count(">empty<")) == (evidence.MAX_MATCHES, evidence.MAX_UNREADABLE)
    assert ">2999.jpg<" in text and ">rare.jpg<" in text and ">0.jpg<" not in text
    assert len(sheet(tmp_path / "evidence.csv")) == 4001


def test_of_too_many_appearances_the_page_shows_the_longest(tmp_path, monkeypatch):
    monkeypatch.setattr(page, "MAX_APPEARANCES", 1)
    text = write_report(store(tmp_path, frames([[ACME]] * 2 + [[]] + [[ACME]] * 4))).page.read_text()
    assert "<b>0:00:01.5</b>" in text and "<b>0:00:00.0</b>" not in text and "appearances.csv lists all" in text


@pytest.mark.parametrize("name", ["summary.csv", "report.html"])
def test_someone_elses_file_is_not_overwritten(match, name):
    (match / name).write_text("my notes")
    with pytest.raises(LogoscopeError, match=name):
        write_report(match)
    assert write_report(match, out=match / "client").page == match / "client" / "report.html"
    assert (match / name).read_text() == "my notes"


@pytest.mark.parametrize(
    "line",
    [
        "not json",
        "[1]",
        '{"source": "a.jpg"}',
        '{"source": "a.mp4", "time": "soon", "width": 9, "height": 9, "detections": []}',
        '{"source": "match.mp4", "time": 0, "width": 9, "height": 9, "detections": []}',
    ],
)
def test_a_bad_line_is_refused_and_the_earlier_report_stays(match, line):
    write_report(match)
    with (match / DETECTIONS).open("a") as file:
        file.write(line + "\n")
    before = {path: path.read_bytes() for path in match.iterdir()}
    with pytest.raises(LogoscopeError):
        write_report(match, min_seconds=0)
    assert {path: path.read_bytes() for path in match.iterdir()} == before


def test_a_folder_without_results_is_named(tmp_path, cli):
    outcome = cli("report", tmp_path)
    assert outcome.code == 2 and "holds no results" in outcome.err


def test_photos_behind_urls_are_cropped_from_a_local_copy(examples, tmp_path):
    line = Result("memory://shop/wall.jpg", 512, 512, (Detection("acme", 0.9, (10, 10, 90, 90)),)).to_record()
    (tmp_path / "detections.jsonl").write_text(json.dumps(line))
    assert "the photo is behind a URL" in write_report(tmp_path).page.read_text("utf-8")
    assert "data:image/jpeg" in write_report(tmp_path, photos_in=examples / "photos").page.read_text("utf-8")
