"""Emblems to go with a name. Each is mirrored about x = 0, and fills about the unit circle."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np

from logoscope.generator.named import figures
from logoscope.generator.named.strokes import (
    Stroke,
    Strokes,
    bar,
    blade,
    blades,
    disc,
    mirrored,
    rays,
    ring,
    spark,
)
from logoscope.generator.named.thorns import Blade, blade_polygons
from logoscope.generator.named.traits import Dice


def _sigil(dice: Dice) -> Strokes:
    """A star that is woven of one line, in a thorny ring."""
    count, step = ((7, 3), (7, 2), (8, 3), (9, 4))[dice.index("points", 4)]
    for ray in rays(count, 0.5):
        yield from map(Stroke, blade_polygons([Blade(0.82 * ray, ray, (1.22 + 0.1 * dice.one("spikes")) * ray, 0.09)]))
    yield from ring(0.84, 0.075)
    corners = rays(count) * (0.8 if dice.one("through") < 0 else 1)
    for start, end in zip(corners, np.roll(corners, step, axis=0), strict=True):
        yield bar(start, end, 0.05)


def _sun(dice: Dice) -> Strokes:
    count, wave = 10 + 2 * dice.index("points", 4), 0.28 * (dice.one("flames") > -0.3)
    for at, ray in enumerate(rays(count)[: count // 2 + 1]):
        flame = Blade(0.5 * ray, ray, (1.2 - 0.3 * (at % 2)) * ray, 1.1 / count, 0.04, wave=wave)
        yield from blades(flame) if ray[0] > 0.01 else map(Stroke, blade_polygons([flame._replace(wave=0)]))
    yield from (disc(0.52), disc(0.44, inked=False))
    yield from (disc(0.36), disc(0.3, 0.12, inked=False)) if dice.one("heart") > 0 else (spark(0.36),)


def _rose(dice: Dice) -> Strokes:
    """A compass rose, with one side of each point in shade."""
    yield from ring(0.66, 0.05)
    for turn, reach, waist in ((0.5, 0.82, 0.2), (0, 1.1, 0.24 + 0.04 * dice.one("waist"))):
        for ray, before, after in zip(rays(4, turn), rays(4, turn - 0.5), rays(4, turn + 0.5), strict=True):
            yield Stroke(np.array([0 * ray, before * waist, ray * reach, after * waist]) * 1.22, False)
            yield Stroke(np.array([0 * ray, before * waist, ray * reach, after * waist]))
            yield Stroke(np.array([0.07 * ray, 0.72 * ray * reach, after * waist * 0.7 + 0.02 * ray]), False)


def _moon(dice: Dice) -> Strokes:
    for at, ray in enumerate(rays(12)[6:3:-1]):
        yield from blades(Blade(0.7 * ray, ray, (1.12 - 0.1 * at) * ray, 0.09))
    yield from (disc(0.74), disc(0.64, 0.2 + 0.04 * dice.one("wane"), inked=False), spark(0.58, 0.38))


def _eye(dice: Dice) -> Strokes:
    """In a triangle, with rays."""
    corners = rays(3) * (1, 1 if dice.one("upright") > 0 else -1)
    for at, ray in enumerate(rays(24)):
        yield from map(Stroke, blade_polygons([Blade(0.4 * ray, ray, (0.98 - at % 2 / 6) * ray, 0.035, 0.01)]))
    yield from (Stroke(corners * size, inked) for size, inked in ((1.2, False), (1.08, True), (0.92, False)))
    across = np.linspace(0, 1, 16)
    for size, inked in ((0.42, True), (0.31, False)):
        lid = np.column_stack([across, 0.55 * (1 - across**2)]) * size
        yield mirrored(*lid, *(lid[::-1] * (1, -1)), inked=inked)
    yield from (disc(0.16), spark(0.13, inked=False))


def _antlers(dice: Dice) -> Strokes:
    spread = 0.2 * dice.one("spread")
    yield from blades(
        blade((0.04, -0.75), 75, (0.75 + spread, 0.85), 0.1, 1),
        blade((0.2, -0.68), 100, (1.3 + spread, -0.1), 0.07, 1),
    )
    yield from (spark(0.6, 0.05), spark(0.25, 0.05, inked=False))


def _crown(dice: Dice) -> Strokes:
    sag = 0.08 * dice.one("sag")
    yield mirrored((0, 0.85), (0.17, -0.1 + sag), (0.5, 0.55), (0.5, -0.15 + sag), (1, 0.4), (0.66, -0.52), (0, -0.44))
    yield mirrored((0, -0.52), (0.64, -0.6), (0.62, -0.74), (0, -0.66))
    yield spark(0.24, -0.14, inked=False)


def sword(reach: float) -> Strokes:
    """Point down, with its guard at y = 0 and a blade of this length."""
    yield mirrored((0, 0), (0.2, 0), (0.17, 0.7 - reach), (0, -reach))
    yield mirrored((0, -0.25), (0.035, -0.3), (0, 0.6 - reach), inked=False)
    yield from blades(blade((0, 0.06), 92, (1, 0.42), 0.13))
    yield from (mirrored((0, 0), (0.1, 0), (0.075, 0.8), (0, 0.8)), spark(0.34, 0.92))


def wing(dice: Dice) -> Strokes:
    """The right one, from a shoulder at the origin: a bat's, or of feathers."""
    if dice.one("feathered") > 0:
        for share in np.linspace(1, 0, 7):
            root = np.array([0.05 + 0.35 * share, 0.95 * share - 0.3])
            tip = root + (0.65 + 0.95 * share) * np.array([np.cos(angle := 1.2 * share - 0.75), np.sin(angle)])
            for width, inked in ((0.19, False), (0.13, True)):
                yield Stroke(blade_polygons([blade(tuple(root), 125 - 45 * share, tuple(tip), width)])[0], inked)
        return
    wrist = np.array([0.5, 0.75])
    tips, along = np.array([(1.9, 0.55), (1.45, -0.2), (0.85, -0.55), (0, -0.25)]), np.linspace(0, 1, 12)[:, None]
    edge = [
        start + (end - start) * along + (wrist - (start + end) / 2) * 1.1 * along * (1 - along)
        for start, end in pairwise(tips)
    ]
    top = wrist + (tips[0] - wrist) * along + (0, 0.7) * along * (1 - along)
    yield Stroke(np.vstack([(0, 0.05), (0.3, 0.3), (0.42, 0.75), (0.45, 1.07), top, *edge]))
    for tip in tips[1:3]:
        yield bar(wrist + 0.15 * (tip - wrist), wrist + 0.88 * (tip - wrist), 0.045, inked=False)


ROUND: tuple[Callable[[Dice], Strokes], ...] = _sigil, _sun, _rose  # These may stand behind a name.
ALL = *ROUND, _eye, _moon, _antlers, _crown, *figures.ALL
