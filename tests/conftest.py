import os
import tempfile
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import settings

from logoscope.cli.main import main

os.environ["ORT_DISABLE_TELEMETRY"] = "1"
CACHE = tempfile.TemporaryDirectory(prefix="logoscope-tests-")
os.environ["LOGOSCOPE_CACHE"] = CACHE.name
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@dataclass
class Outcome:
    code: int
    out: str
    err: str


@pytest.fixture
def cli(capsys):
    """Runs `logoscope` with the given arguments in this process."""

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return Outcome(stop.value.code or 0, *capsys.readouterr())

    return run


@pytest.fixture(scope="session")
def examples():
    return Path(__file__).parent.parent / "examples"


@pytest.fixture(scope="session")
def example_gallery(examples):
    from logoscope import Gallery

    return Gallery.from_logos(examples / "logos")


@pytest.fixture(scope="session")
def recurring(examples, tmp_path_factory):
    """A folder of nine photos: velquo is on five and zumbrik on four, each at its own place and size."""
    from PIL import Image

    from logoscope.media.artwork import read_artwork
    from logoscope.media.photos import flatten

    folder = tmp_path_factory.mktemp("recurring")
    for number in range(9):
        brand = "zumbrik" if number % 2 else "velquo"
        logo = Image.fromarray(flatten(read_artwork(examples / "logos" / f"{brand}.svg")))
        photo = Image.new("RGB", (384, 288), logo.getpixel((0, 0)))
        logo.thumbnail((120 + 8 * number,) * 2)
        photo.paste(logo, (30 + 16 * number, 90 - 8 * number))
        photo.save(folder / f"{brand}-{number}.jpg")
    return folder
