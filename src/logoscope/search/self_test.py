"""Searching for each reference in its own picture."""

from dataclasses import replace

import numpy as np

from logoscope.core.detections import DEFAULT_MIN_SCORE
from logoscope.core.parallel import ordered_map
from logoscope.media.photos import Photo, flatten
from logoscope.recognition.gallery import Entry, Gallery
from logoscope.recognition.gallery_file import picture_pixels
from logoscope.search.open_set import GallerySpotter
from logoscope.search.photos import part_mentions

NOT_FOUND = "a search misses it even in its own picture; add another version of it, or a crop from a photo"


def finds_itself(spotter: GallerySpotter, entry: Entry) -> bool:
    """With a margin, on the ground that a search gives a transparent picture."""
    rgba = picture_pixels(entry.png)
    margin = max(rgba.shape) // 8
    pixels = flatten(np.pad(rgba, ((margin, margin), (margin, margin), (0, 0))))
    logos, _ = part_mentions(spotter.spot(Photo(pixels, *pixels.shape[1::-1])), DEFAULT_MIN_SCORE)
    return any(one.score >= DEFAULT_MIN_SCORE for one in logos)


def tested(gallery: Gallery) -> Gallery:
    """With a note for each reference that doesn't find itself, unless it has one that says why."""
    if all(entry.counter for entry in gallery.entries):
        return gallery
    spotter = GallerySpotter(gallery.portrayed())

    def test(entry: Entry) -> Entry:
        if entry.counter or entry.appearance.faults or finds_itself(spotter, entry):
            return entry
        return replace(entry, appearance=replace(entry.appearance, faults=(NOT_FOUND,)))

    return Gallery(ordered_map(test, gallery.entries), gallery.networks, gallery.names)
