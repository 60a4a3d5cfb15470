import cv2
import numpy as np
import pytest
from PIL import Image

from logoscope.generator.logos import read_logos

WORDS = ("KRAKEN", "Void", "AXE 13", "doomed", "WYRM", "Gl0om")


def word_mask(word, scale=1.6):
    mask = np.zeros((round(75 * scale), round(150 * scale)), np.uint8)
    cv2.putText(
        mask, word, (round(12 * scale), round(45 * scale)), cv2.FONT_HERSHEY_SIMPLEX, scale, 255, 3, cv2.LINE_AA
    )
    return mask


def paint(mask, ink, ground):
    return np.linspace(ground, ink, 256).round().astype(np.uint8)[mask]


@pytest.fixture(scope="session")
def draw_word():
    def draw(word, ink=(255, 255, 255), ground=(0, 0, 0), scale=1.6):
        """On transparency where `ground` is None."""
        mask = word_mask(word, scale)
        return np.dstack([paint(mask, ink, ink), mask]) if ground is None else paint(mask, ink, ground)

    return draw


@pytest.fixture(scope="session")
def logo_folder(tmp_path_factory, draw_word):
    """Dark green words on white."""
    folder = tmp_path_factory.mktemp("logos")
    for index, word in enumerate(WORDS):
        Image.fromarray(draw_word(word, (0, 90, 0), (255, 255, 255))).save(folder / f"{index}.png")
    return folder


@pytest.fixture(scope="session")
def logos(logo_folder):
    return read_logos(logo_folder)


@pytest.fixture(scope="session")
def detector_file(tmp_path_factory):
    """An untrained detector."""
    import torch

    from logoscope.detector.config import LITE
    from logoscope.detector.framing import Framing
    from logoscope.detector.network import Detector
    from logoscope.training.detector.weights import TrainedDetector

    torch.manual_seed(0)
    path = tmp_path_factory.mktemp("detector") / "model.safetensors"
    TrainedDetector(Detector(LITE, ["logo"]), Framing(long_side=64)).save(path)
    return path
