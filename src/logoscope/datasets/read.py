"""Reading labels in whichever layout they have."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from logoscope.core.errors import LogoscopeError, UnreadableFileError
from logoscope.core.parallel import ordered_map
from logoscope.datasets.draft import settle
from logoscope.datasets.labelled import LabelledSet, Sample
from logoscope.datasets.layouts import LAYOUT_NAMES, Reader, reader_for
from logoscope.datasets.problems import Problems
from logoscope.datasets.zipped import as_named, unzipped
from logoscope.media.photos import read_photo

_DECODED_SIDE = 64


@contextmanager
def _reader(path: Path) -> Iterator[Reader | None]:
    """Errors in the block name a zip, not the folder that it was unpacked into."""
    if not path.exists():
        raise UnreadableFileError(path, "there is no such file or folder")
    try:
        yield reader_for(unzipped(path))
    except LogoscopeError as error:
        if as_named(error) == str(error):
            raise
        raise LogoscopeError(as_named(error)) from error


def has_labels(path: Path) -> bool:
    """Whether `path` is a labelled set, sound or not, rather than artwork or plain photos."""
    with _reader(path) as read:
        return read is not None


def no_labels(path: Path) -> str:
    return f"{path} holds no labels: no boxes in {LAYOUT_NAMES} layout"


def inspect_labels(path: Path, open_pictures: bool = True) -> tuple[LabelledSet, Problems]:
    """The pictures whose labels are sound, and everything that is wrong with the others."""
    problems = Problems()
    with _reader(path) as read:
        if read is None:
            raise LogoscopeError(no_labels(path))
        labelled = settle(*read(problems), problems, open_pictures)
    if not labelled.samples and not problems.errors:
        problems.error(path, "it lists no pictures")
    return labelled, problems


def decoding_fault(sample: Sample) -> str | None:
    """Why the picture can't be decoded to its end. Its header, which is all that `inspect_labels` reads, can't tell."""
    try:
        read_photo(sample.path, _DECODED_SIDE)
    except UnreadableFileError as error:
        return error.cause
    return None


def _decodable(labelled: LabelledSet, problems: Problems) -> LabelledSet:
    sound = []
    for sample, fault in zip(labelled.samples, ordered_map(decoding_fault, labelled.samples), strict=True):
        if fault:
            problems.error(sample.path, fault)
        else:
            sound.append(sample)
    return replace(labelled, samples=tuple(sound), notes=problems.summary())


def read_labels(
    path: Path, *, skip_broken: bool = False, open_pictures: bool = True, decode_pictures: bool = False
) -> LabelledSet:
    """A label file, a YOLO `data.yaml`, or a folder or zip in any of the layouts that labelling tools export.

    A broken label raises; with `skip_broken`, its picture is left out and named in the set's `notes`. Without
    `open_pictures`, sizes that the labels state are trusted, and those pictures need not be there. With
    `decode_pictures`, one that is damaged past its header counts as broken too, and so can't stop a training midway.
    """
    labelled, problems = inspect_labels(path, open_pictures)
    if decode_pictures and (skip_broken or not problems.errors):
        labelled = _decodable(labelled, problems)
    if not (skip_broken and labelled.samples):
        problems.raise_errors()
    return labelled
