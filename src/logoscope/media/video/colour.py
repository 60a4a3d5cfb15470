"""A decoded frame as sRGB: deinterlaced, from any colour matrix, and tone-mapped where it is HDR."""

from fractions import Fraction
from functools import cache

import av
import av.filter
import cv2
import numpy as np

from logoscope.core.arrays import Floats, Pixels

# Code points of ITU-T H.273, as FFmpeg reports them.
_UNSPECIFIED, _YCGCO, _BT2020, _PQ, _HLG = 2, 8, 9, 16, 18
_PLAIN_MATRICES = (0, 1, 4, 5, 6, 7, _BT2020)  # which FFmpeg's scaler converts
_WIDE_MATRICES = (10, 14, 15)  # constant luminance, ICtCp and Dolby's: BT.2020 is the nearest that it does
_TO_BT709 = {  # by the code of the primaries, in linear light
    _BT2020: [[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]],
    12: [[1.2249, -0.2249, 0], [-0.0421, 1.0421, 0], [-0.0196, -0.0786, 1.0983]],  # Display P3
}
_WHITE_NITS = 203  # of graphics and paper in HDR, by ITU-R BT.2408
_KNEE = 0.75  # the share of that white above which light is compressed
_LEVELS = 4096


def _filtered(pictures: list[av.VideoFrame], name: str, options: str, skip: int = 0) -> av.VideoFrame:
    graph, first = av.filter.Graph(), pictures[0]
    graph.threads = 1
    source = graph.add_buffer(width=first.width, height=first.height, format=first.format, time_base=Fraction(1, 25))
    graph.link_nodes(source, graph.add(name, options), graph.add("buffersink")).configure()
    for picture in [*pictures, None]:
        graph.push(picture)
    result = [graph.pull() for _ in range(skip + 1)][-1]
    assert isinstance(result, av.VideoFrame)
    return result


def deinterlaced(before: av.VideoFrame | None, picture: av.VideoFrame, after: av.VideoFrame | None) -> av.VideoFrame:
    """The first field, made whole. What stands still between the neighbours keeps its full sharpness."""

    def layout(frame: av.VideoFrame) -> tuple[int, int, str]:
        return frame.width, frame.height, frame.format.name

    if min(picture.width, picture.height) < 16:
        return picture
    before, after = (one if one is not None and layout(one) == layout(picture) else None for one in (before, after))
    pictures = [one for one in (before, picture, after) if one is not None]
    return _filtered(pictures, "bwdif", "mode=send_frame", skip=before is not None)


@cache
def _light(transfer: int) -> Floats:
    """For each 16-bit code, its light as a share of white."""
    code = np.linspace(0, 1, 65536)
    if transfer == _PQ:
        power = code ** (32 / 2523)
        nits = 10_000 * (np.maximum(power - 107 / 128, 0) / (2413 / 128 - 2392 / 128 * power)) ** (8192 / 1305)
    elif transfer == _HLG:  # on a screen of 1,000 nits
        scene = np.where(code <= 0.5, code**2 / 3, (np.exp((code - 0.55991073) / 0.17883277) + 0.28466892) / 12)
        nits = 1000 * scene**1.2
    else:
        nits = _WHITE_NITS * code**2.4
    return (nits / _WHITE_NITS).astype(np.float32)


@cache
def _codes() -> Pixels:
    """By the square root of the light, so that the shadows have enough levels."""
    return np.rint(255 * np.linspace(0, 1, _LEVELS) ** (2 / 2.4)).astype(np.uint8)


def _tone_mapped(deep: np.ndarray, transfer: int, primaries: int) -> Pixels:
    light = _light(transfer).take(deep)
    if primaries in _TO_BT709:
        light = np.maximum(cv2.transform(light, np.array(_TO_BT709[primaries], np.float32)), 0)
    if transfer in (_PQ, _HLG):  # All channels are dimmed alike, so that a bright logo keeps its hue.
        red, green, blue = cv2.split(light)
        over = np.maximum(cv2.max(cv2.max(red, green), blue) - _KNEE, 0)
        light *= ((_KNEE + (1 - _KNEE) * over / (over + 1 - _KNEE)) / (_KNEE + over))[..., None]
    return _codes().take(((_LEVELS - 1) * np.sqrt(np.minimum(light, 1)) + 0.5).astype(np.uint16))


def _matrix(picture: av.VideoFrame) -> str | None:
    """What to tell the scaler, where the frame's own tag won't do."""
    if picture.colorspace in _PLAIN_MATRICES:
        return None
    if picture.colorspace in _WIDE_MATRICES or picture.color_trc in (_PQ, _HLG):
        return "BT2020"
    return "ITU709" if min(picture.width, picture.height) >= 720 else "ITU601"


def rgb_pixels(picture: av.VideoFrame, width: int, height: int) -> Pixels:
    transfer, primaries = picture.color_trc, picture.color_primaries
    if picture.colorspace == _YCGCO and not (picture.width % 2 or picture.height % 2):
        picture = _filtered([picture], "colorspace", "iall=bt709:ispace=ycgco:all=bt709:format=yuv444p10:fast=1")
    if transfer in (_PQ, _HLG) and primaries == _UNSPECIFIED:
        primaries = _BT2020
    is_wide = transfer in (_PQ, _HLG) or primaries == _BT2020
    pixels = picture.to_ndarray(
        width=width, height=height, format="rgb48le" if is_wide else "rgb24", src_colorspace=_matrix(picture), threads=1
    )
    return _tone_mapped(pixels, transfer, primaries) if is_wide else pixels.astype(np.uint8, copy=False)
