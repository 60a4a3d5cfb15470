"""The front page: galleries, and uploads that are slow or break off."""

import shutil

from playwright.sync_api import expect

from logoscope.recognition.gallery import Gallery


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def stocked(workspace, gallery_file, name):
    key = workspace.galleries.create(name).id
    workspace.galleries.add(key, Gallery.load(gallery_file))
    return key


def test_a_dialog_acts_on_what_it_named_and_can_be_undone(visiting, address, workspace, gallery_file, examples):
    stocked(workspace, gallery_file, "B")
    first = stocked(workspace, gallery_file, "A")
    with visiting(address) as page:
        held, chooser = [], page.get_by_role("combobox", name="Gallery")
        page.route("**/logos?*", lambda route: held.append(route))
        page.set_input_files("[name=inputs]", examples / "photos" / "cat.jpg")
        expect(button(page, "Search")).to_be_enabled()
        logo = {"name": 'Toys "R" Us.svg', "mimeType": "", "buffer": (examples / "logos" / "velquo.svg").read_bytes()}
        page.set_input_files("[name=logos]", logo)
        expect(button(page, "Search")).to_be_disabled()
        chooser.select_option(label="B")
        expect(page.locator(f".logos img[src*='{first}']")).to_have_count(0)
        page.locator("summary", has_text="Gallery").click()
        button(page, "Delete").click()
        held[0].continue_()
        expect(page.locator(".go")).to_be_enabled()
        page.get_by_role("dialog", name="Delete B?").get_by_role("button", name="Delete").click()
        expect(chooser.locator("option")).to_have_text(["A"])
        expect(button(page, 'Toys "R" Us')).to_be_visible()
        button(page, "Undo").click()
        expect(chooser.locator("option")).to_have_text(["A", "B"])


def test_a_damaged_gallery_blocks_nothing_and_a_double_click_removes_one(visiting, address, workspace, gallery_file):
    good = workspace.galleries.create("Good").id
    workspace.galleries.add(good, Gallery.load(gallery_file).renamed("all"))
    workspace.galleries.path(stocked(workspace, gallery_file, "Bad")).write_bytes(b"PK\x03\x04")
    with visiting(address) as page:
        expect(page.get_by_role("alert")).to_contain_text("Bad: ")
        page.get_by_role("combobox", name="Gallery").select_option(label="Good")
        expect(page.locator(".reference")).to_have_count(3)
        button(page, "Remove this picture of all").last.hover()
        page.mouse.down()
        page.mouse.up()
        expect(page.locator(".reference")).to_have_count(2)
        page.mouse.down(click_count=2)
        page.mouse.up(click_count=2)
        button(page, "Undo").click()
        expect(page.locator(".reference")).to_have_count(3)
        expect(button(page, "Undo")).to_have_count(0)


def test_an_upload_that_breaks_off_is_completed(visiting, address, workspace, gallery_file, examples, tmp_path):
    stocked(workspace, gallery_file, "A")
    (folder := tmp_path / "shoot").mkdir()
    for name in ("a.jpg", "b.jpg"):
        shutil.copy(examples / "photos" / "cat.jpg", folder / name)
    (folder / "notes.txt").write_text("no photo")
    with visiting(address) as page:
        page.route("**/files?*b.jpg", lambda route: route.abort(), times=1)
        for _ in range(2):
            page.locator("[name=inputs] + input").set_input_files(folder)
        expect(page.get_by_text("3 brands, 3 files")).to_be_visible()
        page.get_by_label("Effort").select_option("Fast")
        button(page, "Search").click()
        expect(page.get_by_text("Only 2 of 3 files arrived")).to_be_visible()
        page.locator("[name=missing] + input").set_input_files(folder)
        expect(page.locator(".intro")).to_contain_text("2 files · 3 brands · fast effort Done")
        page.get_by_text("1 file left out").click()
        expect(page.get_by_text("shoot/notes.txt: it is not a photo or a video")).to_be_visible()
        page.get_by_role("link", name="All searches").click()
        expect(page.get_by_role("link", name="shoot")).to_be_visible()
        workspace.jobs.change(workspace.jobs.all()[0].id, name="Renamed elsewhere")
        expect(page.get_by_role("link", name="Renamed elsewhere")).to_be_visible()


def test_a_brand_is_added_by_name_alone(visiting, address):
    with visiting(address) as page:
        button(page, "Add by name").click()
        page.keyboard.type("Emirates\n")
        button(page, "Add a name for Emirates").click()
        page.keyboard.type("Fly Better\n")
        expect(page.locator(".word .clipped")).to_have_text(["Emirates", "Fly Better"])
        expect(page.get_by_text("Now add photos")).to_be_visible()
        button(page, "Remove the name Fly Better").click()
        expect(page.locator(".word")).to_have_count(1)
