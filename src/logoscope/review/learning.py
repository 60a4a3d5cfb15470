"""Improving a gallery from decisions."""

from logoscope.core.parallel import ordered_map
from logoscope.recognition.gallery import Gallery, Reference
from logoscope.review.decisions import Decision, Decisions
from logoscope.review.pictures import cut_box, reviewed_pictures, searched_picture


def improve_gallery(gallery: Gallery, decisions: Decisions) -> Gallery:
    """`gallery` with each accepted crop as a reference, and each rejected one as a counter-example of its brand.

    Doing it again adds nothing twice, and a crop whose decision has changed keeps only its new meaning.
    """

    def reference(made: tuple[str, Decision]) -> Reference:
        source, decision = made
        picture = searched_picture(decisions.run, source, decision.time)
        return Reference(decision.brand, cut_box(picture, decision.found.box), decision.verdict == "rejected")

    standing = [(result.source, decision) for result, made in reviewed_pictures(decisions) for decision in made]
    learned = Gallery((), gallery.embedder).extended(ordered_map(reference, standing))
    crops = {entry.png for entry in learned.entries}
    return Gallery((entry for entry in gallery.entries if entry.png not in crops), gallery.embedder).merged(learned)
