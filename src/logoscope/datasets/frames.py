"""From the coordinates that a label uses to pixels of the picture as a viewer shows it."""

from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

from logoscope.core.errors import UnreadableFileError
from logoscope.media.decoding import open_picture, orientation, shown_size

Corners: TypeAlias = tuple[float, float, float, float]

# For the EXIF orientations that swap the sides: whether x, and whether y, then runs backwards.
_FLIPS = {5: (False, False), 6: (True, False), 7: (True, True), 8: (False, True)}


@dataclass(frozen=True, slots=True)
class Frame:
    width: int
    height: int
    scale: tuple[float, float] = (1, 1)
    turn: int | None = None  # set where the label was drawn on the stored pixels, before this EXIF orientation
    remark: str = ""

    def place(self, corners: Corners) -> Corners:
        x0, y0, x1, y1 = corners
        if self.turn:
            flip_x, flip_y = _FLIPS[self.turn]
            x0, x1, y0, y1 = (
                *((self.width - y0, self.width - y1) if flip_x else (y0, y1)),
                *((self.height - x0, self.height - x1) if flip_y else (x0, x1)),
            )
        across, down = self.scale
        return min(x0, x1) * across, min(y0, y1) * down, max(x0, x1) * across, max(y0, y1) * down


def frame_of(picture: Path, stated: tuple[float, float] | None, relative: bool, verify: bool) -> Frame:
    """Sets the size that a label states against the picture's own. Without `verify`, a stated size is trusted."""
    if stated and not verify:
        return Frame(round(stated[0]), round(stated[1]))
    with open_picture(picture) as image:
        (width, height), turn = shown_size(image), orientation(image)
    if relative:
        return Frame(width, height, (width, height))
    if stated is None or stated == (width, height):
        return Frame(width, height)
    if stated == (height, width) and turn in _FLIPS:
        remark = "the boxes were drawn before the photo's EXIF rotation, and were turned with it"
        return Frame(width, height, turn=turn, remark=remark)
    across, down = width / stated[0], height / stated[1]
    if abs(across - down) <= max(across, down) * 2 / min(width, height, *stated):  # equal but for rounding
        remark = "the picture was resized after labelling, and the boxes were scaled with it"
        return Frame(width, height, (across, down), remark=remark)
    raise UnreadableFileError(picture, f"it is {width} × {height}, but the label says {stated[0]:g} × {stated[1]:g}")
