"""Made-up marks whose lines of text are known: names, lockups, badges and small print."""

import string
from collections.abc import Sequence
from pathlib import Path
from typing import TypeAlias

import cv2
import numpy as np

from logoscope.core.arrays import Boxes, Pixels
from logoscope.core.boxes import as_boxes
from logoscope.media.artwork.marks import Mark
from logoscope.media.crops import resize
from logoscope.synthesis import invent
from logoscope.synthesis.chance import Rng, colour, contrasting, log_uniform, pick, smooth_noise
from logoscope.synthesis.paint import blur, mean_colour, shifted
from logoscope.synthesis.typesetting import set_line

Fonts: TypeAlias = Sequence[Path | None]

_ACCENTED = {"a": "àáâäå", "c": "ç", "e": "éèêë", "i": "íï", "n": "ñ", "o": "óôö", "s": "š", "u": "úü"}
_RANDOM_LETTERS = string.ascii_lowercase * 2 + "aeiou" * 2 + string.digits
_AROUND = np.linspace(0, 2 * np.pi, 48, endpoint=False)


def any_word(rng: Rng) -> str:
    """Half can be pronounced. The rest keep a reader from guessing at what it doesn't see."""
    draw = rng.random()
    if draw < 0.04:
        return str(rng.integers(10 ** rng.integers(1, 5)))
    letters = list(invent.word(rng).lower())
    if draw < 0.22:
        letters = [pick(rng, _RANDOM_LETTERS) for _ in range(rng.integers(2, 9))]
    elif draw < 0.5:
        letters.insert(int(rng.integers(len(letters) + 1)), pick(rng, (*string.ascii_lowercase, *letters[:3])))
    at, draw = int(rng.integers(len(letters))), rng.random()
    if draw < 0.1 and letters[at] in _ACCENTED:
        letters[at] = pick(rng, _ACCENTED[letters[at]])
    elif draw > 0.9:
        letters[at] += pick(rng, "'-.&") if at < len(letters) - 1 else pick(rng, "!.,®™")
    return "".join(letters)


def phrase(rng: Rng, words: int) -> str:
    case = pick(rng, (str.upper, str.upper, str.upper, str.lower, str.title, str.title, str.capitalize))
    return case(" ".join(any_word(rng) for _ in range(words)))


def text_line(rng: Rng, text: str, font: Path | None, plain: bool = False) -> Mark:
    mask = set_line(rng, text, font, plain)
    return Mark(Mark.from_mask(mask, invent.tint(rng)).rgba, as_boxes([0, 0, 1, 1]))


def scaled(mark: Mark, height: float) -> Mark:
    rows = max(2, round(height))
    return Mark(resize(mark.rgba, max(2, round(rows * mark.aspect)), rows), mark.lettering)


def joined(pieces: Sequence[Mark], stacked: bool, gap: int, align: float = 0.5) -> Mark:
    """Marks above or beside each other, centred or, with `align`, flush with one edge."""
    along, across = (1, 0) if stacked else (0, 1)
    sizes = np.array([piece.rgba.shape[1::-1] for piece in pieces])
    corners = np.empty_like(sizes)
    corners[:, along] = np.cumsum(sizes[:, along] + gap) - sizes[:, along] - gap
    corners[:, across] = (sizes[:, across].max() - sizes[:, across]) * align
    whole = (corners + sizes).max(axis=0)
    rgba, lettering = np.zeros((whole[1], whole[0], 4), np.uint8), []
    for piece, corner, size in zip(pieces, corners, sizes, strict=True):
        rgba[corner[1] : corner[1] + size[1], corner[0] : corner[0] + size[0]] = piece.rgba
        lettering.append((piece.lettering * np.tile(size, 2) + np.tile(corner, 2)) / np.tile(whole, 2))
    return Mark(rgba, as_boxes(np.concatenate(lettering)))


def with_company(rng: Rng, name: Mark, fonts: Fonts, emblem: Mark) -> Mark:
    """`name` with a second line, a slogan or `emblem`. Its own lettering stays first."""
    height, width = name.rgba.shape[:2]
    draw = rng.random()
    if draw < 0.45:
        other = text_line(rng, phrase(rng, int(rng.integers(1, 3))), pick(rng, fonts))
        other = scaled(other, np.clip(width * rng.uniform(0.5, 1.2) / other.aspect, 0.3 * height, 1.3 * height))
    elif draw < 0.75:
        other = scaled(emblem, min(height * rng.uniform(1, 3.5), 1.2 * width / emblem.aspect))
    else:
        other = scaled(emblem, height * rng.uniform(0.9, 1.8) / max(1, emblem.aspect / 2))
    stacked, gap = draw < 0.75, int(height * rng.uniform(0.05, 0.4))
    if rng.random() < (0.7 if draw < 0.45 else 0.2):
        return joined([name, other], stacked, gap)
    both = joined([other, name], stacked, gap)
    return Mark(both.rgba, np.roll(both.lettering, -len(other.lettering), axis=0))


def on_plate(rng: Rng, content: Mark) -> Mark:
    """A badge: `content` on an oval, a rounded plate, a shield or some other shape, often with a rim."""
    height, width = content.rgba.shape[:2]
    roundness = pick(rng, (2, 2, 2, 1.3, 3, 6, 30))
    ring = np.column_stack([np.cos(_AROUND), np.sin(_AROUND)])
    ring /= np.linalg.norm(ring, roundness, axis=1, keepdims=True)
    if rng.random() < 0.3:
        ring *= 1 + 0.12 * (1 + np.cos(_AROUND * rng.integers(2, 13) + pick(rng, (0, np.pi))))[:, None]
    reach = np.array([width, height]) / 2 * 2 ** (0.8 / roundness) + min(width, height) * rng.uniform(0.08, 0.35)
    reach[1] = max(reach[1], reach[0] * pick(rng, (0, 0, 0.6, 1)))
    half = np.abs(ring * reach).max(axis=0).astype(int) + 4
    outline = [(ring * reach + half).astype(np.int32)]
    ink = mean_colour(content.rgba, content.rgba[..., 3] > 127)
    plate = contrasting(rng, ink, 90).tolist()
    rgba = np.full((2 * half[1], 2 * half[0], 4), [*plate, 0], np.uint8)
    cv2.fillPoly(rgba, outline, (*plate, 255), cv2.LINE_AA)
    if rng.random() < 0.6:
        rim = pick(rng, (ink, colour(rng))).tolist()
        cv2.polylines(rgba, outline, True, (*rim, 255), int(rng.integers(2, 8)), cv2.LINE_AA)
    left, top = half - np.array([width, height]) // 2
    window, cover = rgba[top : top + height, left : left + width], content.rgba[..., 3:] / 255
    window[:] = window * (1 - cover) + content.rgba * cover
    boxes = content.lettering * ([width, height] * 2) + [left, top] * 2
    return Mark(rgba, as_boxes(boxes / np.tile(2 * half, 2)))


def lettered_logo(rng: Rng, fonts: Fonts) -> Mark:
    mark = text_line(rng, phrase(rng, pick(rng, (1, 1, 1, 1, 2))), pick(rng, fonts))
    for _ in range(pick(rng, (0, 0, 0, 1, 1, 2))):
        mark = with_company(rng, mark, fonts, Mark.from_mask(invent.symbol(rng), invent.tint(rng)))
    return on_plate(rng, mark) if rng.random() < 0.3 and mark.aspect < 6 else mark


def running_text(rng: Rng, fonts: Fonts) -> Mark:
    """A few lines of small print, which is no logo."""
    font, words = pick(rng, fonts), int(rng.integers(3, 6))
    rows = [text_line(rng, phrase(rng, words).capitalize(), font, True) for _ in range(rng.integers(1, 5))]
    return joined(rows, True, int(rng.integers(5, 20)), pick(rng, (0, 0, 0.5)))


def chromed(rng: Rng, mark: Mark) -> Mark:
    """Bevelled bright metal that mirrors light and dark, with its shadow."""
    ink = mark.ink.astype(np.float32) / 255
    height, width = ink.shape
    bevel = max(1.0, float(np.sqrt(ink.size)) * log_uniform(rng, 0.008, 0.03))
    relief = blur(ink, bevel)
    tilt = (shifted(relief, rng.normal(0, 0.5) * bevel, bevel) - relief) * rng.uniform(3, 9)
    shine = 165 + 75 * np.sin(tilt + smooth_noise(rng, height, width, 3, 2)) * rng.uniform(0.6, 1.2)
    grey = (shine * ink).clip(0, 255).astype(np.uint8)
    alpha = np.maximum(ink, np.minimum(shifted(relief, 0, bevel) * 1.6, 1) * rng.uniform(0.4, 1))
    return Mark(cv2.merge([grey, grey, grey, (alpha * 255).astype(np.uint8)]), mark.lettering)


def guess_lettering(ink: Pixels) -> Boxes:
    """In artwork: the rows of four or more shapes that stand as letters do, in fractions of the picture."""
    _, _, stats, _ = cv2.connectedComponentsWithStats((ink > 127).view(np.uint8))
    rows: list[list[list[int]]] = []
    for x, y, width, height, _ in sorted(stats[1:].tolist()):
        if height < 6 or width > 2.5 * height:
            continue
        for row in rows:
            _, top, right, bottom = row[-1]
            low, high = sorted((height, bottom - top))
            if min(bottom, y + height) - max(top, y) > 0.65 * low > 0.36 * high and x - right < high:
                row.append([x, y, x + width, y + height])
                break
        else:
            rows.append([[x, y, x + width, y + height]])
    boxes = as_boxes([[*np.min(row, axis=0)[:2], *np.max(row, axis=0)[2:]] for row in rows if len(row) > 3])
    return boxes[boxes[:, 2] - boxes[:, 0] > 1.6 * (boxes[:, 3] - boxes[:, 1])] / as_boxes(ink.shape[::-1] * 2)
