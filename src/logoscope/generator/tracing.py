"""Tracing a picture on transparency into SVG outlines."""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np
from PIL import Image

from logoscope.core.arrays import Floats, Pixels
from logoscope.generator.card import Colour

_TRACED_SIDE = 1024  # Outlines are followed at this size, between the pixels of a smaller picture.
_TOLERANCE = 1.1
_SPECK_AREA = 24
_CORNER_COSINE = 0.55  # An outline that turns by more than about 55° keeps its corner.
_ROUNDING = 14  # how far before and after a gentler turn its curve reaches
_COLOURS = 5


def _point(xy: Floats) -> str:
    return f"{xy[0]:.1f} {xy[1]:.1f}"


def _outline(corners: Floats) -> str:
    """A closed polygon as path data, its gentle turns rounded."""
    edges = np.roll(corners, -1, axis=0) - corners
    lengths = np.linalg.norm(edges, axis=1, keepdims=True).clip(1e-6)
    directions = edges / lengths
    reach = directions * np.minimum(lengths / 2, _ROUNDING)
    gentle = (directions * np.roll(directions, 1, axis=0)).sum(axis=1) > _CORNER_COSINE
    steps = [
        f"{_point(corner - reach[at - 1])}Q{_point(corner)} {_point(corner + reach[at])}"
        if gentle[at]
        else _point(corner)
        for at, corner in enumerate(corners)
    ]
    return f"M{'L'.join(steps)}Z"


def _path(mask: Pixels, colour: Sequence[int]) -> str:
    fine = cv2.resize(mask, (_TRACED_SIDE, _TRACED_SIDE), interpolation=cv2.INTER_CUBIC)
    # Outlines run through the centres of the outermost pixels; growing the mask by one puts them on its edge.
    grown = cv2.dilate((fine > 127).view(np.uint8), np.ones((2, 2), np.uint8))
    contours = cv2.findContours(grown, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]
    polygons = (cv2.approxPolyDP(line, _TOLERANCE, True) for line in contours if cv2.contourArea(line) >= _SPECK_AREA)
    data = "".join(_outline(polygon[:, 0].astype(float)) for polygon in polygons)
    return f'<path fill="#{bytes(colour).hex()}" fill-rule="evenodd" d="{data}"/>'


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


def trace(rgba: Pixels, ground: Colour | None = None) -> str:
    """A square picture as an SVG document of filled paths, on `ground` if there is one."""
    side, box = len(rgba), _TRACED_SIDE
    lines = [f'<svg xmlns="http://www.w3.org/2000/svg" width="{side}" height="{side}" viewBox="0 0 {box} {box}">']
    if ground is not None:
        lines.append(f'<rect width="{box}" height="{box}" fill="#{bytes(ground).hex()}"/>')
    return "\n".join([*lines, *_layers(rgba), "</svg>\n"])
