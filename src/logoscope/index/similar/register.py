"""The marks that a logo is compared with."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from logoscope.core.arrays import Pixels
from logoscope.core.errors import LogoscopeError, UnreadableFileError
from logoscope.core.likeness import Measure
from logoscope.core.parallel import ordered_map
from logoscope.index.similar.ranking import Ranker
from logoscope.index.similar.traits import Traits, enrolled_traits, traits_of, unseen_traits
from logoscope.media.artwork import read_artwork
from logoscope.media.discovery import logo_files
from logoscope.recognition.gallery import Gallery
from logoscope.recognition.name.calibration import Calibration
from logoscope.recognition.networks import Networks

Progress = Callable[[int, int], None]  # done, total


class Registered(NamedTuple):
    brand: str
    source: str  # its file, or a gallery's id for the reference; empty for a name with no picture
    picture: Callable[[], Pixels] | None  # may raise `UnreadableFileError`
    traits: Traits

    @classmethod
    def of(cls, brand: str, source: str, picture: Callable[[], Pixels] | None, traits: Traits) -> "Registered":
        return cls(brand, source, picture, traits.called([brand]))


@dataclass(frozen=True)
class LookAlike:
    """A brand's nearest mark. Scores run from 0 to 1, and are None where there is nothing to compare."""

    brand: str
    likeness: float
    whole: float | None
    symbol: float | None
    name: float | None
    source: str
    picture: Callable[[], Pixels] | None = field(default=None, compare=False, repr=False)


class LookAlikes(list[LookAlike]):
    """Best first."""

    def __init__(self, found: Iterable[LookAlike], register: "Marks") -> None:
        super().__init__(found)
        self.compared = len(register)  # marks
        self.faults = register.faults  # each file of the register that could not be read, with the cause
        self.notes = register.notes


class Marks:
    """A register in memory. Threads may share it."""

    def __init__(
        self, marks: Sequence[Registered], networks: Networks, faults: Sequence[str] = (), notes: Sequence[str] = ()
    ) -> None:
        if not marks:
            raise LogoscopeError(
                f"no mark of the register can be read: {faults[0]}" if faults else "the register holds no mark"
            )
        self.networks, self._marks = networks, marks
        self.faults, self.notes = tuple(faults), tuple(notes)
        self._ranker = Ranker([mark.traits for mark in marks], Calibration.load())

    def __len__(self) -> int:
        return len(self._marks)

    def nearest(self, logo: Traits, top: int, by: Measure) -> LookAlikes:
        scores = self._ranker.score(logo)
        ranks, found = getattr(scores, by), {}
        for at in np.lexsort((-scores.likeness, -ranks))[: np.count_nonzero(~np.isnan(ranks))]:
            if (mark := self._marks[at]).brand not in found:
                likeness, *others = (round(float(column[at]), 3) for column in scores)
                whole, symbol, name = (None if np.isnan(score) else score for score in others)
                found[mark.brand] = LookAlike(mark.brand, likeness, whole, symbol, name, mark.source, mark.picture)
                if len(found) == top:
                    break
        return LookAlikes(found.values(), self)


def gallery_marks(gallery: Gallery) -> Marks:
    marks = [
        Registered.of(
            entry.brand,
            entry.id,
            partial(read_artwork, entry.png),
            enrolled_traits(entry.appearance).called(gallery.names.get(entry.brand, ())),
        )
        for entry in gallery.entries
        if not entry.counter
    ]
    unpictured = sorted(gallery.names.keys() - {mark.brand for mark in marks})
    marks += (Registered.of(brand, "", None, unseen_traits(()).called(gallery.names[brand])) for brand in unpictured)
    return Marks(marks, gallery.networks)


def studied(
    pictures: Sequence[Callable[[], Pixels]], networks: Networks, progress: Progress | None
) -> Iterator[Traits | UnreadableFileError]:
    def study(picture: Callable[[], Pixels]) -> Traits | UnreadableFileError:
        try:
            return traits_of(picture(), networks)
        except UnreadableFileError as error:
            return error

    for done, outcome in enumerate(ordered_map(study, pictures), 1):
        yield outcome
        if progress:
            progress(done, len(pictures))


def folder_marks(folder: Path, networks: Networks, progress: Progress | None = None) -> Marks:
    """A file that can't be read is one of the `faults`, and hides no other."""
    files = [
        (brand, file.as_posix(), partial(read_artwork, file))
        for brand, own in logo_files(folder).items()
        for file in own
    ]
    outcomes = list(zip(files, studied([picture for *_, picture in files], networks, progress), strict=True))
    marks = [Registered.of(*file, traits) for file, traits in outcomes if isinstance(traits, Traits)]
    return Marks(marks, networks, [str(fault) for _, fault in outcomes if not isinstance(fault, Traits)])
