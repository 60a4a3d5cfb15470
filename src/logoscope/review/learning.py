"""Improving a gallery from decisions."""

from collections.abc import Iterator
from contextlib import suppress

from logoscope.core.arrays import Pixels
from logoscope.core.errors import LogoscopeError
from logoscope.core.parallel import ordered_map
from logoscope.media.crops import shrink
from logoscope.recognition.gallery import Gallery, Reference
from logoscope.review.decision import Decision
from logoscope.review.decisions import Decisions
from logoscope.review.edits import Edits, picture_key, picture_of, pixels_key
from logoscope.review.pictures import cut_box, reviewed_pictures, searched_picture
from logoscope.search.folder import Run

_LONG_SIDE = 1024  # A gallery keeps a picture of this size as it is, so a crop can be known again by its pixels.


def improve_gallery(gallery: Gallery, decisions: Decisions, edits: Edits | None = None) -> Gallery:
    """`gallery` with each accepted crop as a reference, and each rejected one as a counter-example of its brand.

    It follows the decisions as they stand: doing it again adds nothing twice, a crop whose decision has changed keeps
    only its new meaning, and one whose decision was taken back goes. `edits` are those made since the search.
    """
    edits = edits or Edits()
    made = [
        (result.source, one)
        for result, standing in reviewed_pictures(decisions)
        for one in map(decisions.as_made, standing)
        if one.verdict == "accepted" or not one.missed  # Rejecting a box that one drew says nothing about its content.
    ]
    crops = list(ordered_map(lambda pair: _crop(decisions.run, *pair), made))
    wanted = {}
    for (_, decision), crop in zip(made, crops, strict=True):
        key, counter = pixels_key(crop), decision.verdict == "rejected"
        if (brand := edits.name_now(decision.brand, gallery.brands)) and (key, counter) not in edits.removed:
            wanted[key, brand, counter] = Reference(brand, crop, counter)
    crops += _former_crops(decisions)
    keys, sizes = set(map(pixels_key, crops)), {crop.shape[1::-1] for crop in crops}
    alike = ((picture_key(entry), entry) for entry in gallery.entries if picture_of(entry).size in sizes)
    learned = [((key, entry.brand, entry.counter), entry) for key, entry in alike if key in keys]
    known = {meaning for meaning, _ in learned}
    kept = gallery.without(entry for meaning, entry in learned if meaning not in wanted)
    return kept.extended(reference for meaning, reference in wanted.items() if meaning not in known)


def _crop(run: Run, source: str, decision: Decision) -> Pixels:
    return shrink(cut_box(searched_picture(run, source, decision.time), decision.place), _LONG_SIDE)


def _former_crops(decisions: Decisions) -> Iterator[Pixels]:
    """Of decisions that no longer teach, as far as their files can still be read."""
    former = [*decisions.withdrawn, *(one for one in decisions if one.missed and one.verdict == "rejected")]
    contents = {one.content for one in former}
    records = decisions.run.records() if former else ()
    sources = {record["sha256"]: record["source"] for record in records if record.get("sha256") in contents}
    for one in former:
        with suppress(LogoscopeError):
            yield _crop(decisions.run, sources.get(one.content, one.source), one)
