"""Turning an opened picture, of any depth and colour space, into upright 8-bit sRGB."""

import io
from functools import lru_cache
from typing import Any

import cv2
import numpy as np
from PIL import Image, ImageCms

from logoscope.core.arrays import Pixels
from logoscope.media.decoding import orientation
from logoscope.media.mending import has_jpeg_end
from logoscope.media.primaries import primaries_of

_FLIPS = {2: 1, 3: -1, 4: 0, 6: 1, 7: -1, 8: 0}  # EXIF orientation: OpenCV's flip code, after transposing from 5 on
_JPEG_SCALES = {
    1: 0,
    2: cv2.IMREAD_REDUCED_GRAYSCALE_2,  # These flags hold the scale alone; colour is a flag of its own.
    4: cv2.IMREAD_REDUCED_GRAYSCALE_4,
    8: cv2.IMREAD_REDUCED_GRAYSCALE_8,
}
_PNG_GREY_STEPS = {"L;2": 85, "L;4": 17}
_STRIP_PIXELS = 1 << 20


def _align_transparent_colour(image: Image.Image) -> None:
    """Pillow scales a PNG's samples to 8 bits, but not the colour that stands for transparent."""
    tiles: Any = getattr(image, "tile", None)
    if image.format != "PNG" or "transparency" not in image.info or not tiles:
        return
    stored, key = tiles[0].args, image.info["transparency"]
    if stored == "RGB;16B":
        image.info["transparency"] = tuple(sample >> 8 for sample in key)
    elif stored in _PNG_GREY_STEPS and key * _PNG_GREY_STEPS[stored] <= 255:
        image.info["transparency"] = key * _PNG_GREY_STEPS[stored]


def _eight_bit_grey(image: Image.Image) -> Image.Image:
    """Deep grey, scaled. Pillow's own conversion would clip it to white."""
    samples = np.asarray(image)
    if image.mode.startswith("I;16"):
        levels = samples >> 8
    else:  # Floats and 32-bit integers state no white level.
        samples = np.nan_to_num(samples, posinf=0)
        peak = float(samples.max())
        white = 1 if peak <= 1.5 else next((level for level in (255, 65535) if peak <= level), peak)
        levels = np.clip(samples * np.float32(255 / white) + 0.5, 0, 255)
    grey = Image.fromarray(levels.astype(np.uint8))
    grey.info["icc_profile"] = image.info.get("icc_profile")
    if "transparency" in image.info:
        grey.putalpha(Image.fromarray(samples != image.info["transparency"]))
    return grey


@lru_cache(maxsize=16)
def _to_srgb(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    """The transform for an ICC profile; None where it changes nothing visible, is damaged or does not fit `mode`."""
    try:
        srgb = ImageCms.createProfile("sRGB")
        transform = ImageCms.buildTransform(io.BytesIO(profile), srgb, mode, "RGB", flags=ImageCms.Flags.NOCACHE)
    except (ImageCms.PyCMSError, OSError):
        return None
    probe = Image.frombytes(mode, (64, 1), np.random.default_rng(0).bytes(256))
    change = np.asarray(transform.apply(probe), np.int16) - np.asarray(probe.convert("RGB"))
    return transform if np.abs(change).max() > 3 else None


def _profile_transform(image: Image.Image) -> ImageCms.ImageCmsTransform | None:
    profile, mode = image.info.get("icc_profile"), image.mode.removesuffix("A")
    return _to_srgb(profile, mode) if profile and isinstance(profile, bytes) else None


def _in_srgb(image: Image.Image) -> Image.Image:
    has_alpha, transform = image.mode in ("LA", "RGBA"), _profile_transform(image)
    if transform is None:
        wanted = "RGBA" if has_alpha else "RGB"
        return image if image.mode == wanted else image.convert(wanted)
    converted = transform.apply(image.convert(image.mode[:-1]) if has_alpha else image)
    if has_alpha:
        converted.putalpha(image.getchannel("A"))
    return converted


def _as_array(image: Image.Image) -> Pixels:
    """A writable array. Large pictures go in strips, because `np.array` holds three copies at once."""
    rows = max(1, _STRIP_PIXELS // image.width)
    if rows >= image.height:
        return np.array(image)
    pixels = np.empty((image.height, image.width, len(image.mode)), np.uint8)
    for top in range(0, image.height, rows):
        pixels[top : top + rows] = np.asarray(image.crop((0, top, image.width, min(top + rows, image.height))))
    return pixels


def _plain_jpeg(image: Any, factor: int) -> Pixels | None:
    """A complete JPEG in a usual colour space, by OpenCV, which spares Pillow's copies and the GIL. Else None."""
    scale = 1 << (factor.bit_length() - 1)
    if image.format not in ("JPEG", "MPO") or image.mode == "CMYK" or scale > 8:
        return None
    transform = _profile_transform(image)
    primaries = primaries_of(image.info["icc_profile"], transform) if transform and image.mode == "RGB" else None
    if transform and not primaries:
        return None
    image.fp.seek(0)
    data = image.fp.read()
    if not has_jpeg_end(data):  # Some versions of OpenCV fill in what is missing with grey.
        return None
    flags = cv2.IMREAD_COLOR_RGB | cv2.IMREAD_IGNORE_ORIENTATION | _JPEG_SCALES[scale]
    pixels = cv2.imdecode(np.frombuffer(data, np.uint8), flags)
    return primaries.convert(pixels) if primaries and pixels is not None else pixels


def _any_picture(image: Image.Image, factor: int) -> Pixels:
    long_side = max(image.size) // factor
    image.draft(None, (max(1, image.width // factor), max(1, image.height // factor)))
    _align_transparent_colour(image)
    image.load()
    if image.mode.startswith(("I", "F")):
        image = _eight_bit_grey(image)
    if image.has_transparency_data and image.mode not in ("LA", "RGBA"):
        image = image.convert("RGBA")
    elif image.mode not in ("L", "LA", "RGB", "RGBA", "CMYK"):
        image = image.convert("RGB")
    if max(image.size) >= 2 * long_side:
        image = image.reduce(max(image.size) // long_side)
    return _as_array(_in_srgb(image))


def shown_pixels(image: Image.Image, long_side: int | None = None) -> Pixels:
    """Decode to RGB, or RGBA where the file has transparency; reduced by a whole factor towards `long_side`."""
    turn, factor = orientation(image), max(1, max(image.size) // long_side) if long_side else 1
    pixels = _plain_jpeg(image, factor)
    if pixels is None:
        pixels = _any_picture(image, factor)
    if turn > 4:
        pixels = cv2.transpose(pixels)
    return cv2.flip(pixels, _FLIPS[turn]) if turn in _FLIPS else pixels
