"""Discovering logos, and then their look-alikes, in Chromium."""

from playwright.sync_api import expect


def test_from_photos_to_an_enrolled_group_and_its_look_alike(visiting, address, recurring, examples):
    with visiting(address, "discover") as page:
        page.set_input_files("[name=inputs]", sorted(recurring.iterdir()))
        groups = page.get_by_role("region", name="Logos", exact=True).get_by_role("listitem")
        groups.first.get_by_role("button", name="Name").click()
        page.keyboard.type("<i>Mine\n")
        expect(groups.first).to_contain_text("<i>Mine")
        groups.filter(has_text="4 pictures").first.get_by_role("button", name="Merge").click()
        page.get_by_role("dialog").get_by_role("button", name="Merge").click()
        expect(groups.first).to_contain_text("9 pictures")
        groups.first.get_by_role("button", name="Split").click()
        groups.filter(has_text="4 pictures").first.get_by_role("button", name="Dismiss").click()
        expect(page.get_by_role("region", name="Dismissed")).to_contain_text("4 pictures")
        name = groups.first.locator("strong").text_content()
        groups.first.get_by_role("button", name="Enrol").click()
        expect(page.get_by_role("button", name="Search these files with the gallery")).to_be_enabled()

        page.get_by_role("link", name="Look-alikes").click()
        page.set_input_files("[name=logo]", examples / "logos" / "velquo.svg")
        expect(page.locator(".alike li strong")).to_have_text([name])
        expect(page.get_by_text("no legal opinion")).to_be_visible()
