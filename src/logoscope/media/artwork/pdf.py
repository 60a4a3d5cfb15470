"""Drawing PDF files, and Illustrator's, which hold a PDF."""

import numpy as np

from logoscope.core.arrays import Pixels
from logoscope.media.artwork.isolation import check_size, run_worker


def looks_like_pdf(head: bytes) -> bool:
    """Readers allow other bytes before the header. An EPS file may quote one."""
    return b"%PDF-" in head and b"%!PS" not in head.partition(b"%PDF-")[0]


class Pdf:
    """Raises `DrawingError`."""

    def __init__(self, data: bytes) -> None:
        check_size("PDF", data)
        self._data = data

    def draw(self, long_side: int) -> Pixels:
        """The first page that is not empty, as RGBA."""
        size, _, samples = run_worker("PDF", self._data, {"long_side": long_side}).partition(b"\n")
        width, height = map(int, size.split())
        return np.frombuffer(samples, np.uint8).reshape(height, width, 4).copy()
