"""What is compared of a mark: the verifier's vectors for the whole and its parts, and its names."""

from collections.abc import Iterable, Sequence
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from logoscope.core.arrays import Boxes, Floats, Indices, Pixels
from logoscope.core.boxes import as_boxes, iou, suppress
from logoscope.index.similar.names import Name, distinct, names_of
from logoscope.media.artwork import cut_out
from logoscope.media.artwork.marks import Mark
from logoscope.media.crops import resize
from logoscope.recognition.describe import embedder
from logoscope.recognition.enrolment import Appearance, Form, Inscription
from logoscope.recognition.enrolment.parts import find_parts, read_inscriptions
from logoscope.recognition.enrolment.renderings import render_artwork, render_crop
from logoscope.recognition.name.verifier import DIMENSIONS, SIDE, square_crop
from logoscope.recognition.networks import Networks

_UPRIGHT = [(0, False)]
_NO_SKETCHES = np.zeros((0, embedder.DIMENSIONS), np.float16)
_PIECES = 3
_WIDER = 3  # A squarish logo is also compared at this many times its width, as if its letters were not condensed.


class Part(IntEnum):
    WHOLE = 0
    SYMBOL = 1
    PIECE = 2  # its lettering, or anything else in it that may be a mark by itself


_PART_OF = {Form.WHOLE: Part.WHOLE, Form.SYMBOL: Part.SYMBOL, Form.NAME: Part.PIECE}


class Traits(NamedTuple):
    vectors: Floats
    parts: Indices  # for each vector
    names: Sequence[Name]
    sketches: Floats = _NO_SKETCHES  # in the embedder's space, which is all that an index has of a picture

    def called(self, given: Iterable[str]) -> "Traits":
        return self._replace(names=distinct([*names_of(given, ()), *self.names]))


def unseen_traits(names: Sequence[Name]) -> Traits:
    return Traits(np.zeros((0, DIMENSIONS), np.float16), np.zeros(0, np.int8), names)


def _traits(vectors: Floats, parts: list[Part], lines: Sequence[Inscription]) -> Traits:
    """A mark with no lettering is its own symbol. The first vector is the whole's."""
    if Part.SYMBOL not in parts and not any(line.clarity > 0.5 and len(line.text) > 2 for line in lines):
        vectors, parts = np.concatenate([vectors, vectors[:1]]), [*parts, Part.SYMBOL]
    return Traits(vectors.astype(np.float16), np.array(parts, np.int8), names_of((), lines))


def enrolled_traits(appearance: Appearance) -> Traits:
    """Of a gallery's reference. Its portraits start with the whole's, and end with one for each other form."""
    forms = list(dict.fromkeys(appearance.forms.tolist()))
    rows = [0, *range(1 - len(forms), 0)]
    return _traits(appearance.portraits[rows], [_PART_OF[form] for form in forms], appearance.inscriptions)


def _whole_box(pixels: Pixels) -> Boxes:
    return as_boxes([0, 0, *pixels.shape[1::-1]])[0]


def _part_crop(form: Form, box: Boxes, mark: Mark | None, rgb: Pixels) -> Pixels:
    if mark is None or form == Form.NAME:
        return square_crop(rgb, box * np.tile(rgb.shape[1::-1], 2))
    symbol = mark.piece(box).on_paper()
    return square_crop(symbol, _whole_box(symbol))


def _further_crops(rgb: Pixels, networks: Networks) -> list[tuple[Part, Pixels]]:
    """A logo may hold someone's mark among other things, or squash it."""
    found = networks.finder.propose(rgb)
    boxes = np.concatenate([_whole_box(rgb)[None], found.boxes])
    pieces = boxes[suppress(iou(boxes, boxes) > 0.5, -np.arange(len(boxes)), 1 + _PIECES)[1:]]
    crops = [(Part.PIECE, square_crop(rgb, box)) for box in pieces]
    if 0.5 < (aspect := rgb.shape[1] / rgb.shape[0]) < 2:
        wide = resize(rgb, _WIDER * SIDE, round(SIDE / aspect))
        crops.append((Part.WHOLE, square_crop(wide, _whole_box(wide))))
    return crops


def traits_of(rgba: Pixels, networks: Networks, closely: bool = False) -> Traits:
    """Of artwork, or of a photo of a mark. The one logo that is asked about is looked at `closely`."""
    artwork = cut_out(rgba)
    mark = None if artwork is None else Mark.from_rgba(artwork)
    rgb = mark.on_paper() if mark else np.ascontiguousarray(rgba[..., :3])
    lines = read_inscriptions(rgb, networks.finder, networks.reader)
    (whole,) = render_artwork(mark, _UPRIGHT) if mark else render_crop(rgb, _UPRIGHT)
    crops = [(Part.WHOLE, square_crop(whole.pictures[0], whole.box))]
    crops += [(_PART_OF[form], _part_crop(form, box, mark, rgb)) for form, box in find_parts(lines, mark).items()]
    crops += _further_crops(rgb, networks) if closely else []
    vectors = networks.verifier.embed(np.stack([crop for _, crop in crops]))
    traits = _traits(vectors, [part for part, _ in crops], lines)
    if not closely:
        return traits
    return traits._replace(sketches=networks.embedder.embed(networks.embedder.cut(whole.pictures[0], whole.box))[0])
