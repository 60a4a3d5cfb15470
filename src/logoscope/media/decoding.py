"""Opening picture files of every supported format, and saying why one can't be opened."""

import io
import re
import stat
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path, PurePath
from typing import BinaryIO, TypeVar

from PIL import ExifTags, Image

from logoscope.core.errors import LogoscopeError, UnreadableFileError
from logoscope.media.mending import MENDERS

T = TypeVar("T")

MAX_PIXELS = 250_000_000  # The largest phone cameras give 200 million.
HEAD_BYTES = 64
# Most of these are TIFF files whose first picture is a thumbnail, so only the name gives them away.
RAW_SUFFIXES = frozenset({".arw", ".cr2", ".cr3", ".dng", ".nef", ".orf", ".pef", ".raf", ".rw2", ".srw"})

# A file goes only to the Pillow plugin that its first bytes name. Others, such as EPS, would launch programs.
_FORMATS = {
    "JPEG": rb"\xff\xd8\xff",
    "PNG": rb"\x89PNG",
    "GIF": rb"GIF8[79]a",
    "WEBP": rb"RIFF....WEBP",
    "TIFF": rb"II[*+]\0|MM\0[*+]",
    "BMP": rb"BM.{12}[\x0c-\x7c]\0\0\0",
    "AVIF": rb"....ftyp(....)*?avi[fs]",
    "HEIF": rb"....ftyp(hei[cxms]|hev[cxms]|mif1|msf1)",
    "JPEG2000": rb"\0\0\0\x0cjP  |\xff\x4f\xff\x51",
    "PPM": rb"P[1-6]\s+[#\d]",
    "ICO": rb"\0\0\x01\0[^\0]\0",
    "PSD": rb"8BPS",
    "QOI": rb"qoif",
    "TGA": rb".\0[\x02\x03\x0a\x0b]\0{4}.\0{4}.{4}[\x08\x10\x18\x20]",
}
_OTHER_CONTENTS = {
    "it is a PDF or Illustrator file, which can be a logo but not a photo; export it as PNG": rb"%PDF",
    "it is a PostScript (EPS) file; export it as PNG (or a logo as SVG or PDF)": rb"%!PS|\xc5\xd0\xd3\xc6",
    "it is a JPEG XL file; convert it to JPEG or PNG": rb"\xff\x0a|\0\0\0\x0cJXL ",
    "it is a web page, not a picture": rb"(?i)\s*<(!doctype html|html)",
    "it is a Git LFS pointer, not the picture itself; run `git lfs pull`": rb"version https://git-lfs",
}

# Pillow's own limit is lower than real photos need, and it warns, with no file name, of flaws that it gets past.
Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS and max(Image.MAX_IMAGE_PIXELS, MAX_PIXELS)
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)
warnings.filterwarnings("ignore", category=UserWarning, module=r"PIL\.\w+ImagePlugin")


def unreadable(source: Path | bytes, cause: str) -> UnreadableFileError:
    return UnreadableFileError("the picture" if isinstance(source, bytes) else source, cause)


def _first_match(patterns: dict[str, bytes], head: bytes) -> str | None:
    return next((name for name, pattern in patterns.items() if re.match(pattern, head, re.DOTALL)), None)


def picture_format(head: bytes) -> str | None:
    """The format of a file that starts with these `HEAD_BYTES` bytes, if it is one that can be read."""
    return _first_match(_FORMATS, head)


def refuse_raw(path: PurePath) -> None:
    if path.suffix.lower() in RAW_SUFFIXES:
        raise UnreadableFileError(path, "it is a camera raw file; export it as JPEG")


def open_file(source: Path | bytes) -> BinaryIO:
    """The file, open for reading. Pipes and devices, which could block for ever, are refused."""
    if isinstance(source, bytes):
        return io.BytesIO(source)
    path = Path(source)
    try:
        mode = path.stat().st_mode
        if not (stat.S_ISREG(mode) or stat.S_ISDIR(mode)):
            raise unreadable(source, "it is not a regular file")
        refuse_raw(path)
        return path.open("rb")
    except FileNotFoundError as error:
        raise unreadable(source, "the file does not exist") from error
    except IsADirectoryError as error:
        raise unreadable(source, "it is a folder") from error
    except OSError as error:
        raise unreadable(source, f"it can't be opened: {str(error.strerror).lower()}") from error


def file_format(path: Path) -> str | None:
    """As `picture_format`; also None for a file that can't be opened."""
    try:
        with open_file(path) as file:
            return picture_format(file.read(HEAD_BYTES))
    except (UnreadableFileError, OSError):
        return None


@cache
def _enable_heif() -> bool:
    try:
        import pillow_heif
    except ImportError:
        return False
    pillow_heif.register_heif_opener()
    return True


def _checked_format(source: Path | bytes, head: bytes) -> str:
    if not head:
        raise unreadable(source, "the file is empty")
    name = picture_format(head)
    if name is None:
        raise unreadable(source, _first_match(_OTHER_CONTENTS, head) or "it is not a picture in a known format")
    if name == "HEIF" and not _enable_heif():
        raise unreadable(source, "HEIC pictures need the `heic` extra: pip install pillow-heif")
    return name


def _failure(error: Exception, name: str, head: bytes, size: int) -> str:
    if isinstance(error, Image.DecompressionBombError):
        return f"the picture has more pixels than the limit of {MAX_PIXELS // 10**6} million"
    if isinstance(error, MemoryError):
        return "there is not enough memory to decode it"
    ends_early = name == "WEBP" and size < int.from_bytes(head[4:8], "little") + 8
    if ends_early or re.search("truncated|end of file|not enough", str(error), re.IGNORECASE):
        return f"the file is cut short after {size:,} bytes"
    return f"the {name} data is damaged, cut short (after {size:,} bytes) or of an unsupported kind"


@contextmanager
def open_picture(source: Path | bytes) -> Iterator[Image.Image]:
    """A picture with only its header read. A failure to decode it inside the block is an `UnreadableFileError`."""
    with open_file(source) as file:
        head, size = file.read(HEAD_BYTES), file.seek(0, io.SEEK_END)
        name = _checked_format(source, head)
        try:
            image = Image.open(file, formats=[name])
            if image.width * image.height > MAX_PIXELS:
                limit = f"the limit is {MAX_PIXELS // 10**6} million"
                raise unreadable(source, f"the picture has {image.width:,} × {image.height:,} pixels; {limit}")
            yield image
        except LogoscopeError:
            raise
        except Exception as error:  # Pillow's plugins raise a dozen types on damaged files.
            raise unreadable(source, _failure(error, name, head, size)) from error


def decode_picture(source: Path | bytes, read: Callable[[Image.Image], T]) -> T:
    """What `read` makes of the opened picture. Flaws in the file do no harm as long as all its pixels are there."""
    try:
        with open_picture(source) as image:
            return read(image)
    except UnreadableFileError as error:
        if error.__cause__ is None or isinstance(error.__cause__, Image.DecompressionBombError | MemoryError):
            raise
        with suppress(Exception), open_file(source) as file:  # What is past mending keeps its first cause.
            data = file.read()
            for copy in MENDERS[picture_format(data[:HEAD_BYTES]) or ""](data):
                with suppress(UnreadableFileError), open_picture(copy) as image:
                    return read(image)
        raise


def orientation(image: Image.Image) -> int:
    """The EXIF orientation, 1 to 8, that is still to be applied. Reads no pixels."""
    if image.format == "TIFF":  # Pillow turns these itself.
        return 1
    try:
        # PNG's own method decodes the whole picture to look for EXIF behind it, where browsers ignore it.
        value = Image.Image.getexif(image).get(ExifTags.Base.Orientation, 1)
    except Exception:  # Viewers show a photo whose EXIF is damaged as it is stored.
        return 1
    return int(value) if value in range(1, 9) else 1


def shown_size(image: Image.Image) -> tuple[int, int]:
    """Width and height as a viewer shows them."""
    return (image.height, image.width) if orientation(image) > 4 else image.size
