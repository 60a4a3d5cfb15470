"""A quick way to sRGB from a profile that is three primaries and their curves, as the Display P3 of phones is."""

import io
from functools import lru_cache
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image, ImageCms

from logoscope.core.arrays import Floats, Pixels

_STRIP_PIXELS = 1 << 15  # Their floats stay in the processor's cache.
_TOLERANCE = 3  # levels

_LEVELS = np.arange(256) / 255
_SRGB_LIGHT = np.where(_LEVELS <= 0.04045, _LEVELS / 12.92, ((_LEVELS + 0.055) / 1.055) ** 2.4)
# The square root of light needs no more than a byte, and so a table can take it to sRGB.
_FROM_ROOTS = np.interp(_LEVELS**2, _SRGB_LIGHT, np.arange(256)).round().astype(np.uint8)


class Primaries(NamedTuple):
    light: Floats  # (256, 1, 3): of each level of each channel
    mixing: Floats  # (3, 3): from those to sRGB's

    def convert(self, pixels: Pixels) -> Pixels:
        """In place."""
        rows = max(1, _STRIP_PIXELS // pixels.shape[1])
        for strip in (pixels[top : top + rows] for top in range(0, len(pixels), rows)):
            light = cv2.transform(cv2.LUT(strip, self.light), self.mixing)
            cv2.threshold(light, 0, 0, cv2.THRESH_TOZERO, light)
            cv2.LUT(cv2.convertScaleAbs(np.sqrt(light, out=light), alpha=255), _FROM_ROOTS, strip)
        return pixels


def _colorants(profile: ImageCms.core.CmsProfile) -> Floats | None:
    own = profile.red_colorant, profile.green_colorant, profile.blue_colorant
    return np.transpose([one[0] for one in own if one]) if all(own) else None


@lru_cache(maxsize=16)
def primaries_of(profile: bytes, transform: ImageCms.ImageCmsTransform) -> Primaries | None:
    """None unless they give what the profile's transform to sRGB does, on colours of all kinds."""
    source, target = map(
        _colorants, (ImageCms.getOpenProfile(io.BytesIO(profile)).profile, ImageCms.createProfile("sRGB"))
    )
    if source is None or target is None:
        return None

    def exactly(pixels: Pixels) -> Pixels:
        return np.asarray(transform.apply(Image.fromarray(pixels)))

    greys = exactly(np.arange(256, dtype=np.uint8).repeat(3).reshape(256, 1, 3))
    primaries = Primaries(_SRGB_LIGHT[greys].astype(np.float32), np.linalg.solve(target, source).astype(np.float32))
    probe = np.random.default_rng(0).integers(0, 256, (64, 64, 3), np.uint8)
    error = cv2.absdiff(exactly(probe), primaries.convert(probe.copy()))
    return primaries if error.max() <= _TOLERANCE else None
