"""Ranking the marks of a register by their likeness to one logo."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import TypeAlias

from logoscope.core.arrays import Pixels
from logoscope.core.choices import choose
from logoscope.core.errors import LogoscopeError, WrongTypeError
from logoscope.core.likeness import DEFAULT_TOP, Measure
from logoscope.index.similar.indexed import index_marks
from logoscope.index.similar.output import open_output, write_output
from logoscope.index.similar.register import LookAlike, LookAlikes, Progress, folder_marks, gallery_marks
from logoscope.index.similar.traits import traits_of
from logoscope.index.store import Index, is_index
from logoscope.media.artwork import read_artwork
from logoscope.recognition.gallery import Gallery
from logoscope.recognition.gallery_file import is_gallery_file
from logoscope.recognition.networks import shipped_networks
from logoscope.search.in_memory import PICTURE_KINDS, Picture, as_file, content_of, is_picture, one_or_many

__all__ = ["LookAlike", "LookAlikes", "Register", "similar"]

Place: TypeAlias = str | PathLike[str]


def _artwork(logo: Place | Picture) -> Pixels:
    if isinstance(logo, str | PathLike):
        if Path(logo).is_dir() or is_gallery_file(Path(logo)):
            raise LogoscopeError(f"{logo} is no single logo: give one logo file first, and then the register")
        return read_artwork(Path(logo))
    if not is_picture(logo):
        raise WrongTypeError(f"a logo is a path, {PICTURE_KINDS}; not {type(logo).__name__}")
    return read_artwork(as_file(content_of(logo)))


class Register:
    """Marks that are loaded once, to be asked about many logos.

    Args:
        marks: a `Gallery` or its file, a folder of logo files, or an index.
        progress: called with the files done and their total, while pictures are studied.
    """

    def __init__(self, marks: Place | Gallery | Index, progress: Progress | None = None) -> None:
        if isinstance(marks, Gallery):
            self.marks = gallery_marks(marks)
        elif is_index(marks):
            index = marks if isinstance(marks, Index) else Index(marks)
            self.marks = index_marks(index, shipped_networks(), progress)
        elif not isinstance(marks, str | PathLike):
            raise WrongTypeError(f"a register is a Gallery, an Index or a path; not {type(marks).__name__}")
        elif is_gallery_file(path := Path(marks)):
            self.marks = gallery_marks(Gallery.load(path))
        else:
            self.marks = folder_marks(path, shipped_networks(), progress)

    def __len__(self) -> int:
        return len(self.marks)


def similar(
    logo: Place | Picture,
    register: Place | Gallery | Index | Register,
    out: Place | None = None,
    *,
    names: str | Iterable[str] = (),
    top: int = DEFAULT_TOP,
    by: str = Measure.LIKENESS,
    progress: Progress | None = None,
) -> LookAlikes:
    """Rank a register's brands by their likeness to a logo. This is no legal opinion.

    Args:
        logo: a path, a PIL image, an RGB or RGBA array, bytes or an open file.
        register: a `Gallery` or its file, a folder of logo files, an index, or a `Register` of one of these.
        out: a folder that gets `similar.csv` and `similar.html`.
        names: what the logo is called. Its lettering is read in any case; its file's name is not used.
        top: how many brands to return.
        by: "likeness", "whole", "symbol" or "name".
        progress: as for `Register`.

    Returns:
        Each brand's nearest mark, best first.

    Example:
        for mark in similar("draft.svg", "marks.gallery", top=5):
            print(mark.brand, mark.likeness)
    """
    if top < 1:
        raise LogoscopeError(f"the number of brands to list must be 1 or more, not {top}")
    measure, artwork, names = choose(Measure, by), _artwork(logo), one_or_many(names)
    written = None if out is None else open_output(Path(out))
    marks = (register if isinstance(register, Register) else Register(register, progress)).marks
    found = marks.nearest(traits_of(artwork, marks.networks, closely=True).called(names), top, measure)
    if written is not None:
        write_output(written, artwork, found, measure)
    return found
