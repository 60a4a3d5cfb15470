"""Setting a line of text quickly, with the liberties that logos take."""

import math
import string
import unicodedata
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from logoscope.core.arrays import Pixels
from logoscope.synthesis.chance import Rng, pick

_SIZE = 40
_ABSENT = "\uffff"


class _Glyph(NamedTuple):
    mask: Pixels
    left: int
    top: int  # from the baseline, downwards
    advance: float


@cache
def open_font(path: Path | None, size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    """None is Pillow's own font."""
    if path is None:
        return ImageFont.load_default(size)
    return ImageFont.truetype(path, size, layout_engine=ImageFont.Layout.BASIC)


@lru_cache(2**17)
def _glyph(path: Path | None, character: str) -> _Glyph:
    font = open_font(path, _SIZE)
    left, top, right, bottom = map(int, font.getbbox(character, anchor="ls"))
    page = Image.new("L", (max(1, right - left), max(1, bottom - top)))
    ImageDraw.Draw(page).text((-left, -top), character, 255, font, anchor="ls")
    return _Glyph(np.asarray(page), left, top, font.getlength(character))


def _draws(path: Path | None, character: str) -> bool:
    mask = _glyph(path, character).mask
    return bool(mask.any()) and not np.array_equal(mask, _glyph(path, _ABSENT).mask)


def has_alphabet(path: Path) -> bool:
    return all(_draws(path, character) for character in string.ascii_letters + string.digits + "&")


@lru_cache(2**17)
def _nearest_glyph(path: Path | None, character: str) -> _Glyph:
    """A letter loses an accent that the font lacks, and a sign that it lacks takes no room."""
    for form in (character, unicodedata.normalize("NFD", character)[0]):
        if form == " " or _draws(path, form):
            return _glyph(path, form)
    return _Glyph(np.zeros((1, 1), np.uint8), 0, 0, 0)


def set_line(rng: Rng, text: str, font: Path | None, plain: bool = False) -> Pixels:
    """A mask of `text`, with margins. Unless `plain`, letters may be heavy, spaced, uneven, stencilled or ruled."""
    spacing = 0 if plain else pick(rng, (-0.06, -0.03, 0, 0, 0, 0.03, 0.08, 0.2)) * _SIZE
    weight = 0 if plain else pick(rng, (0, 0, 0, 1, 1, 2, 3))
    draw = 1.0 if plain else rng.random()
    scales = np.exp(rng.normal(0, 0.09, len(text))) if draw < 0.08 else np.ones(len(text))
    rises = rng.normal(0, 1.6, len(text)) * (draw < 0.08)
    if 0.08 < draw < 0.2:  # a large initial, and perhaps a large last letter
        scales[[0, pick(rng, (0, 0, -1))]] = rng.uniform(1.15, 1.6)
    page: Pixels = np.zeros((4 * _SIZE, (2 * len(text) + 4) * _SIZE), np.uint8)
    at = float(_SIZE)
    for character, scale, rise in zip(text, scales.tolist(), rises.tolist(), strict=True):
        mask, left, top, advance = _nearest_glyph(font, character)
        if scale != 1:
            mask = cv2.resize(mask, (math.ceil(mask.shape[1] * scale), math.ceil(mask.shape[0] * scale)))
        x, y = max(0, round(at + left * scale)), max(0, round(2.6 * _SIZE + top * scale + rise))
        window = page[y : y + mask.shape[0], x : x + mask.shape[1]]
        np.maximum(window, mask[: window.shape[0], : window.shape[1]], out=window)
        at += advance * scale + spacing * (2 if character == " " and spacing > 0 else 1) + weight * 0.7
    x, y, width, height = cv2.boundingRect(page[:, : int(at) + _SIZE])
    page = np.pad(page[y : y + height, x : x + width], ((2, 2), (8, 8)))
    if weight:
        page = cv2.dilate(page, np.ones((pick(rng, (1, weight, weight + 1)), weight + 1), np.uint8))
    if 0.2 < draw < 0.25:  # a stencil's bridge, or a line through the letters
        cut = int(height * rng.uniform(0.25, 0.7))
        page[cut : cut + rng.integers(1, 3)] = 0
    elif 0.25 < draw < 0.29:  # a bar that joins them
        page[pick(rng, (np.s_[1:4], np.s_[-4:-1])), 8:-8] = 255
    slant = 0 if plain else pick(rng, (0, 0, 0, 0, 0, 0.15, 0.3))
    shear = np.array([[1, -slant, slant * len(page) / 2], [0, 1, 0]])
    return cv2.warpAffine(page, shear, page.shape[::-1]) if slant else page
