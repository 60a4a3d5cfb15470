"""A lettering as a field: each pixel's signed distance to the outline, positive in ink. Its zero level is sharp at any
size.

Distances are in cells. A cell is a pixel of the network, which sees every logo, real or drawn, at about one area.
"""

import math
from collections.abc import Iterable
from itertools import groupby
from typing import NamedTuple

import cv2
import numpy as np

from logoscope.core.arrays import Floats, Pixels
from logoscope.generator.named.faces import stem_width
from logoscope.generator.named.layout import lay_out
from logoscope.generator.named.ornaments import Kind, Ornament
from logoscope.generator.named.thorns import thorns
from logoscope.generator.named.traits import Dice, Traits
from logoscope.media.crops import resize

AREA = 14_000  # of a logo's box, in cells
BLOCK = 8  # The sides of a field are whole numbers of so many cells.

_MARGIN = 6  # cells
_INKED = 165  # A logo's mask is a little bolder than the logo.
_CAPITALS = 30, 72  # their least and greatest height in cells
_CLEARANCE = 0.17  # between the letters and an ornament, in capitals


class Field(NamedTuple):
    distances: Floats
    zoom: int  # pixels to a cell
    ornament: Floats | None = None  # positive on the ornament's side of the gap between it and the letters

    def cells(self) -> Floats:
        rows, columns = self.distances.shape
        return cv2.resize(self.distances, (columns // self.zoom, rows // self.zoom), interpolation=cv2.INTER_AREA)


def _padded(side: float) -> int:
    return math.ceil((side + 2 * _MARGIN) / BLOCK) * BLOCK


def _distances(mask: Pixels) -> Floats:
    """In pixels. A slight blur takes the pixels' steps out of the outline."""
    inside, outside = (cv2.distanceTransform(side, cv2.DIST_L2, cv2.DIST_MASK_5) for side in (mask, 1 - mask))
    return cv2.GaussianBlur(inside - outside + (0.5 - mask.astype(np.float32)), (5, 5), 0.9)


def _finished(distances: Floats, traits: Traits, stem: float) -> Floats:
    """With a line around the letters, or with their lit side cut out. `stem` is a stem's width in pixels."""
    if traits.bevelled >= 0.5:
        smooth = cv2.GaussianBlur(distances, (0, 0), max(stem / 30, 0.6))
        lit = cv2.Sobel(smooth, cv2.CV_32F, 1, 0, scale=0.11) + cv2.Sobel(smooth, cv2.CV_32F, 0, 1, scale=0.06)
        distances = np.minimum(distances, np.maximum(0.16 * stem - distances, (0.1 - lit) * stem / 12))
    if traits.outlined >= 0.5:
        distances = np.maximum(distances, 0.075 * stem - np.abs(distances + 0.27 * stem))
    return distances


class Drawing:
    """A name as polygons, in which a capital is 1 tall."""

    def __init__(
        self, lines: tuple[str, ...], face: str, traits: Traits, dice: Dice, ornament: Ornament | None = None
    ) -> None:
        layout = lay_out(lines, face, traits, dice)
        letters = [[layout.bent(letter, contour) for contour in letter.glyph.contours] for letter in layout.letters]
        self._shapes = letters + [[polygon] for polygon in thorns(layout, face, dice)]
        points = np.concatenate([contour for shape in letters for contour in shape])
        self._ornament = ornament.strokes(points) if ornament else []
        outlines = [contour for shape in self._shapes for contour in shape]
        points = np.concatenate([*outlines, *(stroke.points for stroke in self._ornament if stroke.inked)])
        self.extent, self.middle = np.ptp(points, axis=0), (points.min(axis=0) + points.max(axis=0)) / 2
        self.lines: list[tuple[str, Floats]] = []  # each one's text, and two corners of the box of its letters
        for _, row in groupby(zip(layout.letters, letters, strict=True), lambda pair: pair[0].line):
            own, shapes = zip(*row, strict=True)
            points = np.concatenate([contour for shape in shapes for contour in shape])
            corners = np.percentile(points, [[0, 3], [100, 97]], axis=0).diagonal(axis1=1, axis2=2)
            self.lines.append(("".join(letter.source for letter in own), corners))

    @staticmethod
    def scale(capital: float) -> Floats:
        return np.array([capital, -capital])

    def _painted(self, shapes: Iterable[tuple[list[Floats], bool]], capital: float, columns: int, rows: int) -> Pixels:
        mask, scale = np.zeros((rows, columns), np.uint8), self.scale(capital) * 16
        offset = (np.array([columns, rows]) / 2 - 0.5) * 16 - self.middle * scale + 0.5
        for shape, inked in shapes:
            cv2.fillPoly(mask, [(contour * scale + offset).astype(np.int32) for contour in shape], int(inked), shift=4)
        return mask

    def mask(self, capital: float, columns: int, rows: int) -> Pixels:
        """Of the letters and their thorns: centred, with 1 for ink."""
        return self._painted(((shape, True) for shape in self._shapes), capital, columns, rows)

    def ornament_mask(self, capital: float, columns: int, rows: int, cleared: bool) -> Pixels:
        """If `cleared`, none of it shows between the letters."""
        corners = np.concatenate([corners for _, corners in self.lines])
        (left, low), (right, high) = corners.min(axis=0), corners.max(axis=0)
        band = np.array([(left, low), (right, low), (right, high), (left, high)])
        shapes = [([points], inked) for points, inked in self._ornament] + [([band], False)] * cleared
        return self._painted(shapes, capital, columns, rows)


def drawn_field(
    lines: tuple[str, ...], face: str, traits: Traits, dice: Dice, side: int, ornament: Ornament | None = None
) -> Field:
    """A name in a font, with about `side` pixels along its longer side."""
    drawing = Drawing(lines, face, traits, dice, ornament)
    capital = float(np.clip(math.sqrt(AREA / np.prod(drawing.extent)), *_CAPITALS))
    columns, rows = map(_padded, drawing.extent * capital)
    zoom = max(round(side / max(columns, rows)), 2)
    page = capital * zoom, columns * zoom, rows * zoom
    stem = float(np.clip(stem_width(face), 0.16, 0.26)) * capital * zoom
    distances = _finished(_distances(drawing.mask(*page)) - 0.4, traits, stem)  # Filling adds the outline's pixels.
    if ornament and ornament.kind is Kind.PLATE:
        distances = np.minimum(_distances(drawing.ornament_mask(*page, cleared=False)), -distances)
    elif ornament:
        around = _distances(drawing.ornament_mask(*page, cleared=True))
        gap = _CLEARANCE * page[0]
        return Field(np.maximum(distances, np.minimum(around, -distances - gap)) / zoom, zoom, -distances - gap / 2)
    return Field(distances / zoom, zoom)


def worn(field: Field, push: Floats, growth: Floats) -> Field:
    """With the network's changes, which are in cells and far coarser than the field."""
    rows, columns = field.distances.shape
    across, down, grown = (
        cv2.resize(part, (columns, rows), interpolation=cv2.INTER_CUBIC) for part in (*(push * field.zoom), growth)
    )
    across, down = across + np.arange(columns, dtype=np.float32), down + np.arange(rows, dtype=np.float32)[:, None]
    pushed = cv2.remap(field.distances, across, down, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    return field._replace(distances=pushed + grown)


def ink_cells(mask: Pixels, aspect: float, zoom: int = 1) -> Pixels:
    """A real logo's tightly cropped ink, on the grid of a field."""
    width, height = max(round(math.sqrt(AREA * aspect)), 1), max(round(math.sqrt(AREA / aspect)), 1)
    across, down = (_padded(width) - width) * zoom, (_padded(height) - height) * zoom
    rims = (down // 2, down - down // 2), (across // 2, across - across // 2)
    return np.pad(resize(mask, width * zoom, height * zoom), rims)


def real_cells(mask: Pixels, aspect: float) -> Floats:
    """A real logo's distances, a value a cell."""
    zoom = 3
    return Field(_distances((ink_cells(mask, aspect, zoom) > _INKED).view(np.uint8)) / zoom, zoom).cells()
