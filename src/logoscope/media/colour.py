"""Turning an opened picture, of any depth and colour space, into upright 8-bit sRGB."""

import io
from functools import lru_cache
from typing import Any

import numpy as np
from PIL import Image, ImageCms

from logoscope.core.arrays import Pixels
from logoscope.media.decoding import orientation

_TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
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


def _in_srgb(image: Image.Image, profile: object) -> Image.Image:
    has_alpha = image.mode in ("LA", "RGBA")
    mode = {"LA": "L", "RGBA": "RGB"}.get(image.mode, image.mode)
    transform = _to_srgb(profile, mode) if profile and isinstance(profile, bytes) else None
    if transform is None:
        wanted = "RGBA" if has_alpha else "RGB"
        return image if image.mode == wanted else image.convert(wanted)
    converted = transform.apply(image.convert(mode) if has_alpha else image)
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


def shown_pixels(image: Image.Image, long_side: int | None = None) -> Pixels:
    """Decode to RGB, or RGBA where the file has transparency; reduced by a whole factor towards `long_side`."""
    turn, profile = _TURNS.get(orientation(image)), image.info.get("icc_profile")
    if long_side and max(image.size) >= 2 * long_side:
        factor = max(image.size) // long_side
        image.draft(None, (max(1, image.width // factor), max(1, image.height // factor)))
    _align_transparent_colour(image)
    image.load()
    if image.mode.startswith(("I", "F")):
        image = _eight_bit_grey(image)
    if image.has_transparency_data and image.mode not in ("LA", "RGBA"):
        image = image.convert("RGBA")
    elif image.mode not in ("L", "LA", "RGB", "RGBA", "CMYK"):
        image = image.convert("RGB")
    if long_side and max(image.size) >= 2 * long_side:
        image = image.reduce(max(image.size) // long_side)
    image = _in_srgb(image, profile)
    return _as_array(image if turn is None else image.transpose(turn))
