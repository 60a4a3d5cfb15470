import csv
import hashlib
import json
from dataclasses import replace
from html.parser import HTMLParser

import numpy as np
import openpyxl
import pytest

from logoscope.core.detections import Detection, Result
from logoscope.core.errors import LogoscopeError
from logoscope.exposure import evidence, page, workbook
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


def book(folder):
    return {one.title: list(one.values) for one in openpyxl.load_workbook(folder / "report.xlsx")}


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
        "acme,3.0,60.0,1,3.0,1.667,top left,2.0,75.0,90.0,0,0.491,14.73,,complete",
        "zeta,1.0,20.0,1,1.0,5.0,bottom right,0.0,25.0,30.0,0,0.137,4.1,,complete",
        "absent,0.0,0.0,0,0.0,0.0,,0.0,0.0,0.0,0,0.0,0.0,,complete",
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
    assert sheet(tmp_path / "summary.csv")[0]["search"] == "partial"
    assert "is partial" in book(tmp_path)["About"][0][1]
    assert "(partial)</h1>" in text and "has not finished" in text and "match.mp4: cut short" in text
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
    assert len(cells) == 13 and all(cell.startswith("'=") for cell in cells)
    cells = [cell for one in openpyxl.load_workbook(tmp_path / "report.xlsx") for row in one for cell in row]
    assert {cell.data_type for cell in cells if "1+1" in str(cell.value)} == {"s"}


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


def test_an_audience_and_a_cpm_stand_in_for_a_price(match, cli):
    assert cli("report", match, "--audience", "60.000", "--cpm", "15,00", "--currency", "EUR").code == 0
    acme = sheet(match / "summary.csv")[0]
    assert (acme["media_value"], acme["weighted_value"], acme["currency"]) == ("90.0", "14.73", "EUR")
    assert (
        "EUR 900.00 for 30 seconds: an audience of 60,000 at a CPM of EUR 15.00" in (match / "report.html").read_text()
    )


def test_weights_can_be_set_and_the_page_gives_the_formula(match, cli):
    off = [part for name in ("size", "position", "duration") for part in ("--weight", f"{name}=0")]
    assert cli("report", match, "--price", 30, *off, "--weight", "full-size=2,5").code == 0
    assert [row["weighted_value"] for row in sheet(match / "summary.csv")] == ["2.5", "0.5", "0.0"]
    assert "min(1, percent of the screen / 2.5) ^ 0<" in (match / "report.html").read_text()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("--price", "-5"), "the price can't be negative"),
        (("--price", "1,234"), "two ways"),
        (("--price", 5, "--cpm", 5, "--audience", 5), "not both"),
        (("--cpm", 5), "give both"),
        (("--weight", "size=2"), "between 0 and 1"),
        (("--weight", "colour=1"), "no weight 'colour'"),
        (("--weight", "size"), "NAME=NUMBER"),
        (("--period", 0), "a second or more"),
        (("--brand", "acne"), "no brand 'acne'; it has absent, acme, zeta"),
        (("--brand", "acme", "--reel", "zeta"), "no brand 'zeta'"),
        (("--reel", "acme"), "the reel of acme needs match.mp4, but the file has moved"),
    ],
)
def test_a_wrong_option_gets_a_plain_message(match, cli, options, message):
    outcome = cli("report", match, *options)
    assert outcome.code == 2 and message in outcome.err and not (match / "report.html").exists()


def test_a_client_sees_no_rival_and_keeps_its_figures(tmp_path):
    faint = Detection("acme", 0.3, (150, 90, 180, 100))  # on the rival's logo
    results = [
        *frames([[ACME, ZETA]] * 4 + [[ZETA]] * 200),
        *frames([[ZETA]] * 4, "other.mp4"),
        replace(photo(tmp_path, "a.png", (ZETA,)), candidates=(faint,)),
        photo(tmp_path, "other.png", (ZETA,)),
    ]
    Decisions(Run.open(store(tmp_path, results))).reject(results[-1], ZETA)
    whole = write_report(tmp_path, price_30s=900)
    own = write_report(tmp_path, price_30s=900, brands="ACME", out=tmp_path / "client")
    assert own.brands == tuple(one for one in whole.brands if one.brand == "acme")
    texts = [path.read_text("utf-8") for path in own.files if path.suffix != ".xlsx"] + [str(book(own.page.parent))]
    assert len(texts) == 7 and not any("zeta" in text or "rejected" in text for text in texts)
    assert own.page.read_text().count("data:image") == 1  # its heat map


def test_photos_alone_have_no_value_and_no_share_of_voice(tmp_path):
    (acme, *_) = write_report(store(tmp_path, [photo(tmp_path, "a.png")]), price_30s=900).brands
    assert (acme.media_value, acme.weighted_value, acme.share_of_voice) == (None, None, None)
    for row in sheet(tmp_path / "summary.csv"):
        assert row["media_value"] == row["weighted_value"] == row["share_of_voice_percent"] == ""


def test_the_model_and_the_reviewer_are_told_apart(tmp_path):
    faint = Detection("acme", 0.23, ACME.box, basis="name")
    results = [replace(photo(tmp_path, "faint.png", ()), candidates=(faint,)), photo(tmp_path, "no.png", (ZETA,))]
    decisions = Decisions(Run.open(store(tmp_path, results)))
    decisions.accept(results[0], faint)
    decisions.reject(results[1], ZETA)
    text = write_report(tmp_path).page.read_text()
    for name in ("evidence.csv", "reviewed.csv"):
        rows = [(row["model_score"], row["decision"], row["basis"]) for row in sheet(tmp_path / name)]
        assert rows == [("0.23", "accepted", "name"), ("0.6", "rejected", "")]
    assert "model score 0.23 · by its name" in text and "Reviewer: accepted" in text and "score 1.00" not in text
    assert "Reviewer: rejected" in text and "or a reviewer rejected" in text


def test_not_seen_shows_what_came_nearest(tmp_path):
    faint = [Detection("absent", score / 10, ZETA.box, track=score) for score in (1, 4, 2, 3)]
    results = [replace(one, candidates=tuple(faint)) for one in frames([[ACME]] * 3)] + frames([[ZETA]], "b.mp4")
    text = write_report(store(tmp_path, results)).page.read_text()
    assert [(row["brand"], row["model_score"], row["reason"]) for row in sheet(tmp_path / "near_misses.csv")] == [
        *(("absent", score, "under the threshold") for score in ("0.4", "0.3", "0.2")),
        ("zeta", "0.6", "too short"),
    ]
    assert "Not seen" in text and "3 near misses" in text


def test_exposure_is_split_over_time(match):
    text = write_report(match, period_seconds=2).page.read_text()
    rows = [(row["brand"], row["period_start"], row["seconds"]) for row in sheet(match / "periods.csv")]
    assert rows == [("acme", "0", "2.0"), ("acme", "2", "1.0"), ("zeta", "2", "1.0")] and "Over time" in text


def test_the_workbook_holds_numbers_and_says_where_it_is_cut(match, monkeypatch):
    monkeypatch.setattr(workbook, "MAX_ROWS", 2)
    write_report(match, price_30s="900", currency="EUR")
    sheets = book(match)
    acme = dict(zip(*sheets["Summary"][:2], strict=True))
    assert (acme["Brand"], acme["Seconds"], acme["Weighted value (EUR)"]) == ("acme", 3, 14.73)
    assert list(sheets) == ["Summary", "Periods", "Appearances", "About"]
    assert "summary.csv has all" in sheets["About"][0][1]


def test_a_workbook_that_was_edited_is_not_replaced(match):
    write_report(match)
    openpyxl.load_workbook(match / "report.xlsx").save(match / "report.xlsx")
    with pytest.raises(LogoscopeError, match="was edited"):
        write_report(match)


def test_a_search_stopped_before_its_first_result_has_a_report(tmp_path):
    report = write_report(store(tmp_path, [], finished=False), price_30s=5)
    assert report.partial and "is partial" in report.page.read_text()
