"""Finding the photos, videos and logo files that a path stands for."""

import os
import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from logoscope.core.errors import LogoscopeError, UnreadableFileError
from logoscope.media.decoding import HEAD_BYTES, RAW_SUFFIXES, open_file, picture_format


def _suffixes(names: str) -> frozenset[str]:
    return frozenset(f".{name}" for name in names.split())


PHOTO_SUFFIXES = _suffixes("jpg jpeg jpe jfif mpo png apng gif webp avif heic heif hif tif tiff bmp jp2 ppm pgm pnm")
VIDEO_SUFFIXES = _suffixes("mp4 m4v mov mkv webm avi wmv flv mpg mpeg ts mts m2ts mxf 3gp ogv")
ARTWORK_SUFFIXES = PHOTO_SUFFIXES | _suffixes("svg svgz ico psd")
_UNREADABLE_PHOTOS = RAW_SUFFIXES | {".jxl"}
_UNREADABLE_ARTWORK = _UNREADABLE_PHOTOS | _suffixes("eps ps ai pdf cdr emf wmf indd sketch fig xcf afdesign")
_STRAYS = frozenset({"__macosx", "thumbs.db", "desktop.ini", "@eadir", "$recycle.bin", "system volume information"})
_OTHER_SUFFIX = re.compile(r"\.[a-z][a-z0-9]{0,4}")  # unlike the tail of `photo.2024` or `a.jpg?w=640`

Skip = Callable[[Path], bool]


def is_video(path: Path) -> bool:
    return path.suffix.lower() in VIDEO_SUFFIXES


def _is_picture(path: Path, suffixes: frozenset[str]) -> bool:
    """By its suffix or, where it has no real one, by its first bytes."""
    suffix = path.suffix.lower()
    if suffix in suffixes or _OTHER_SUFFIX.fullmatch(suffix):
        return suffix in suffixes
    try:
        with open_file(path) as file:
            return picture_format(file.read(HEAD_BYTES)) is not None
    except UnreadableFileError:
        return False


class _Walk:
    """Goes through folders in order of name, following links, and meets each file and folder once."""

    def __init__(self, suffixes: frozenset[str], unreadable: frozenset[str], skip: Skip | None = None) -> None:
        self._suffixes, self._unreadable, self._skip = suffixes, unreadable, skip
        self._seen: set[str] = set()

    def is_new(self, real_path: str) -> bool:
        known = real_path in self._seen
        self._seen.add(real_path)
        return not known

    def files(self, folder: Path) -> Iterator[Path]:
        """The wanted files; a folder that can't be listed stands for itself, so that reading it reports the cause."""
        real_folder = os.path.realpath(folder)
        if not self.is_new(real_folder):
            return
        try:
            with os.scandir(folder) as listing:
                entries = [entry for entry in listing if entry.name[0] != "." and entry.name.lower() not in _STRAYS]
        except OSError:
            yield folder
            return
        entries.sort(key=lambda entry: entry.name)
        names = (entry.name.lower().rpartition(".") for entry in entries)
        readable = {stem for stem, _, suffix in names if f".{suffix}" in self._suffixes}
        for entry in entries:
            path, is_link = folder / entry.name, entry.is_symlink()
            if os.path.isdir(path) if is_link else entry.is_dir():  # noqa: PTH112 (it never raises)
                if not (self._skip and self._skip(path)):
                    yield from self.files(path)
            elif self._is_wanted(path, readable):
                real_path = os.path.realpath(path) if is_link else f"{real_folder}{os.sep}{entry.name}"
                if self.is_new(real_path):
                    yield path

    def _is_wanted(self, path: Path, readable_stems: set[str]) -> bool:
        """A form that can't be read is wanted too, to be reported, unless a readable copy lies beside it."""
        if path.suffix.lower() in self._unreadable:
            return path.stem.lower() not in readable_stems
        return _is_picture(path, self._suffixes)


def input_files(inputs: Sequence[Path], skip: Skip | None = None) -> Iterator[Path]:
    """Each named file, whether or not it exists, and the photos and videos under each folder; none twice.

    Sub-folders for which `skip` is true are left out. A folder that can't be listed is yielded like a file.
    """
    walk = _Walk(PHOTO_SUFFIXES | VIDEO_SUFFIXES, _UNREADABLE_PHOTOS, skip)
    for path in map(Path, inputs):
        if os.path.isdir(path):  # noqa: PTH112 (it never raises)
            yield from walk.files(path)
        elif walk.is_new(os.path.realpath(path)):
            yield path


def photo_files(folder: Path) -> list[Path]:
    """The photos under a folder, in a stable order."""
    if not folder.is_dir():
        raise LogoscopeError(f"{folder} is not a folder" if folder.exists() else f"{folder} does not exist")
    return list(_Walk(PHOTO_SUFFIXES, frozenset()).files(folder))


def _brand(name: str) -> str:
    return unicodedata.normalize("NFC", os.fsencode(name).decode(errors="replace")).strip() or name


def logo_files(path: Path) -> dict[str, list[Path]]:
    """Each brand's files. The brand is a file's stem or, inside a sub-folder of `path`, that sub-folder's name."""
    if not path.exists():
        raise LogoscopeError(f"{path} does not exist")
    if not path.is_dir():
        return {_brand(path.stem): [path]}
    brands: dict[str, list[Path]] = {}
    for file in _Walk(ARTWORK_SUFFIXES, _UNREADABLE_ARTWORK).files(path):
        if os.path.isdir(file):  # noqa: PTH112 (it never raises)
            raise UnreadableFileError(file, "the folder can't be listed")
        parts = file.relative_to(path).parts
        brands.setdefault(_brand(parts[0] if len(parts) > 1 else file.stem), []).append(file)
    if not brands:
        raise LogoscopeError(f"{path} holds no logo files (SVG, PNG, JPEG or another picture format)")
    return {brand: _readable(brand, files) for brand, files in sorted(brands.items())}


def _readable(brand: str, files: list[Path]) -> list[Path]:
    """A brand kit may hold print formats too, but they can't be all that there is."""
    readable = [file for file in files if file.suffix.lower() not in _UNREADABLE_ARTWORK]
    if not readable:
        cause = f"{files[0].suffix} files can't be read, and the brand {brand!r} has no other"
        raise UnreadableFileError(files[0], f"{cause}; export it as SVG or PNG, or move it away if it is no logo")
    return readable
