"""A logo made ready for printing: trimmed, with its one-colour version and its parts."""

from dataclasses import dataclass, field
from functools import cached_property

import cv2
import numpy as np

from logoscope.core.arrays import Boxes, Pixels
from logoscope.core.boxes import as_boxes, mask_box
from logoscope.core.errors import LogoscopeError
from logoscope.media.crops import resize


@dataclass(frozen=True)
class Mark:
    """RGBA artwork without margins."""

    rgba: Pixels
    lettering: Boxes = field(default_factory=lambda: as_boxes([]))  # its known lines of text, in fractions of it
    _halves: list[tuple[Pixels, Pixels]] = field(default_factory=list, init=False, repr=False, compare=False)

    @classmethod
    def from_rgba(cls, rgba: Pixels) -> "Mark":
        box = mask_box(rgba[..., 3] > 24)
        if box is None:
            raise LogoscopeError("the artwork is wholly transparent")
        return cls(np.ascontiguousarray(rgba[box[1] : box[3], box[0] : box[2]]))

    @classmethod
    def from_mask(cls, mask: Pixels, rgb: tuple[int, ...] = (0, 0, 0)) -> "Mark":
        return cls.from_rgba(cv2.merge([*(np.full_like(mask, value) for value in rgb), mask]))

    @property
    def aspect(self) -> float:
        return self.rgba.shape[1] / self.rgba.shape[0]

    def within(self, long_side: int) -> "Mark":
        """This mark, reduced if it is larger."""
        scale = long_side / max(self.rgba.shape[:2])
        if scale >= 1:
            return self
        width, height = (max(1, round(side * scale)) for side in self.rgba.shape[1::-1])
        return Mark(cv2.cvtColor(resize(self.premultiplied, width, height), cv2.COLOR_mRGBA2RGBA))

    def piece(self, box: Boxes) -> "Mark":
        """What lies in `box`, which is in fractions of the mark, as `parts` are."""
        left, top, right, bottom = (box * (self.rgba.shape[1::-1] * 2)).astype(int)
        return Mark.from_rgba(self.rgba[top:bottom, left:right])

    def layers(self, width: int, height: int) -> tuple[Pixels, Pixels]:
        """`premultiplied` and `ink` at this size. They are halved first, against aliasing, and the halves are kept."""
        (colour, ink), level = (self.premultiplied, self.ink), 0
        while ink.shape[1] > 2 * width and ink.shape[0] > 2 * height:
            if level == len(self._halves):
                half = ink.shape[1] // 2, ink.shape[0] // 2
                self._halves[level : level + 1] = [(cv2.resize(colour, half), cv2.resize(ink, half))]
            (colour, ink), level = self._halves[level], level + 1
        return cv2.resize(colour, (width, height)), cv2.resize(ink, (width, height))

    @cached_property
    def mirrored(self) -> "Mark":
        return Mark(cv2.flip(self.rgba, 1))

    @cached_property
    def is_symbol(self) -> bool:
        """Whether it is one or two solid shapes, and so no lettering."""
        outlines, _ = cv2.findContours((self.ink > 127).view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
        return len(outlines) <= 2 and not self.needs_colours

    @cached_property
    def symbol(self) -> "Mark | None":
        """The one shape that dominates the mark, without the lettering tucked around it; or the mark, if it is one."""
        if self.is_symbol:
            return self
        _, shapes, stats, _ = cv2.connectedComponentsWithStats((self.rgba[..., 3] > 24).view(np.uint8))
        largest = 1 + int(stats[1:, cv2.CC_STAT_AREA].argmax())
        width, height, inked = stats[largest, 2:]
        if inked < 0.45 * stats[1:, cv2.CC_STAT_AREA].sum() or width * height < 0.55 * shapes.size:
            return None
        alone = Mark.from_rgba(self.rgba * (shapes == largest)[..., None])
        outline = max(
            cv2.findContours(alone.rgba[..., 3].copy(), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0],
            key=cv2.contourArea,
        )
        plain = cv2.contourArea(outline) > 0.85 * cv2.contourArea(cv2.convexHull(outline))  # a bar, a disc or a frame
        return alone if alone.is_symbol and not plain else None

    @cached_property
    def premultiplied(self) -> Pixels:
        """Colour times alpha, which can be resampled without fringes."""
        return cv2.cvtColor(self.rgba, cv2.COLOR_RGBA2mRGBA)

    @cached_property
    def is_light(self) -> bool:
        """Whether it is made for a dark ground: much of its outline would be lost on white."""
        solid = (self.rgba[..., 3] > self.rgba[..., 3].max() // 2).view(np.uint8)
        rim = solid > cv2.erode(solid, np.ones((3, 3), np.uint8), borderValue=(0,))
        darkest, brightest = self.rgba[rim, :3].min(axis=1), self.rgba[rim, :3].max(axis=1)
        return bool((darkest > 200).mean() > max(0.3, (brightest < 55).mean()))

    def on_paper(self) -> Pixels:
        """RGB, on white or on black."""
        rgb, alpha = self.premultiplied[..., :3], self.premultiplied[..., 3:]
        return np.ascontiguousarray(rgb if self.is_light else np.minimum(rgb, alpha) + (255 - alpha))

    @cached_property
    def ink(self) -> Pixels:
        """Where a one-colour print puts ink. Detail drawn inside a shape, like letters on a badge, is left open."""
        alpha = np.ascontiguousarray(self.rgba[..., 3])
        solid = alpha > 200
        grey = cv2.cvtColor(self.rgba, cv2.COLOR_RGBA2GRAY)
        tones = grey[solid]
        if len(tones) < 16 or tones.std() < 8:
            return alpha
        split, _ = cv2.threshold(tones, 0, 255, cv2.THRESH_OTSU)
        light, dark = float(tones[tones > split].mean()), float(tones[tones <= split].mean())
        inner = cv2.erode(solid.view(np.uint8), np.ones((3, 3), np.uint8), borderValue=(0,)).view(bool)
        light_rim = float((grey[solid & ~inner] > split).mean())
        if light - dark < 40 or 0.15 < light_rim < 0.85:  # Both tones reach the outline: they stand side by side.
            return alpha
        lightness = np.clip((grey.astype(np.float32) - (light + dark) / 2) / (light - dark) * 3 + 0.5, 0, 1)
        return (alpha * (lightness if light_rim > 0.5 else 1 - lightness)).astype(np.uint8)

    @cached_property
    def needs_colours(self) -> bool:
        """Whether much of its drawing lies between colours, as on a flag, and would vanish from a one-colour print."""
        near = np.ones((3, 3), np.uint8)
        inked = cv2.copyMakeBorder((self.ink > 127).view(np.uint8), 1, 1, 1, 1, cv2.BORDER_CONSTANT)
        steps = cv2.morphologyEx(self.rgba[..., :3], cv2.MORPH_GRADIENT, near).max(axis=2)
        lost = (steps > 40) & cv2.erode(inked, near, iterations=2)[1:-1, 1:-1].view(bool)
        return bool(lost.sum() > 0.15 * cv2.morphologyEx(inked, cv2.MORPH_GRADIENT, near).sum())

    @cached_property
    def parts(self) -> Boxes:
        """The two sides of a clear gap, such as a symbol and its name, as fractions of the mark; or none."""
        solid = self.rgba[..., 3] > 64
        for axis in (1, 0):
            filled = np.flatnonzero(solid.any(axis=axis))
            gaps = np.diff(filled) - 1
            if len(gaps) < 8:
                continue
            second, widest = np.sort(gaps)[-2:]
            cut = filled[gaps.argmax()] + widest / 2
            length = solid.shape[1 - axis]
            if widest >= max(3, 1.8 * second) and 0.14 < cut / length < 0.86 and (axis or self.aspect > 1.8):
                at = cut / length
                return as_boxes([[0, 0, 1, at], [0, at, 1, 1]] if axis else [[0, 0, at, 1], [at, 0, 1, 1]])
        return as_boxes([])
