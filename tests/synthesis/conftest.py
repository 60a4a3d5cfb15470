import cv2
import numpy as np
import pytest
from PIL import Image

from logoscope.media.artwork.marks import Mark


def draw_logo(text, rgb=(200, 20, 30)):
    """A disc and a word, on transparency."""
    mask = np.zeros((80, 220), np.uint8)
    cv2.circle(mask, (38, 40), 28, 255, -1, cv2.LINE_AA)
    cv2.putText(mask, text, (92, 56), cv2.FONT_HERSHEY_SIMPLEX, 1.5, 255, 6, cv2.LINE_AA)
    return np.dstack([np.full((80, 220, 3), rgb, np.uint8), mask])


@pytest.fixture(scope="session")
def rgba():
    return draw_logo("abc")


@pytest.fixture(scope="session")
def mark(rgba):
    return Mark.from_rgba(rgba)


@pytest.fixture
def logos(tmp_path, rgba):
    folder = tmp_path / "logos"
    folder.mkdir()
    Image.fromarray(rgba).save(folder / "abc.png")
    Image.fromarray(draw_logo("xyz", (20, 40, 180))).save(folder / "xyz.png")
    return folder


@pytest.fixture
def backgrounds(tmp_path):
    folder = tmp_path / "backgrounds"
    folder.mkdir()
    for index in range(3):
        coarse = np.random.default_rng(index).integers(0, 256, (4, 5, 3), np.uint8)
        Image.fromarray(cv2.resize(coarse, (360, 270))).save(folder / f"{index}.jpg")
    return folder
