"""Made-up logos: wordmarks, symbols and the two together. They extend a pool of artwork without limit."""

import math
from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageDraw

from logoscope.core.arrays import Floats, Pixels
from logoscope.media.artwork.marks import Mark
from logoscope.synthesis.chance import Rng, colour, log_uniform, pick
from logoscope.synthesis.typesetting import open_font

_ONSETS = [*"bcdfghjklmnprstvwzbcdlmnprstxyq", "", "", "br", "ch", "cl", "gr", "sh", "st", "th", "tr"]
_VOWELS = [*"aeiouaeioae", "y", "ea", "ou", "io"]
_CODAS = [*"nrslxtkmcdgf", *[""] * 14, "ss", "ll", "ng", "rt"]
_TEXT_HEIGHT = 44
_SIDE = 160
_BEZIER = np.array([[(1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t**2 * (1 - t), t**3] for t in np.linspace(0, 1, 24)])
_THIRDS = np.linspace(0, 1, 4)[:, None]


def word(rng: Rng) -> str:
    """Something that could be a brand's name."""
    if rng.random() < 0.1:
        return "".join(pick(rng, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789&") for _ in range(rng.integers(2, 5)))
    syllables = pick(rng, (1, 1, 2, 2, 2, 2, 3))
    return "".join(pick(rng, _ONSETS) + pick(rng, _VOWELS) + pick(rng, _CODAS) for _ in range(syllables))


def lettering(rng: Rng, text: str, font_path: Path | None, size: int = _TEXT_HEIGHT) -> Pixels:
    """A mask of `text`, with random weight, spacing and slant."""
    font, lines = open_font(font_path, size), text.split("\n")
    spacing = pick(rng, (-0.03, 0, 0, 0.03, 0.1, 0.25)) * size
    weight = pick(rng, (0, 0, 0, 1, 1, 2)) * size // _TEXT_HEIGHT
    widths = [[font.getlength(letter) + spacing + weight for letter in line] for line in lines]
    page = Image.new("L", (int(max(map(sum, widths))) + 3 * size, (len(lines) + 1) * size))
    draw, centred = ImageDraw.Draw(page), rng.random() < 0.6
    for row, (line, steps) in enumerate(zip(lines, widths, strict=True)):
        left = (page.width - sum(steps)) / 2 if centred else 1.5 * size
        for letter, step in zip(line, steps, strict=True):
            draw.text((left, (row + 0.3) * size), letter, 255, font, stroke_width=weight)
            left += step
    slant = pick(rng, (0, 0, 0, 0, 0.15, 0.3))
    return cv2.warpAffine(np.asarray(page), np.array([[1, -slant, slant * page.height / 2], [0, 1, 0]]), page.size)


def _curve(points: Floats) -> Floats:
    """Points along the cubic Bézier curve with these four control points."""
    return _BEZIER @ points


def _brush_stroke(rng: Rng) -> Floats:
    """The outline of a curved stroke whose width swells and tapers."""
    spine = _curve(rng.uniform(-1, 1, (4, 2)))
    tangent = np.gradient(spine, axis=0)
    normal = tangent[:, ::-1] * [1, -1] / (np.linalg.norm(tangent, axis=1, keepdims=True) + 1e-6)
    knots = [pick(rng, (0, 0, 0.6)), rng.uniform(0.3, 1), rng.uniform(0.3, 1), pick(rng, (0, 0, 0.6))]
    half_width = _curve(np.array(knots)[:, None]) * rng.uniform(0.1, 0.35)
    return np.vstack([spine + normal * half_width, (spine - normal * half_width)[::-1]])


def contour(rng: Rng) -> Floats:
    """A closed outline of sharp corners joined by straight or curved sides, roughly within -1 to 1."""
    count = rng.integers(3, 9)
    angles = (np.arange(count) + rng.uniform(-0.45, 0.45, count)) * 2 * math.pi / count + rng.uniform(0, 7)
    corners = np.stack([np.cos(angles), np.sin(angles)], axis=1) * rng.uniform(0.15, 1.1, (count, 1))
    sides = []
    for start, end in zip(corners, np.roll(corners, -1, axis=0), strict=True):
        controls = start + (end - start) * _THIRDS
        controls[1:3] += pick(rng, (0, 0.15, 0.3)) * (rng.normal(size=2) + rng.normal(0, 0.4, (2, 2)))
        sides.append(_curve(controls))
    return np.vstack(sides)


def symbol(rng: Rng) -> Pixels:
    """A mask of an abstract one-colour symbol."""
    outlines = [pick(rng, (_brush_stroke, contour))(rng) for _ in range(pick(rng, (1, 1, 2, 2, 3)))]
    draw = rng.random()
    if draw < 0.15:
        outlines += [outline * [-1, 1] for outline in outlines]
    elif draw < 0.3:
        step, growth = rng.normal(0, 0.45, 2), rng.uniform(0.7, 1)
        outlines = [outlines[0] * growth**copy + step * copy for copy in range(rng.integers(2, 5))]
    skew = np.array([[1, 0], [rng.uniform(-0.7, 0.3), log_uniform(rng, 0.35, 1.1)]])
    outlines = [outline @ skew for outline in outlines]
    every = np.vstack(outlines)
    low, scale = every.min(axis=0), (_SIDE - 8) / np.ptp(every, axis=0).max()
    mask, parted = np.zeros((_SIDE, _SIDE), np.uint8), rng.random() < 0.5
    for outline in outlines:
        points = [((outline - low) * scale + 4).astype(np.int32)]
        if parted:
            cv2.polylines(mask, points, True, (0,), 9, cv2.LINE_AA)
        cv2.fillPoly(mask, points, (255,), cv2.LINE_AA)
    x, y, width, height = cv2.boundingRect(mask)
    plain = (mask[y : y + height, x : x + width] > 0).mean()
    return mask if min(width, height) > 28 and 0.13 < plain < 0.7 else symbol(rng)


def tint(rng: Rng) -> tuple[int, ...]:
    return tuple(int(value) for value in colour(rng))


def wordmark(rng: Rng, fonts: Sequence[Path | None]) -> Mark:
    text = word(rng)
    for _ in range(pick(rng, (0, 0, 0, 0, 0, 1, 1, 2))):
        text += ("\n" if len(text) > 8 or rng.random() < 0.5 else " ") + word(rng)
    text = pick(rng, (str.upper, str.upper, str.lower, str.title))(text)
    return Mark.from_mask(lettering(rng, text, pick(rng, fonts)), tint(rng))


def glyph(rng: Rng, characters: str, font: Path) -> Mark:
    """Characters of a symbol font or another script, as a logo."""
    return Mark.from_mask(lettering(rng, characters, font, _SIDE // max(2, len(characters))), tint(rng))


def plain_symbol(rng: Rng, fonts: Sequence[Path | None]) -> Mark:
    """An abstract symbol or a single letter: the logos that are hardest to tell from a seam or a fold."""
    letter = pick(rng, "ABCDEFGHKMNPRSTUVWXYZ")
    return Mark.from_mask(
        symbol(rng) if rng.random() < 0.8 else lettering(rng, letter, pick(rng, fonts), 90), tint(rng)
    )


def lockup(rng: Rng, emblem: Mark, name: Mark) -> Mark:
    """An emblem above or beside a name."""
    stacked = rng.random() < 0.55
    name_height, name_width = name.rgba.shape[:2]
    if stacked:
        width = min(name_width * rng.uniform(0.35, 1), name_width * emblem.aspect)
    else:
        width = name_height * rng.uniform(1, 2) * emblem.aspect
    size = max(4, round(width)), max(4, round(width / emblem.aspect))
    pieces = [cv2.resize(emblem.rgba, size, interpolation=cv2.INTER_AREA), name.rgba]
    along, across = (0, 1) if stacked else (1, 0)
    breadth, gap = max(piece.shape[across] for piece in pieces), int(rng.integers(5, 14))
    padded = []
    for piece in pieces:
        spare, padding = breadth - piece.shape[across], [(0, 0)] * 3
        padding[across], padding[along] = (spare // 2, spare - spare // 2), (0, gap)
        padded.append(np.pad(piece, padding))
    return Mark.from_rgba(np.concatenate(padded, axis=along))


def any_logo(rng: Rng, fonts: Sequence[Path | None]) -> Mark:
    """A wordmark, an abstract symbol or a lockup of the two."""
    kind = pick(rng, ("word", "word", "word", "symbol", "symbol", "symbol", "lockup"))
    if kind == "word":
        return wordmark(rng, fonts)
    emblem = Mark.from_mask(symbol(rng))
    return emblem if kind == "symbol" else lockup(rng, emblem, wordmark(rng, fonts))


def small_print(rng: Rng, fonts: Sequence[Path | None]) -> Mark:
    """Running text or a price: lettering that is no logo."""

    def line() -> str:
        return " ".join(word(rng) if rng.random() < 0.8 else f"{rng.integers(999)}," for _ in range(rng.integers(3, 6)))

    text = "\n".join(line() for _ in range(rng.integers(1, 5)))
    return Mark.from_mask(lettering(rng, text.capitalize(), pick(rng, fonts), 20))
