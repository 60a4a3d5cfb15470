"""The main flows in the installed Firefox, through Marionette, its own remote control."""

import socket

import pytest
from marionette_driver import By, Wait, errors
from marionette_driver.keys import Keys
from marionette_driver.marionette import Marionette

PATIENCE_SECONDS = 120


class Firefox(Marionette):
    def until(self, condition):
        ignored = errors.NoSuchElementException, errors.StaleElementException, errors.ElementNotInteractableException
        return Wait(self, timeout=PATIENCE_SECONDS, ignored_exceptions=ignored).until(lambda _: condition())

    def get(self, selector):
        return self.until(lambda: self.find_element(By.CSS_SELECTOR, selector))

    def sees(self, text, selector="body"):
        self.until(lambda: text in self.find_element(By.CSS_SELECTOR, selector).text)

    def press(self, text):
        path = f"//*[self::button or self::a or self::summary][normalize-space()='{text}'][not(@disabled)]"
        self.until(lambda: self.find_element(By.XPATH, path).click() or True)

    def type(self, *keys):
        self.actions.sequence("key", "keyboard").send_keys("".join(keys)).perform()


@pytest.fixture
def firefox(installed, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    prefs = {"browser.download.folderList": 2, "browser.download.dir": str(tmp_path)}
    options = {"workspace": str(tmp_path), "gecko_log": str(tmp_path / "gecko.log"), "prefs": prefs}
    firefox = Firefox(port=port, bin=installed("firefox-esr", "firefox"), headless=True, **options)
    try:
        firefox.start_session({"strictFileInteractability": False})
        yield firefox
    finally:
        firefox.cleanup()


def test_from_logo_to_review_report_and_generator(firefox, address, examples, tmp_path):
    firefox.navigate(address)
    firefox.get("[name=logos]").send_keys(str(examples / "logos" / "velquo.svg"))
    firefox.get("[name=inputs]").send_keys(str(examples / "photos" / "coffee.jpg"))
    firefox.press("Search")
    firefox.sees("Done", ".badge")
    firefox.get(".tile").click()
    firefox.sees("confidence", ".viewer")
    firefox.type("nZumbrik", Keys.ENTER)
    firefox.sees("Zumbrik ✓", ".viewer")
    firefox.type("d")
    pointer = firefox.actions.sequence("pointer", "mouse", {"pointerType": "mouse"})
    picture = firefox.get(".drawing")
    pointer.pointer_move(-120, -120, origin=picture).pointer_down()
    pointer.pointer_move(-80, -90, origin=picture).pointer_up().perform()
    firefox.type("Rolex", Keys.ENTER)
    firefox.sees("Rolex ✓", ".viewer")
    firefox.type(Keys.ESCAPE)
    firefox.sees("2 decisions")

    firefox.press("Download")
    firefox.press("Summary by brand (CSV)")
    table = tmp_path / "coffee.jpg - summary.csv"
    firefox.until(lambda: table.exists() and "Rolex" in table.read_text("utf-8-sig"))
    firefox.navigate(firefox.get("a[target]").get_property("href"))
    firefox.sees("Zumbrik")

    firefox.navigate(f"{address}/#generate")
    assert firefox.until(lambda: firefox.get(".samples img").get_property("naturalWidth")) == 768
