"""Enrolling one reference, and testing the result against the reference itself and against plain shapes."""

from typing import NamedTuple

import numpy as np

from logoscope.core.arrays import Boxes, Floats, Pixels
from logoscope.core.boxes import as_boxes, log_aspect
from logoscope.media.artwork import cut_out
from logoscope.media.artwork.marks import Mark
from logoscope.recognition.enrolment import POSES, Appearance, Form, plain_shapes
from logoscope.recognition.enrolment.parts import find_parts, read_inscriptions
from logoscope.recognition.enrolment.portraits import Portraits
from logoscope.recognition.enrolment.renderings import Rendering, render_artwork, render_crop
from logoscope.recognition.name.verifier import DIMENSIONS, square_crop
from logoscope.recognition.networks import Networks

# Into `POSES`. A name isn't mirrored, and steep ones are left to the reader.
_POSES_OF = {Form.WHOLE: range(len(POSES)), Form.NAME: (0, 1, 2), Form.SYMBOL: (0, 1, 2, 8, 9, 10)}
_SAME = 0.72  # the least similarity of a one-colour print to the logo's own colours
_PLAIN = 0.8  # the most similarity to a plain shape
_LEAST_SIDE = 12


class _Views(NamedTuple):
    vectors: Floats
    log_aspects: Floats
    portraits: list[Pixels]  # for the verifier
    plain: str | None  # the shape that the form can't be told from


def _unit(vectors: Floats) -> Floats:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def _views(renderings: list[Rendering], networks: Networks) -> _Views:
    """Each pose's colourings are averaged. One that has lost the logo, as a badge's silhouette has, is left out."""
    embedder, (pictures, box) = networks.embedder, renderings[0]
    upright = embedder.embed(np.concatenate([embedder.cut(picture, box) for picture in pictures]))[0]
    plainness = upright @ plain_shapes.plain_shapes(embedder).T
    faithful = (upright @ upright[0] > _SAME) & (plainness.max(axis=1) <= max(_PLAIN, plainness[0].max() + 0.05))
    used = np.flatnonzero(faithful).tolist()
    crops = [embedder.cut(posed.pictures[at], posed.box) for posed in renderings[1:] for at in used[:2]]
    turned = embedder.embed(np.concatenate(crops))[0].reshape(len(renderings) - 1, len(used[:2]), -1)
    return _Views(
        _unit(np.concatenate([upright[used].mean(axis=0, keepdims=True), turned.mean(axis=1)])),
        log_aspect(np.concatenate([posed.box for posed in renderings])),
        [square_crop(pictures[at], box) for at in used[:2]],
        plain_shapes.NAMES[plainness[0].argmax()] if plainness[0].max() > _PLAIN else None,
    )


def _piece(pixels: Pixels, box: Boxes) -> Pixels:
    left, top, right, bottom = (box * (pixels.shape[1::-1] * 2)).round().astype(int)
    return np.ascontiguousarray(pixels[top : max(bottom, top + 1), left : max(right, left + 1)])


def _render(form: Form, box: Boxes, mark: Mark | None, rgb: Pixels) -> list[Rendering]:
    poses = [POSES[at] for at in _POSES_OF[form]]
    if mark is None:
        return render_crop(_piece(rgb, box), poses)
    if form == Form.WHOLE:
        return render_artwork(mark, poses)
    piece = _piece(mark.rgba, box)
    if (piece[..., 3] > 200).mean() > 0.9:  # a name on its badge
        return render_crop(_piece(rgb, box), poses)
    return render_artwork(Mark.from_rgba(piece), poses) if piece[..., 3].max() > 64 else []


def study_logo(rgba: Pixels, networks: Networks) -> Appearance:
    """From artwork, or from a crop of a photo."""
    artwork = cut_out(rgba)
    mark = None if artwork is None else Mark.from_rgba(artwork)
    rgb = mark.on_paper() if mark else np.ascontiguousarray(rgba[..., :3])
    inscriptions = read_inscriptions(rgb, networks.finder, networks.reader)
    boxes = {Form.WHOLE: as_boxes([0, 0, 1, 1])[0], **find_parts(inscriptions, mark)}
    rendered = {form: _render(form, box, mark, rgb) for form, box in boxes.items()}
    forms = {form: _views(renderings, networks) for form, renderings in rendered.items() if renderings}
    forms = {form: views for form, views in forms.items() if form == Form.WHOLE or not views.plain}
    faults = []
    if shape := forms[Form.WHOLE].plain:
        faults.append(f"it is hard to tell from a plain {shape}, so it may be missed; add one with more detail")
    if min(rgb.shape[:2]) < _LEAST_SIDE:
        faults.append(f"it has only {rgb.shape[1]} × {rgb.shape[0]} pixels; add a larger one")
    colourings = {Form.WHOLE: 2 if mark else 1, Form.NAME: 1, Form.SYMBOL: 1}
    portraits = [portrait for form, views in forms.items() for portrait in views.portraits[: colourings[form]]]
    return Appearance(
        views=np.concatenate([views.vectors for views in forms.values()]).astype(np.float16),
        forms=np.array([form for form in forms for _ in _POSES_OF[form]], np.int8),
        poses=np.array([pose for form in forms for pose in _POSES_OF[form]], np.int8),
        log_aspects=np.concatenate([views.log_aspects for views in forms.values()]).astype(np.float16),
        portrayal=Portraits(np.stack(portraits), networks),
        inscriptions=inscriptions,
        faults=tuple(faults),
    )


def study_mistake(rgba: Pixels, networks: Networks) -> Appearance:
    """A counter-example is taken exactly as a search cuts it, so that the same box is known again."""
    rgb, box = np.ascontiguousarray(rgba[..., :3]), as_boxes([0, 0, *rgba.shape[1::-1]])
    views, first = networks.embedder.embed(networks.embedder.cut(rgb, box))[0], np.zeros(1, np.int8)
    portraits = np.zeros((0, DIMENSIONS), np.float16)
    return Appearance(views.astype(np.float16), first, first, log_aspect(box).astype(np.float16), portraits)
