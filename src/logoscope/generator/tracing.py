"""Tracing a picture on transparency into SVG outlines."""

from collections.abc import Iterable, Iterator, Sequence

import cv2
import numpy as np
from PIL import Image

from logoscope.core.arrays import Floats, Pixels
from logoscope.generator.card import Colour

TRACED_SIDE = 1024  # Outlines are followed at this size, between the pixels of a smaller picture.
_TOLERANCE = 1.1
_SPECK_AREA = 24
_CORNER_COSINE = 0.55  # An outline that turns by more than about 55° keeps its corner.
_ROUNDING = 14  # how far before and after a gentler turn its curve reaches
_COLOURS = 5


def _point(xy: Sequence[float]) -> str:
    return f"{xy[0]:.1f} {xy[1]:.1f}"


def _outline(corners: Floats, rounding: float) -> str:
    """A closed polygon as path data, its gentle turns rounded."""
    edges = np.roll(corners, -1, axis=0) - corners
    lengths = np.linalg.norm(edges, axis=1, keepdims=True).clip(1e-6)
    directions = edges / lengths
    reach = directions * np.minimum(lengths / 2, rounding)
    gentle = (directions * np.roll(directions, 1, axis=0)).sum(axis=1) > _CORNER_COSINE
    before, after = corners - np.roll(reach, 1, axis=0), corners + reach
    steps = [
        f"{_point(start)}Q{_point(corner)} {_point(end)}" if curved else _point(corner)
        for start, corner, end, curved in zip(before.tolist(), corners.tolist(), after.tolist(), gentle, strict=True)
    ]
    return f"M{'L'.join(steps)}Z"


def filled_path(polygons: Iterable[Floats], colour: Sequence[int], rounding: float = _ROUNDING) -> str:
    data = "".join(_outline(polygon.astype(float), rounding) for polygon in polygons)
    return f'<path fill="#{bytes(colour).hex()}" fill-rule="evenodd" d="{data}"/>'


def _path(mask: Pixels, colour: Sequence[int]) -> str:
    fine = cv2.resize(mask, (TRACED_SIDE, TRACED_SIDE), interpolation=cv2.INTER_CUBIC)
    # Outlines run through the centres of the outermost pixels; growing the mask by one puts them on its edge.
    grown = cv2.dilate((fine > 127).view(np.uint8), np.ones((2, 2), np.uint8))
    contours = cv2.findContours(grown, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]
    polygons = (cv2.approxPolyDP(line, _TOLERANCE, True) for line in contours if cv2.contourArea(line) >= _SPECK_AREA)
    return filled_path((polygon[:, 0] for polygon in polygons), colour)


def _layers(rgba: Pixels) -> Iterator[str]:
    """Commonest colour first. Each layer also lies under those after it, so that no seams show."""
    visible = rgba[..., 3] > 127
    if not visible.any():
        return
    palette = Image.fromarray(rgba[visible][None, :, :3]).quantize(_COLOURS)
    labels = np.asarray(Image.fromarray(rgba[..., :3]).quantize(palette=palette, dither=Image.Dither.NONE))
    colours = np.reshape(palette.getpalette() or [], (-1, 3))
    counts = np.bincount(labels[visible])
    mask = rgba[..., 3]
    for label in np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]:
        yield _path(mask, colours[label].tolist())
        mask = mask * (labels != label)


def document(paths: Iterable[str], side: int, ground: Colour | None) -> str:
    box = TRACED_SIDE
    lines = [f'<svg xmlns="http://www.w3.org/2000/svg" width="{side}" height="{side}" viewBox="0 0 {box} {box}">']
    if ground is not None:
        lines.append(f'<rect width="{box}" height="{box}" fill="#{bytes(ground).hex()}"/>')
    return "\n".join([*lines, *paths, "</svg>\n"])


def trace(rgba: Pixels, ground: Colour | None = None) -> str:
    """A square picture as an SVG document of filled paths, on `ground` if there is one."""
    return document(_layers(rgba), len(rgba), ground)
