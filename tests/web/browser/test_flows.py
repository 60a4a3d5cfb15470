"""The main flows, in Chromium."""

import csv
import re
from urllib.parse import parse_qs

from playwright.sync_api import expect


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def drop(page, zone, path):
    script = "([text, name]) => { const d = new DataTransfer(); d.items.add(new File([text], name)); return d; }"
    zone.dispatch_event("drop", {"dataTransfer": page.evaluate_handle(script, [path.read_text(), path.name])})


def downloaded(page, control):
    with page.expect_download() as download:
        control.click()
    return download.value.path()


def test_from_logo_to_report(visiting, address, examples):
    photo = examples / "photos" / "wall.jpg"
    with visiting(address) as page:
        expect(page.get_by_role("button", name="Search", exact=True)).to_be_disabled()
        page.set_input_files("[name=logos]", {"name": "bad.png", "mimeType": "image/png", "buffer": b"no"})
        expect(page.get_by_role("alert")).to_contain_text("bad.png: it is not a picture")
        drop(page, page.locator(".drop").first, examples / "logos" / "velquo.svg")
        expect(page.locator(".logos li")).to_have_count(1)

        page.set_input_files("[name=crop]", photo)
        area = page.locator(".drawing").bounding_box()
        for (x, y), then in (((302, 310), page.mouse.down), ((437, 427), page.mouse.up)):
            page.mouse.move(area["x"] + x * area["width"] / 512, area["y"] + y * area["height"] / 512)
            then()
        page.keyboard.type("<i>cut\n")
        expect(page.get_by_alt_text("<i>cut")).to_have_js_property("naturalWidth", 135)

        page.locator("[webkitdirectory]").last.set_input_files(examples / "photos")
        page.get_by_label("Effort").select_option("Thorough")
        press(page, "Search")
        expect(page.locator(".badge")).to_have_text("Done")
        expect(page.get_by_text("thorough effort")).to_be_visible()
        page.get_by_label("Confidence").fill("0.05")
        expect(page.locator(".tile", has_text="photos/coffee.jpg")).to_contain_text("velquo")
        expect(page.locator(".chip", has_text="<i>cut")).to_be_visible()
        with page.expect_popup() as report:
            page.get_by_role("link", name="Open report").click()
        expect(report.value.locator("body")).to_contain_text("coffee.jpg")

        press(page, "Delete")
        page.get_by_role("dialog").get_by_role("button", name="Delete").click()
        expect(page.get_by_text("Now add photos")).to_be_visible()
        expect(page.get_by_text("Earlier searches")).to_have_count(0)


def test_generate_and_synthesise_on_a_phone(visiting, address, examples):
    with visiting(address, viewport={"width": 360, "height": 700}) as page:
        page.get_by_role("link", name="Generate").click()
        page.get_by_alt_text("Logo 1", exact=True).click()
        assert downloaded(page, page.get_by_text("Download PNG")).read_bytes().startswith(b"\x89PNG")
        assert "<svg" in downloaded(page, page.get_by_text("Download SVG")).read_text()
        press(page, "More like this")
        expect(page.locator(".samples img[src*=variation]")).to_have_count(24)
        page.get_by_role("link", name="Synthesise").click()
        page.set_input_files("[name=artwork]", examples / "logos" / "zumbrik.svg")
        expect(page.get_by_alt_text("A synthetic scene")).to_have_count(8)
        assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_generate_a_name_follow_a_variation_and_keep_it(visiting, address, examples):
    with visiting(address, "similar") as page:
        page.route("**/api/generate?*", lambda route: route.continue_(url=route.request.url.replace("t=24", "t=2")))
        page.set_input_files("[name=logos]", examples / "logos" / "zumbrik.svg")
        expect(page.locator(".logos li")).to_have_count(1)
        page.get_by_role("link", name="Generate").click()
        name, second = page.get_by_label("Name (a slash"), page.get_by_alt_text("Logo 2", exact=True)
        name.fill("Ария")
        name.press("Enter")
        expect(page.get_by_text("cyrillic capital letter a")).to_be_visible()
        name.fill("Ash")
        name.press("Enter")
        page.get_by_label("Wildness").fill("0.8")
        page.get_by_label("Outline").select_option("Mirrored")
        page.set_input_files("[name=style]", examples / "logos" / "zumbrik.svg")
        expect(second).to_have_attribute("src", re.compile("text=Ash&wildness=0.8&symmetry=True&style="))
        picks = []
        for depth in (1, 2):
            picks.append(second.get_attribute("src"))
            second.click()
            press(page, "More like this")
            expect(second).to_have_attribute("src", re.compile(f"(&variation=[0-9]+){{{depth}}}&size"))
            picked = page.get_by_alt_text("The logo that you picked").get_attribute("src")
            assert parse_qs(picked) == parse_qs(picks[-1])
        page.reload()
        for pick in reversed(picks):
            press(page, "← Back to its sheet")
            expect(second).to_have_attribute("src", pick)
        second.click()
        press(page, "Keep as a favourite")
        press(page, "Check for look-alikes")
        expect(page.locator(".alike li")).to_contain_text("zumbrik")
        expect(page.get_by_alt_text("Favourite 1")).to_be_attached()
        page.reload()
        page.get_by_alt_text("Favourite 1").click()
        press(page, "Remove from favourites")
        expect(page.get_by_alt_text("Favourite 1")).to_have_count(0)


def test_filter_and_review_by_keyboard(visiting, address, workspace, finished_job):
    finished_job(workspace)
    with visiting(address) as page:
        page.get_by_role("link", name="Known").click()
        tiles, viewer = page.locator(".tile"), page.locator(".viewer")
        expect(tiles).to_have_count(3)
        page.get_by_label("Confidence").fill("0.1")
        expect(tiles).to_have_count(4)
        page.locator(".chip", has_text="velquo").click()
        expect(tiles).to_have_count(2)
        press(page, "All brands")

        page.locator(".lane span").click(position={"x": 10, "y": 5})
        expect(viewer).to_contain_text("0:01.0 · clip.avi")
        expect(viewer.locator(".picture img")).to_have_js_property("naturalWidth", 160)
        page.keyboard.press("Escape")

        press(page, "Review doubtful first")
        for brand, score in (("zumbrik", 60), ("velquo", 70), ("tolmivo", 20)):
            expect(viewer.locator("aside")).to_contain_text(f"{brand}{score}% confidence")
            page.keyboard.press("ArrowRight")
        page.keyboard.press("Escape")

        press(page, "Review best first")
        expect(viewer).to_contain_text("scan.tif")
        page.keyboard.type("aaurnTolmivo\n")  # Accept the scan; accept the track, undo that and reject it; rename.
        expect(viewer.locator(".box.accepted")).to_have_text("tolmivo ✓")
        expect(viewer.locator("h2")).to_have_text("zumbrik")
        page.reload()
        expect(page.get_by_text("3 decisions")).to_be_visible()
        page.get_by_text("Download", exact=True).click()
        table = downloaded(page, page.get_by_text("Summary by brand")).read_text("utf-8-sig").splitlines()
        counts = {row["brand"]: (float(row["seconds"]), row["photos"]) for row in csv.DictReader(table)}
        assert counts == {"velquo": (0, "1"), "zumbrik": (0, "1"), "tolmivo": (0, "2")}  # at 10%, as before the reload


def test_a_search_is_asked_for_other_logos(visiting, address, workspace, finished_job):
    other = workspace.galleries.create("Sponsors")
    first = finished_job(workspace)
    with visiting(address, f"search/{first}") as page:
        press(page, "Other logos")
        page.get_by_label("Use sure hits").check()
        page.route("**/ask", lambda route: route.fulfill(json={"id": first}))
        with page.expect_request("**/ask") as asked, page.expect_response("**/ask"):
            press(page, "Search")
        assert asked.value.post_data_json == {"gallery": other.id, "expand": True}
