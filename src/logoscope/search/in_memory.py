"""Pictures that a Python program holds: PIL images, arrays, bytes and open files."""

import hashlib
import io
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Any, BinaryIO, TypeAlias

import numpy as np
from PIL import Image

from logoscope.core.arrays import Pixels
from logoscope.core.errors import LogoscopeError, WrongTypeError
from logoscope.media.colour import shown_pixels
from logoscope.media.decoding import shown_size
from logoscope.media.drawing import encode_picture
from logoscope.media.photos import Photo, flatten

Picture: TypeAlias = Image.Image | Pixels | bytes | BinaryIO
Content: TypeAlias = Image.Image | Pixels | bytes  # checked, and no longer tied to a file

PICTURE_KINDS = "a PIL image, an RGB array, a file's bytes or an open file"


def is_picture(thing: object) -> bool:
    return isinstance(thing, Image.Image | np.ndarray | bytes | bytearray | memoryview) or hasattr(thing, "read")


def one_or_many(things: Any) -> list[Any]:
    """An array of four axes is a batch of pictures, and one of text a list of paths."""
    if isinstance(things, np.ndarray):
        return list(things) if things.ndim == 4 or (things.ndim == 1 and things.dtype.kind in "OU") else [things]
    is_one = isinstance(things, str | PathLike | Mapping) or is_picture(things) or not isinstance(things, Iterable)
    return [things] if is_one else list(things)


def _checked_array(array: Pixels) -> Pixels:
    if array.dtype != np.uint8:
        raise WrongTypeError(f"a picture's array holds uint8 values from 0 to 255, not {array.dtype}")
    if array.ndim == 3 and array.shape[2] == 1:
        array = array[..., 0]
    if not array.size or not (array.ndim == 2 or (array.ndim == 3 and array.shape[2] in (3, 4))):
        raise WrongTypeError(
            f"a picture's array has the shape (height, width, 3), or 4 or no channels, not {array.shape}"
        )
    return array


def content_of(picture: Any) -> Content:
    """An open file is read whole, wherever its position is, and that is left as it was."""
    if isinstance(picture, np.ndarray):
        return _checked_array(picture)
    if isinstance(picture, bytes | bytearray | memoryview):
        return bytes(picture)
    if isinstance(picture, io.TextIOBase):
        raise WrongTypeError("a picture's file must be opened in binary mode, with 'rb'")
    try:
        if isinstance(picture, Image.Image):
            picture.load()
            _checked_array(np.empty(picture.size, np.uint8))
            return picture
        if not (hasattr(picture, "seekable") and picture.seekable()):
            return picture.read()
        position = picture.tell()
        picture.seek(0)
        content = picture.read()
        picture.seek(position)
        return content
    except (OSError, ValueError, AssertionError) as error:  # Pillow asserts that an image's file is still open.
        raise LogoscopeError(f"a picture can't be read: {str(error) or 'its file has been closed'}") from error


def as_photo(content: Image.Image | Pixels, long_side: int | None = None) -> Photo:
    """As `read_photo` gives a file: upright, in sRGB, with transparency filled."""
    if isinstance(content, np.ndarray):
        return Photo(flatten(np.ascontiguousarray(content)), content.shape[1], content.shape[0])
    image = content.copy()  # It no longer stands for its file, which it may differ from.
    return Photo(flatten(shown_pixels(image, long_side)), *shown_size(image))


def as_file(content: Content) -> bytes:
    """The bytes of a file that shows the picture, transparency included."""
    if isinstance(content, bytes):
        return content
    return encode_picture(content if isinstance(content, np.ndarray) else shown_pixels(content.copy()), ".png")


@contextmanager
def spooled(content: bytes) -> Iterator[Path]:
    """A temporary file, for the readers that need one."""
    with tempfile.TemporaryDirectory(prefix="logoscope-") as scratch:
        (path := Path(scratch, "file")).write_bytes(content)
        yield path


def digest_of(content: Content) -> str:
    """The SHA-256 of a file's bytes, or else of the pixels and their shape."""
    if isinstance(content, bytes):
        return hashlib.sha256(content).hexdigest()
    pixels = as_photo(content).pixels
    digest = hashlib.sha256(ascii(pixels.shape).encode())
    digest.update(np.ascontiguousarray(pixels).data)
    return digest.hexdigest()
