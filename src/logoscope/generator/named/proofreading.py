"""Whether a lettering still spells its name, by the search's own reader."""

from functools import cache

import cv2
import numpy as np

from logoscope.generator.named.fields import Drawing
from logoscope.recognition.describe.straightening import straighten
from logoscope.recognition.name.ctc import occurrences
from logoscope.recognition.spelling import classes_of, spelt
from logoscope.runtime.session import SHIPPED, Session

UNREAD = 30.0

_CAPITAL = 56  # pixels


@cache
def _reader() -> Session:
    return Session(SHIPPED / "reader.onnx")


def doubt(drawing: Drawing) -> float:
    """Minus the log-probability that the reader spells each line as it is meant, up to UNREAD a line."""
    scale = drawing.scale(_CAPITAL)
    size = np.ceil(drawing.extent * _CAPITAL).astype(int) + _CAPITAL
    picture = cv2.cvtColor(drawing.mask(_CAPITAL, *size) * np.uint8(255), cv2.COLOR_GRAY2RGB)
    total = 0.0
    for text, (low, high) in drawing.lines:
        if word := classes_of(spelt(text).replace(" ", "")):
            (left, bottom), (right, top) = (np.array([low, high]) - drawing.middle) * scale + size / 2
            strip = straighten(picture, np.array([left, (top + bottom) / 2, right, (top + bottom) / 2, bottom - top]))
            found = occurrences(_reader().run(strip[None])[0][0], word, UNREAD)
            total += found[0].cost if found else UNREAD
    return total
