"""Finding the photos, videos and logo files that a path stands for."""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from logoscope.core.brands import normal_name
from logoscope.core.errors import LogoscopeError, UnreadableFileError
from logoscope.core.written import copies_in, outputs_around, outputs_in
from logoscope.media.decoding import RAW_SUFFIXES, file_format
from logoscope.media.strays import is_stray


def _suffixes(names: str) -> frozenset[str]:
    return frozenset(f".{name}" for name in names.split())


PHOTO_SUFFIXES = _suffixes("jpg jpeg jpe jfif mpo png apng gif webp avif heic heif hif tif tiff bmp jp2 ppm pgm pnm")
PHOTO_SUFFIXES |= _suffixes("j2k pbm dib tga qoi")
VIDEO_SUFFIXES = _suffixes("mp4 m4v mov mkv webm avi wmv flv mpg mpeg ts mts m2ts mxf 3gp ogv")
VIDEO_SUFFIXES |= _suffixes(
    "vob vro m2t m2v m1v m2p mpe mpv tod trp 3g2 f4v qt asf wtv dv divx rm rmvb ogm gxf lxf nut"
)
VIDEO_SUFFIXES |= _suffixes("dav y4m ivf h264 264 h265 265 hevc mjpeg mjpg")
_PRINT_SUFFIXES = _suffixes("pdf ai")
ARTWORK_SUFFIXES = PHOTO_SUFFIXES | _PRINT_SUFFIXES | _suffixes("svg svgz ico psd")
_UNREADABLE_PHOTOS = RAW_SUFFIXES | {".jxl"}
_UNREADABLE_ARTWORK = _UNREADABLE_PHOTOS | _suffixes("eps ps cdr emf wmf indd sketch fig xcf afdesign")
# Not worth asking FFmpeg about: what lies beside photos by the thousand, and previews or parts of another video.
_NO_VIDEOS = _UNREADABLE_ARTWORK | ARTWORK_SUFFIXES | _suffixes("txt xml json jsonl csv yaml yml md html xmp aae srt")
_NO_VIDEOS |= _suffixes("py js css log zip npy mp3 wav lrv lrf thm bak tmp part m4s")
_OTHER_SUFFIX = re.compile(r"\.[a-z][a-z0-9]{0,4}")  # unlike the tail of `photo.2024` or `a.jpg?w=640`

Skip = Callable[[Path], bool]


def suffix_of(name: str) -> str:
    """As `Path(name).suffix.lower()`, without the cost of a `Path`."""
    stem, _, suffix = name.rpartition("/")[2].rpartition(".")
    return f".{suffix.lower()}" if stem and suffix else ""


def is_video(path: Path | str) -> bool:
    return suffix_of(str(path)) in VIDEO_SUFFIXES


class Kind(NamedTuple):
    """The files that are wanted from a folder."""

    suffixes: frozenset[str]
    unreadable: frozenset[str] = frozenset()  # wanted too, to be reported, unless a readable copy lies beside them

    def judge(self, names: Sequence[str]) -> Iterator[bool | None]:
        """For each name in one folder, whether it is wanted; None where only its first bytes can tell."""
        suffixes = [suffix_of(name) for name in names]
        readable = set()
        if not self.unreadable.isdisjoint(suffixes):
            readable = {name.lower().rpartition(".")[0] for name in names if suffix_of(name) in self.suffixes}
        for name, suffix in zip(names, suffixes, strict=True):
            if suffix in self.unreadable:
                yield name.lower().rpartition(".")[0] not in readable
            else:
                yield suffix in self.suffixes or (False if _OTHER_SUFFIX.fullmatch(suffix) else None)


INPUTS = Kind(PHOTO_SUFFIXES | VIDEO_SUFFIXES, _UNREADABLE_PHOTOS)


def _plays(path: Path) -> bool:
    if suffix_of(path.name) in _NO_VIDEOS:
        return False
    from logoscope.media.video import plays

    return plays(path)


class _Walk:
    """Goes through folders in order of name, following links, and meets each file and folder once.

    It passes over what Logoscope's commands wrote.
    """

    def __init__(self, kind: Kind, skip: Skip | None = None) -> None:
        self._kind, self._skip = kind, skip
        self._seen: set[str] = set()
        self._outputs: set[str] = set()
        self._around: set[Path] = set()
        self.passed_over: Counter[str] = Counter()

    def is_new(self, real_path: str) -> bool:
        known = real_path in self._seen
        self._seen.add(real_path)
        return not known

    def files(self, folder: Path, named: bool = True) -> Iterator[Path]:
        """The wanted files; a folder that can't be listed stands for itself, so that reading it reports the cause."""
        real_folder = os.path.realpath(folder)
        if not self.is_new(real_folder):
            return
        try:
            with os.scandir(folder) as listing:
                entries = list(listing)
            names = [entry.name for entry in entries]
            self._outputs.update(outputs_around(real_folder, self._around) if named else outputs_in(real_folder, names))
            self._outputs.update(copies_in(real_folder) if named else ())
        except OSError:
            yield folder
            return
        entries = sorted((entry for entry in entries if not is_stray(entry.name)), key=lambda entry: entry.name)
        for entry, wanted in zip(entries, self._kind.judge([entry.name for entry in entries]), strict=True):
            path, is_link = folder / entry.name, entry.is_symlink()
            if os.path.isdir(path) if is_link else entry.is_dir():  # noqa: PTH112 (it never raises)
                if not (self._skip and self._skip(path)):
                    yield from self.files(path, named=False)
            elif is_link and not wanted and self._kind is INPUTS and not os.path.exists(path):  # noqa: PTH110
                yield path  # It may stand for a folder of inputs.
            else:
                real_path = os.path.realpath(path) if is_link else f"{real_folder}{os.sep}{entry.name}"
                if real_path in self._outputs:
                    continue
                if not (wanted or (wanted is None and file_format(path)) or (self._kind is INPUTS and _plays(path))):
                    self.passed_over[suffix_of(entry.name)] += 1
                elif self.is_new(real_path):
                    yield path


def input_files(
    inputs: Sequence[Path], skip: Skip | None = None, passed_over: Counter[str] | None = None
) -> Iterator[Path]:
    """Each named file, whether or not it exists, and the photos and videos under each folder; none twice.

    Sub-folders for which `skip` is true are left out. A folder that can't be listed is yielded like a file.
    Files of other types are counted in `passed_over`, by suffix.
    """
    walk = _Walk(INPUTS, skip)
    for path in map(Path, inputs):
        if os.path.isdir(path):  # noqa: PTH112 (it never raises)
            yield from walk.files(path)
        elif walk.is_new(os.path.realpath(path)):
            yield path
    if passed_over is not None:
        passed_over.update(walk.passed_over)


def photo_files(folder: Path) -> list[Path]:
    """The photos under a folder, in a stable order."""
    if not folder.is_dir():
        raise LogoscopeError(f"{folder} is not a folder" if folder.exists() else f"{folder} does not exist")
    return list(_Walk(Kind(PHOTO_SUFFIXES)).files(folder))


def _brand(name: str) -> str:
    return normal_name(os.fsencode(name).decode(errors="replace")) or name


def logo_files(path: Path) -> dict[str, list[Path]]:
    """Each brand's files. The brand is a file's stem or, inside a sub-folder of `path`, that sub-folder's name."""
    if not path.exists():
        raise LogoscopeError(f"{path} does not exist")
    if not path.is_dir():
        return {_brand(path.stem): [path]}
    brands: dict[str, list[Path]] = {}
    for file in _Walk(Kind(ARTWORK_SUFFIXES, _UNREADABLE_ARTWORK)).files(path):
        if os.path.isdir(file):  # noqa: PTH112 (it never raises)
            raise UnreadableFileError(file, "the folder can't be listed")
        parts = file.relative_to(path).parts
        brands.setdefault(_brand(parts[0] if len(parts) > 1 else file.stem), []).append(file)
    if not brands:
        raise LogoscopeError(f"{path} holds no logo files (SVG, PNG, JPEG or another picture format)")
    return {brand: _readable(brand, files) for brand, files in sorted(brands.items())}


def _holds_a_logo(path: Path) -> bool:
    from logoscope.media.artwork import read_artwork

    try:
        read_artwork(path)
    except UnreadableFileError:
        return False
    return True


def _readable(brand: str, files: list[Path]) -> list[Path]:
    """A brand kit also holds manuals, and copies in print formats; but what can't be read may not be all there is."""
    readable = [file for file in files if file.suffix.lower() not in _UNREADABLE_ARTWORK]
    if not readable:
        cause = f"{files[0].suffix} files can't be read, and the brand {brand!r} has no other"
        raise UnreadableFileError(files[0], f"{cause}; export it as SVG, PDF or PNG, or move it away if it is no logo")
    prints = [file for file in readable if file.suffix.lower() in _PRINT_SUFFIXES]
    kept = [file for file in readable if file not in prints]
    for file in prints if len(readable) > 1 else ():
        if all(file.stem.lower() != other.stem.lower() for other in kept) and _holds_a_logo(file):
            kept.append(file)
    return [file for file in readable if file in kept] or readable[:1]
