"""Drawing detections, and saving pictures."""

import colorsys
import hashlib
import io
import math
import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from logoscope.core.arrays import Pixels
from logoscope.core.detections import Detection
from logoscope.core.errors import LogoscopeError
from logoscope.core.files import atomic_path
from logoscope.media.crops import resize
from logoscope.media.fonts import font_runs
from logoscope.media.photos import flatten

_ENCODINGS = {".jpg": "JPEG", ".jpeg": "JPEG", ".png": "PNG", ".webp": "WEBP"}
_LONGEST_LABEL = 40
_JOINERS = "\u200c\u200d"  # They shape Indic and Persian words.
_LONGEST_NAME = 100  # bytes, of the 255 that file systems allow
WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)


def brand_colour(brand: str) -> tuple[int, int, int]:
    """A light, vivid RGB colour, the same in every run."""
    hue = hashlib.sha256(brand.encode(errors="replace")).digest()[0] / 256
    red, green, blue = (round(255 * level) for level in colorsys.hls_to_rgb(hue, 0.66, 1))
    return red, green, blue


@lru_cache(maxsize=32)
def _font(path: Path, size: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(path, size)


@lru_cache(maxsize=512)
def _label(text: str, colour: tuple[int, int, int], size: int) -> Pixels:
    runs = [(run, _font(font.path, size)) for run, font in font_runs(unicodedata.normalize("NFC", text))]
    ascent, descent = np.max([font.getmetrics() for _, font in runs], axis=0).tolist()
    *starts, end = np.cumsum([size // 4, *(font.getlength(run) for run, font in runs)]).tolist()
    label = Image.new("RGB", (math.ceil(end) + size // 4, ascent + descent + 1), colour)
    for start, (run, font) in zip(starts, runs, strict=True):
        ImageDraw.Draw(label).text((start, ascent), run, fill="black", font=font, anchor="ls")
    return np.asarray(label)


def _short(text: str) -> str:
    name = "".join(letter if letter.isprintable() or letter in _JOINERS else " " for letter in text)
    return name if len(name) <= _LONGEST_LABEL else name[: _LONGEST_LABEL - 1] + "…"


def _caption(found: Detection) -> str:
    return f"{_short(found.brand)} {found.score:.2f}"


def _paste_label(canvas: Pixels, label: Pixels, left: int, top: int, bottom: int) -> None:
    """Above the box, or else below it, or else inside it; never off the picture."""
    label = label[: canvas.shape[0], : canvas.shape[1]]
    rows, columns = label.shape[:2]
    y = top - rows if top >= rows else bottom if bottom + rows <= canvas.shape[0] else top
    x, y = min(max(left, 0), canvas.shape[1] - columns), min(max(y, 0), canvas.shape[0] - rows)
    canvas[y : y + rows, x : x + columns] = label


def draw_detections(pixels: Pixels, detections: Iterable[Detection], scale: float = 1.0) -> Pixels:
    """A copy of an RGB picture with labelled boxes. `scale` is the size of `pixels` over the size the boxes are for."""
    canvas = pixels.copy()
    side = max(canvas.shape[:2])
    thickness, size = max(2, round(side / 400)), max(12, round(side / 60))
    labels = []
    for found in sorted(detections, key=lambda found: found.score):  # The best is drawn on top.
        left, top, right, bottom = (round(edge * scale) for edge in found.box)
        colour = brand_colour(found.brand)
        cv2.rectangle(canvas, (left, top), (right, bottom), colour, thickness)
        labels.append((_label(_caption(found), colour, size), left - thickness // 2, top, bottom))
    for label in labels:
        _paste_label(canvas, *label)
    return canvas


def draw_caption(canvas: Pixels, parts: Sequence[str]) -> None:
    """Writes a line into the bottom left corner of an RGB picture."""
    label = _label(" · ".join(map(_short, parts)), (255, 255, 255), max(12, round(max(canvas.shape[:2]) / 60)))
    _paste_label(canvas, label, 0, len(canvas), len(canvas))


def encode_picture(pixels: Pixels, suffix: str = ".jpg", quality: int = 90) -> bytes:
    """RGB, RGBA or grey pixels as the content of a `.jpg`, `.png` or `.webp` file."""
    encoding = _ENCODINGS.get(f".{suffix.lower().lstrip('.')}")
    if encoding is None:
        raise LogoscopeError(f"pictures can be saved as {', '.join(_ENCODINGS)}, not as {suffix!r}")
    if encoding == "JPEG":
        pixels = flatten(pixels)
    buffer = io.BytesIO()
    Image.fromarray(pixels).save(buffer, encoding, quality=quality)
    return buffer.getvalue()


def write_picture(path: Path, pixels: Pixels, quality: int = 90) -> None:
    """Save atomically, in the format that the suffix names."""
    data = encode_picture(pixels, path.suffix, quality)
    with atomic_path(path) as partial:
        partial.write_bytes(data)


def contact_sheet(pictures: Sequence[Pixels], columns: int = 8, cell: int | tuple[int, int] = 128) -> Pixels:
    """Pictures in a grid, each fitted into a cell of that side (or width and height) and centred."""
    width, height = (cell, cell) if isinstance(cell, int) else cell
    sheet = np.full((max(1, math.ceil(len(pictures) / columns)) * height, columns * width, 3), 255, np.uint8)
    for index, picture in enumerate(pictures):
        scale = min(width / picture.shape[1], height / picture.shape[0])
        across, down = max(1, round(picture.shape[1] * scale)), max(1, round(picture.shape[0] * scale))
        x, y = index % columns * width + (width - across) // 2, index // columns * height + (height - down) // 2
        sheet[y : y + down, x : x + across] = resize(flatten(picture), across, down)
    return sheet


def safe_name(text: str) -> str:
    """One harmless path component. Different texts get different names, even where the file system ignores case.

    Plain lower-case names stay as they are; any other gets `~` and a hash of the text at its end.
    """
    name = re.sub(r"[^\w.-]+", "_", text).encode()[-_LONGEST_NAME:].decode(errors="ignore").strip("._-")
    if WINDOWS_DEVICE.match(name):
        name = f"_{name}"
    if name and name == text and text.isascii() and text == text.lower():
        return name
    return f"{name or '_'}~{hashlib.sha256(text.encode(errors='surrogatepass')).hexdigest()[:12]}"
