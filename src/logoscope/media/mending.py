"""Copies of a picture file without flaws that lie outside its pixels, which Pillow refuses and viewers pass over."""

import io
import struct
import zlib
from collections.abc import Iterator
from itertools import pairwise

from PIL import Image

_JPEG_END = b"\xff\xd9"
_JPEG_SCAN = 0xDA
_JPEG_NOTES = set(range(0xE0, 0xF0)) - {0xE1, 0xEE}  # all application segments but EXIF and Adobe's colour transform
_PNG_PIXELS = (b"IHDR", b"PLTE", b"tRNS", b"IDAT", b"acTL", b"fcTL", b"fdAT")


def _is_whole_jpeg(data: bytes) -> bool:
    """A decoder makes up what is missing. So nothing is if the bytes that follow make no difference."""
    first, second = (Image.open(io.BytesIO(data + filler * 64 + _JPEG_END)) for filler in (b"\0", b"\xa5"))
    made_up = (128,) * 3 if first.mode == "RGB" else 128
    return first.tobytes() == second.tobytes() and first.getpixel((first.width - 1, first.height - 1)) != made_up


def _segment_starts(data: bytes) -> list[int]:
    """The last is where a JPEG's pixels start, unless its header is flawed."""
    starts = [at := 2]
    while at + 4 <= len(data) and data[at] == 0xFF and data[at + 1] != _JPEG_SCAN:
        starts.append(at := at + 2 + int.from_bytes(data[at + 2 : at + 4]))
    return starts


def has_jpeg_end(data: bytes) -> bool:
    """Whether the marker of the end surely follows the pixels. Phones put a clip or notes behind it."""
    if data.endswith(_JPEG_END):
        return True
    at = _segment_starts(data)[-1]
    return data.startswith(bytes([0xFF, _JPEG_SCAN]), at) and data.find(_JPEG_END, at) > 0


def _jpeg(data: bytes) -> Iterator[bytes]:
    *_, at = starts = _segment_starts(data)
    kept = (data[start:end] for start, end in pairwise(starts) if data[start + 1] not in _JPEG_NOTES)
    bare = data[:2] + b"".join(kept) + data[at:]
    if _JPEG_END in data[at:]:
        yield bare
    elif _is_whole_jpeg(bare.removesuffix(b"\xff")):
        yield from (copy + _JPEG_END for copy in (data, bare))


def _png_chunk(kind: bytes, body: bytes) -> bytes:
    return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))


def _png(data: bytes) -> Iterator[bytes]:
    chunks, at = [], 8
    while at + 8 <= len(data):
        size, kind = struct.unpack_from(">I4s", data, at)
        chunks.append((kind, data[at : at + 12 + size]))
        at += 12 + size
    for wanted in ((*_PNG_PIXELS, b"iCCP", b"eXIf"), _PNG_PIXELS):
        yield data[:8] + b"".join(chunk for kind, chunk in chunks if kind in wanted) + _png_chunk(b"IEND", b"")


def _webp(data: bytes) -> Iterator[bytes]:
    """Metadata follows a still picture's pixels."""
    at = 12
    while at + 8 <= len(data):
        kind, size = struct.unpack_from("<4sI", data, at)
        at += 8 + size + size % 2
        if kind in (b"VP8 ", b"VP8L") and at <= len(data):
            yield b"RIFF" + struct.pack("<I", at - 8) + data[8:at]


MENDERS = {"JPEG": _jpeg, "PNG": _png, "WEBP": _webp}
