"""A search's page: reviewing, filtering and the report."""

import json
from itertools import combinations

import pytest
from playwright.sync_api import expect

from logoscope.core.detections import Detection, Result
from logoscope.search.folder import DETECTIONS


@pytest.fixture
def job(workspace, finished_job):
    return finished_job(workspace)


@pytest.fixture
def page(visiting, address, job):
    with visiting(address, f"search/{job}") as page:
        expect(page.locator(".tile")).to_have_count(3)
        yield page


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def decided(workspace, job):
    return [(one.source, one.verdict, one.brand, one.place) for one in workspace.index(job).decisions]


def test_a_key_or_a_click_decides_only_the_hit_on_screen(page, workspace, job):
    viewer = page.locator(".viewer")
    button(page, "Review best first").click()
    button(page, "Accept").dblclick(delay=100)
    expect(viewer).to_contain_text("clip.avi")
    page.route("**/decision*", lambda route: route.abort(), times=1)
    page.keyboard.press("u")
    expect(page.get_by_role("alert").filter(has_text="still running")).to_be_visible()
    page.keyboard.press("r")
    expect(viewer).to_contain_text("print.jpg")
    assert [one[:2] for one in decided(workspace, job)] == [("scan.tif", "accepted"), ("clip.avi", "rejected")]
    page.keyboard.type("uu")
    expect(viewer).to_contain_text("scan.tif")
    assert decided(workspace, job) == []


def test_undoing_an_accept_under_the_threshold_keeps_the_hit_in_view(page, address, job):
    page.request.put(f"{address}/api/jobs/{job}/results/2/hits/0/decision", data={"verdict": "accepted"})
    page.reload()
    page.locator(".tile", has_text="faint.png").click()
    viewer = page.locator(".viewer")
    expect(viewer.locator(".badge")).to_have_text("accepted")
    page.keyboard.press("u")
    expect(viewer.locator(".box.open")).to_have_text("tolmivo 20%")
    page.keyboard.press("ArrowLeft")
    expect(viewer).to_contain_text("3 of 4")


def test_a_box_is_adjusted_drawn_and_placed(page, workspace, job):
    page.locator(".tile", has_text="scan.tif").click()
    viewer, editor = page.locator(".viewer"), page.locator(".cropper")
    expect(viewer).to_contain_text("Found by its shape")
    page.keyboard.press("b")
    expect(editor).to_be_visible()
    for key in ("ArrowRight", "+", "Shift+ArrowUp", "Enter"):
        page.keyboard.press(key)
    expect(editor).to_have_count(0)
    button(page, "Add logo").click()
    area = page.locator(".drawing").bounding_box()
    for (x, y), then in (((10, 80), page.mouse.down), ((50, 110), page.mouse.up)):
        page.mouse.move(area["x"] + x * area["width"] / 160, area["y"] + y * area["height"] / 120)
        then()
    page.keyboard.type("Rolex\n")
    expect(viewer.locator("h2")).to_have_text("Rolex")
    expect(editor).to_have_count(0)
    assert [one[2:] for one in decided(workspace, job)] == [("velquo", (32, 20, 92, 59)), ("Rolex", (10, 80, 50, 110))]
    page.keyboard.press("u")
    expect(viewer.locator(".box")).to_have_count(1)
    page.keyboard.press("ArrowRight")
    expect(viewer).to_contain_text("clip.avi")
    page.keyboard.type("pboard\n")
    expect(viewer).to_contain_text("Placement: board")


def test_the_report_follows_the_filters_which_outlast_a_reload(page):
    chip, link = button(page, "zumbrik 1 photo · 2 s"), page.get_by_role("link", name="Open report")
    chip.press("Enter")
    expect(page.locator(".chip[aria-pressed=true]:focus")).to_contain_text("zumbrik")
    page.get_by_role("button", name="No match").press("Enter")
    expect(page.locator(".tab[aria-pressed=true]:focus")).to_contain_text("No match")
    page.get_by_label("Confidence").fill("0.55")
    page.get_by_label("Price of 30 s").fill("-5")
    expect(page.locator(".wrong")).to_have_text("the price can't be negative")
    expect(link).to_be_disabled()
    page.get_by_label("Price of 30 s").fill("99,50")
    page.get_by_label("Currency").fill("EUR")
    page.reload()
    expect(page.get_by_text("30 seconds cost 99.50 EUR")).to_be_visible()
    expect(page.get_by_text("Only zumbrik, from 55% confidence")).to_be_visible()
    with page.expect_popup() as report:
        link.click()
    expect(report.value.locator("body")).to_contain_text("EUR")
    expect(report.value.locator("body")).not_to_contain_text("velquo")
    page.get_by_text("Download", exact=True).click()
    with page.expect_download() as download:
        button(page, "Workbook (XLSX)").click()
    assert download.value.suggested_filename == "Known - zumbrik - report.xlsx"


def test_labels_do_not_cover_each_other(page, workspace, job):
    hits = tuple(Detection("zumbrik", 0.99, (left, 50, left + 4, 54)) for left in range(40, 70, 5))
    with (workspace.jobs.run_of(job).folder / DETECTIONS).open("a") as file:
        file.write(json.dumps(Result("scan.tif", 160, 120, hits).to_record()) + "\n")
    page.reload()
    labels = page.locator(".tile").first.locator(".label[style*=top]:visible")
    expect(labels).to_have_count(len(hits))
    for one, other in combinations([label.bounding_box() for label in labels.all()], 2):
        assert abs(one["x"] - other["x"]) > one["width"] - 1 or abs(one["y"] - other["y"]) > one["height"] - 1
