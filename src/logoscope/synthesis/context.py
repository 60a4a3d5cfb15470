"""Which backgrounds suit a brand: those of the five kinds of place that its example photos show most often."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from logoscope.core.arrays import Floats
from logoscope.core.errors import LogoscopeError, UnreadableFileError
from logoscope.core.parallel import ordered_map
from logoscope.media.discovery import logo_files, photo_files
from logoscope.media.photos import read_photo
from logoscope.synthesis.places import SIDE, PlaceClassifier, describe

_TOP_PLACES = 5
_MOST_EXAMPLES = 300  # of a brand, as in the paper
_MOST_OF_A_PLACE = 100  # to fit the classifier on


@dataclass(frozen=True)
class Context:
    places: tuple[str, ...]  # commonest first
    backgrounds: Sequence[Path]


def _spread_over(paths: Sequence[Path], most: int) -> list[Path]:
    return [paths[index * len(paths) // min(most, len(paths))] for index in range(min(most, len(paths)))]


def _described(paths: Sequence[Path], unreadable: dict[Path, str]) -> Iterator[tuple[Path, Floats]]:
    def features(path: Path) -> Floats | None:
        try:
            return describe(read_photo(path, 2 * SIDE).pixels)
        except UnreadableFileError as error:
            unreadable[path] = error.cause
            return None

    described = zip(paths, ordered_map(features, paths), strict=True)
    return ((path, vector) for path, vector in described if vector is not None)


def place_photos(folder: Path) -> dict[str, list[Path]]:
    """The photos of each place, which is named after the folder that holds them."""
    photos = defaultdict(list)
    for path in photo_files(folder):
        if path.parent != folder:
            photos[path.parent.relative_to(folder).as_posix()].append(path)
    if len(photos) < 2:
        raise LogoscopeError(
            f"{folder} has no sub-folders of photos for two or more kinds of place; name such a folder with --places"
        )
    return photos


class _Sorter:
    """Names the place that a photo shows."""

    def __init__(self, photos: Mapping[str, Sequence[Path]], unreadable: dict[Path, str]) -> None:
        self._unreadable = unreadable
        place_of = {path: place for place, paths in photos.items() for path in _spread_over(paths, _MOST_OF_A_PLACE)}
        features = dict(_described(list(place_of), unreadable))
        self._names, numbers = np.unique([place_of[path] for path in features], return_inverse=True)
        if len(self._names) < 2:
            raise LogoscopeError("fewer than two kinds of place have a photo that can be read")
        self._classifier = PlaceClassifier.fit(features.values(), numbers)

    def sort(self, paths: Sequence[Path]) -> dict[str, list[Path]]:
        photos = defaultdict(list)
        for path, features in _described(paths, self._unreadable):
            photos[str(self._names[self._classifier.scores([features]).argmax()])].append(path)
        return photos


def _example_photos(examples: Path, brands: Sequence[str]) -> dict[str, list[Path]]:
    """A single brand's photos need no sub-folder."""
    files = {name.casefold(): paths for name, paths in logo_files(examples).items()}
    missing = [brand for brand in brands if brand.casefold() not in files]
    if missing and len(brands) == 1 and all(path.parent == examples for paths in files.values() for path in paths):
        return {brands[0]: photo_files(examples)}
    if missing:
        raise LogoscopeError(f"{examples} has no sub-folder of example photos for {', '.join(missing)}")
    return {brand: files[brand.casefold()] for brand in brands}


def choose_contexts(
    brands: Sequence[str], examples: Path, places: Path, backgrounds: Sequence[Path] | None, unreadable: dict[Path, str]
) -> dict[str, Context]:
    """Each brand's commonest places among those that have backgrounds. Broken photos are noted in `unreadable`.

    The classifier is fit on `places` and sorts `backgrounds`; without them, the photos of the places are used.
    """
    example_photos, stock = _example_photos(examples, brands), place_photos(places)
    sorter = _Sorter(stock, unreadable)
    if backgrounds is not None:
        stock = sorter.sort(backgrounds)
    contexts = {}
    for brand, photos in example_photos.items():
        seen = Counter({place: len(own) for place, own in sorter.sort(_spread_over(photos, _MOST_EXAMPLES)).items()})
        if not seen:
            raise LogoscopeError(f"no example photo of {brand} in {examples} can be read")
        ranked = [place for place, _ in seen.most_common()]
        top = [place for place in ranked if place in stock][:_TOP_PLACES]
        if not top:
            raise LogoscopeError(f"no background shows a place where {brand} appears: {', '.join(ranked[:10])}")
        contexts[brand] = Context(tuple(top), [path for place in top for path in stock[place]])
    return contexts
