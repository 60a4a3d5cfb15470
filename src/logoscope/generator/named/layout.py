"""Setting a name as logos do: tightly, with large initials, inside a bent envelope."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from logoscope.core.arrays import Floats
from logoscope.generator.named.faces import NO_LOWER_CASE, ORNATE_CAPITALS, ROWS, Glyph, glyph, letters_of
from logoscope.generator.named.traits import Dice, Traits

_ONE_LINE = 18  # A longer name is broken in two, if it has a space.
_SPACE = 0.3
_LEADING = 0.12
_BODY = ROWS >= 0  # A tail may pass under the next letter.


class Letter(NamedTuple):
    source: str
    character: str  # as it is drawn: a capital, in a font that has nothing else
    glyph: Glyph
    line: int
    matrix: Floats  # (2, 2)
    offset: Floats

    def placed(self, points: Floats) -> Floats:
        return points @ self.matrix + self.offset

    def outline(self) -> Floats:
        return self.placed(np.concatenate(self.glyph.contours))


@dataclass(frozen=True)
class Layout:
    """Letters around x = 0, and the envelope that bends them."""

    letters: Sequence[Letter]
    half_width: float
    bottom: float  # the last line's baseline
    top: float
    traits: Traits

    def bent(self, letter: Letter, points: Floats) -> Floats:
        """Where points (..., 2) of a letter's glyph end up."""
        x, y = np.moveaxis(letter.placed(points), -1, 0)
        traits, reach = self.traits, min(self.half_width / 3.5, 1)
        across, up = (x / self.half_width) ** 2, (y - self.bottom) / (self.top - self.bottom)
        # An edge that falls towards the ends is one that rises in the middle, so letters only ever grow.
        below, above = (abs(edge) * (across if edge > 0 else 1 - across) for edge in (traits.bridge, traits.crown))
        y = y + reach * (0.7 * traits.arch * (1 - across) + 0.55 * above * up - 0.75 * below * (1 - up))
        x = x * (1 + 0.06 * traits.arch * (up - 0.5)) + 0.3 * traits.slant * (y - self.bottom)
        return np.stack([x, y], axis=-1)


def _broken(lines: tuple[str, ...], stacked: bool) -> tuple[str, ...]:
    """One line is broken at the space nearest its middle."""
    line = lines[0]
    spaces = [at for at, letter in enumerate(line) if letter == " " and 1 < at < len(line) - 2]
    if len(lines) > 1 or not spaces or not (stacked or len(line) > _ONE_LINE):
        return lines
    at = min(spaces, key=lambda at: abs(2 * at + 1 - len(line)))
    return line[:at], line[at + 1 :]


def _cased(line: str, face: str, capitals: bool) -> str:
    def changed(letter: str, to: str) -> str:
        return to if to in letters_of(face) else letter  # ß stays ß.

    if face in ORNATE_CAPITALS:
        inner = [at > 0 and line[at - 1].isalpha() and line.isupper() for at in range(len(line))]
        return "".join(changed(own, own.lower()) if low else own for own, low in zip(line, inner, strict=True))
    return "".join(changed(letter, letter.upper()) for letter in line) if capitals else line


def _edges(letter: Letter, side: Floats, missing: float) -> Floats:
    """One side of a letter, at each of ROWS. Its tilt is ignored."""
    rows = np.rint(((ROWS - letter.offset[1]) / letter.matrix[1, 1] - ROWS[0]) / (ROWS[1] - ROWS[0])).astype(int)
    inside = (rows >= 0) & (rows < len(ROWS))
    return np.where(inside, side[rows.clip(0, len(ROWS) - 1)] * letter.matrix[0, 0] + letter.offset[0], missing)


def _set_line(text: str, number: int, face: str, traits: Traits, dice: Dice, alone: bool) -> list[Letter]:
    """Each letter stands between where the font would put it and where it would touch those before it."""
    letters: list[Letter] = []
    sizes, lifts, tilts = dice(f"bounce {number}", 3 * len(text)).reshape(3, -1) * traits.bounce
    hang = (1 + dice.one("hang")) / 2 if alone else float(number)  # 0: large letters stand on the baseline
    both_ends = traits.mirrored >= 0.5 or dice.one("last") > 0.3
    pen, wall, gap = 0.0, np.full(len(ROWS), -np.inf), 0.085 + traits.spacing * (0.03 if traits.spacing < 0 else 0.12)
    for at, character in enumerate(text):
        if character == " ":
            pen, wall = pen + _SPACE, np.full(len(ROWS), wall[_BODY].max() + _SPACE * 0.8)
            continue
        large = at == 0 or (at == len(text) - 1 if both_ends else text[at - 1] == " ")
        size = 1 + 0.5 * traits.initials * (large and (character.isupper() or face in NO_LOWER_CASE)) + 0.13 * sizes[at]
        tilt, own = 0.08 * tilts[at], glyph(face, character)
        matrix = np.diag([size**0.7 * 1.3**traits.width * 0.94 ** (traits.width != 0), size]) @ [[1, tilt], [-tilt, 1]]
        drawn = character.upper() if face in NO_LOWER_CASE else character
        letter = Letter(character, drawn, own, number, matrix, np.array([0, (1 - size) * hang + 0.07 * lifts[at]]))
        left, right = _edges(letter, own.left, np.inf), _edges(letter, own.right, -np.inf)
        if letters:
            touching = max((wall - left).max(), wall[_BODY].max() - left[_BODY].min() - 0.22, pen - 0.45)
            letter.offset[0] = max(touching + 0.6 * gap, 0.65 * (touching + gap) + 0.35 * (pen + gap - 0.075))
        pen, wall = letter.offset[0] + own.advance * matrix[0, 0], np.maximum(wall, right + letter.offset[0])
        letters.append(letter)
    return letters


def _moved(line: Sequence[Letter], scale: float, x: float, y: float) -> list[Letter]:
    return [one._replace(matrix=one.matrix * scale, offset=one.offset * scale + np.array([x, y])) for one in line]


def _points(line: Sequence[Letter]) -> Floats:
    return np.concatenate([letter.outline() for letter in line])


def _clearance(upper: Floats, lower: Floats) -> float:
    """How far the upper points must rise to clear the lower ones."""
    start = min(upper[:, 0].min(), lower[:, 0].min())
    above, below = (((points[:, 0] - start) / 0.15).astype(int) + 1 for points in (upper, lower))
    skyline = np.zeros(max(above.max(), below.max()) + 2)
    for step in (-1, 0, 1):
        np.maximum.at(skyline, below + step, lower[:, 1])
    return float((skyline[above] - upper[:, 1]).max())


def lay_out(lines: tuple[str, ...], face: str, traits: Traits, dice: Dice) -> Layout:
    texts = [_cased(line, face, traits.capitals >= 0.5) for line in _broken(lines, traits.stacked >= 0.5)]
    rows = [_set_line(text, number, face, traits, dice, len(texts) == 1) for number, text in enumerate(texts)]
    spans = np.array([(xs.min(), xs.max()) for xs in (_points(row)[:, 0] for row in rows)])
    widths = spans[:, 1] - spans[:, 0]
    # Two lines come nearer to one width, unless the shorter is a small word such as "of".
    scales = np.where(widths > 0.5 * widths.max(), np.minimum(widths.max() / widths, 1.3), 1)
    rows = [_moved(row, scale, -span.mean() * scale, 0) for row, scale, span in zip(rows, scales, spans, strict=True)]
    rise = 0.0
    if len(rows) == 2:
        rise = max(_clearance(_points(rows[0]), _points(rows[1])), 0.75 * scales[1]) + _LEADING
        rows[0] = _moved(rows[0], 1, 0, rise)
    return Layout([letter for row in rows for letter in row], widths.max() / 2, 0, rise + scales[0], traits)
