"""Emblems that are pictures of something. Each stands around x = 0, and fills about the unit circle."""

import numpy as np

from logoscope.generator.named.strokes import (
    Stroke,
    Strokes,
    bar,
    blade,
    blades,
    disc,
    mirrored,
    oval,
    paired,
    rays,
    spark,
)
from logoscope.generator.named.traits import Dice


def _skull(dice: Dice) -> Strokes:
    if dice.one("horned") > -0.4:
        curl = dice.one("curl")
        yield from blades(blade((0.4, 0.42), 95 - 12 * curl, (0.8 + 0.25 * curl, 1.15), 0.17))
    dome = rays(64)[:21] * (0.55, 0.52) + (0, 0.26)
    yield mirrored(*dome, (0.46, -0.08), (0.55, -0.2), (0.47, -0.34), (0.33, -0.37), (0.29, -0.56), (0, -0.56))
    yield from paired(np.array([(0.08, 0.02), (0.4, 0.19), (0.42, -0.02), (0.33, -0.16), (0.17, -0.15)]), False)
    yield mirrored((0, -0.15), (0.09, -0.36), (0.05, -0.42), (0, -0.38), inked=False)
    yield mirrored((0, -0.74), (0.28, -0.7), (0.36, -0.43), (0.43, -0.42), (0.39, -0.8), (0.17, -1), (0, -1.02))
    for x in (0.015, 0.105, 0.195):
        yield from paired(np.array([(x, -0.55), (x + 0.065, -0.55), (x + 0.06, -0.66), (x + 0.005, -0.67)]))
    yield spark(0.2, 0.45, inked=False)


def _ram(dice: Dice) -> Strokes:
    """Its skull, with ringed horns."""
    along = np.linspace(0, 1, 48)[:, None]
    angles = 2.5 - (5.6 + 0.6 * dice.one("curl")) * along
    outwards = np.hstack([np.cos(angles), np.sin(angles)])
    middle, width = (0.66, 0.36) + outwards * (0.52 - 0.3 * along), 0.16 * (1 - along) ** 0.7
    outer, inner = middle + outwards * width, middle - outwards * width
    yield from paired(np.vstack([outer, inner[::-1]]))
    for at in range(5, 38, 4):
        yield from paired(bar(outer[at] + 0.02 * outwards[at], middle[at], 0.022).points, False)
    head = np.array([(0, 0.62), (0.26, 0.56), (0.4, 0.2), (0.36, -0.1), (0.2, -0.32), (0.15, -0.9), (0, -1.05)])
    yield from (mirrored(*head * (1.14, 1.06), inked=False), mirrored(*head), spark(0.17, 0.34, inked=False))
    yield from paired(np.array([(0.1, -0.06), (0.33, 0.17), (0.3, -0.03), (0.19, -0.14)]), False)
    yield from paired(np.array([(0.02, -0.5), (0.09, -0.78), (0.025, -0.9)]), False)


def _wolf(dice: Dice) -> Strokes:
    ear = 1 + 0.08 * dice.one("ears")
    ruff = (0.7, 0.3), (0.98, -0.05), (0.78, -0.06), (0.9, -0.42), (0.66, -0.34), (0.66, -0.7), (0.44, -0.56)
    yield mirrored((0, 0.56), (0.27, 0.58), (0.68, 1.05 * ear), *ruff, (0.34, -0.88), (0.2, -0.8), (0, -1.1))
    for cut in (
        [(0.42, 0.55), (0.62, 0.84 * ear), (0.6, 0.38)],
        [(0.13, -0.02), (0.2, 0.12), (0.5, 0.24), (0.37, 0.02)],
        [(0.13, -0.02), (0.27, -0.5), (0.19, -0.74), (0.2, -0.48)],
        [(0.3, -0.22), (0.62, -0.08), (0.46, -0.34), (0.47, -0.2)],
    ):
        yield from paired(np.array(cut), False)
    yield mirrored((0, -0.44), (0.13, -0.46), (0.09, -0.58), (0.015, -0.63), (0.16, -0.72), (0, -0.69), inked=False)
    yield spark(0.17, 0.3, inked=False)


def _spider(dice: Dice) -> Strokes:
    reach = 1 + 0.1 * dice.one("reach")
    legs = (0.4, 0.72, 0.24, 1.2), (0.68, 0.52, 0.82, 1), (0.74, 0.1, 0.98, -0.55), (0.54, -0.25, 0.48, -1.15)
    for knee, tip in np.reshape(legs, (-1, 2, 2)) * (reach, 1):
        heading = (tip - knee) / np.hypot(*(tip - knee))
        aside = heading[::-1] * (-0.045, 0.045)
        yield from paired(bar(np.array([0.05, 0.2]), knee, 0.07).points)
        yield from paired(np.array([knee - 0.08 * heading, knee + aside, tip, knee - aside]))
    yield from (
        oval(0, 0.24, 0.17, 0.21),
        oval(0, -0.34, 0.3, 0.42),
        *blades(blade((0.07, 0.38), 25, (0.03, 0.64), 0.04)),
    )
    yield mirrored((0, -0.14), (0.12, -0.12), (0.02, -0.34), (0.12, -0.56), (0, -0.54), inked=False)


def _moth(dice: Dice) -> Strokes:
    tail = 0.15 * dice.one("tails")
    upper = [(0.1, 0.3), (0.5, 0.6), (1.3, 0.74), (1.14, 0.44), (1.1, 0.2), (0.9, 0.02), (0.12, 0.06)]
    lower = [(0.12, 0), (0.8, -0.05), (0.8, -0.34), (0.56, -0.56), (0.5, -0.9 - tail), (0.34, -0.56), (0.16, -0.34)]
    for wing, (x, y), radius in ((upper, (0.8, 0.36), 0.17), (lower, (0.52, -0.27), 0.12)):
        yield from paired(np.array(wing))
        for share, inked in ((1, False), (0.6, True), (0.25, False)):
            yield from paired(oval(x, y, share * radius, share * radius).points, inked)
        yield from paired(bar(np.add(wing[0], (0.08, -0.1)), np.array([x - 1.3 * radius, y]), 0.025).points, False)
    yield from (oval(0, -0.08, 0.16, 0.6, False), oval(0, -0.08, 0.11, 0.55), disc(0.1, 0.46))
    yield from blades(blade((0.03, 0.5), 10, (0.42, 0.92), 0.03, 1))
    yield from (bar(np.array([-0.12, y]), np.array([0.12, y]), 0.03, False) for y in (-0.1, -0.24, -0.38))


def _raven(dice: Dice) -> Strokes:
    """With its wings raised, and its head turned."""
    lift = 0.15 * dice.one("lift")
    for share in np.linspace(0, 1, 8):
        root, angle = np.array([0.1 + 0.3 * share, 0.42 * share - 0.12]), 1.55 * share - 0.55 + lift
        tip = root + (0.55 + 0.4 * share) * np.array([np.cos(angle), np.sin(angle)])
        for width, inked in ((0.115, False), (0.08, True)):
            feather = blades(blade(tuple(root), 125 - 65 * share, tuple(tip), width))
            yield from (one._replace(inked=inked) for one in feather)
    yield from blades(*(blade((0.02, -0.35), 175 - 50 * x, (x, x / 2 - 1.1), 0.06) for x in (0.03, 0.2, 0.36)))
    yield from (oval(0, -0.03, 0.21, 0.45), *paired(np.array([(0, -0.15), (0.25, -0.1), (0.5, 0.4), (0.12, 0.2)])))
    yield from (oval(0, 0.5, 0.13, 0.17), Stroke(np.array([(-0.02, 0.66), (-0.26, 0.6), (-0.38, 0.5), (-0.05, 0.46)])))
    yield oval(-0.04, 0.57, 0.03, 0.025, False)


def _tree(dice: Dice) -> Strokes:
    """A dead one, with its roots."""
    spread = 1 + 0.12 * dice.one("spread")
    boughs = (-0.2, 25, 1, 0.2), (-0.1, 12, 0.85, 0.68), (0, 5, 0.48, 1), (0.1, 0, 0.1, 1.12)
    roots = (-0.4, 165, 0.9, -0.78), (-0.4, 175, 0.5, -1), (-0.4, 180, 0.12, -1.08)
    yield from blades(*(blade((0.03, y), angle, (x * spread, top), 0.075, 1) for y, angle, x, top in (*boughs, *roots)))
    yield mirrored((0, 0.15), (0.1, 0.1), (0.09, -0.25), (0.13, -0.5), (0, -0.5))


def _axes(dice: Dice) -> Strokes:
    """Crossed."""
    turn = 0.62 + 0.08 * dice.one("lean")
    rotation, along = np.array([[np.cos(turn), -np.sin(turn)], [np.sin(turn), np.cos(turn)]]), np.linspace(-1, 1, 15)
    edge = np.column_stack([0.58 - 0.16 * along**2, 0.66 + 0.4 * along])
    head = np.vstack(
        [(-0.08, 0.58), (0.2, 0.58), (0.34, 0.48), edge, (0.32, 0.86), (0.18, 0.8), (-0.08, 0.8), (-0.36, 0.69)]
    )
    haft = mirrored((0, 1.15), (0.05, 0.92), (0.045, -0.95), (0.085, -1.02), (0, -1.18)).points
    yield from (*paired(head @ rotation), *paired(haft @ rotation))
    yield from paired(np.vstack([edge[1:-1] - (0.09, 0), edge[-3:1:-1] - (0.12, 0)]) @ rotation, False)


def _keep(dice: Dice) -> Strokes:
    """Five towers on a rock."""
    for x, top, half in ((0.72, -0.1, 0.1), (0.4, 0.22 + 0.1 * dice.one("towers"), 0.12), (0, 0.55, 0.16)):
        tower = mirrored(
            (0, top + 0.62), (0.45 * half, top + 0.22), (1.5 * half, top), (half, top - 0.06), (half, -0.7)
        )
        window = mirrored((0, top - 0.08), (0.035, top - 0.15), (0.035, top - 0.3))
        yield from (*paired(np.add(tower.points, (x, 0))), *paired(np.add(window.points, (x, 0)), False))
    crags = (0.7, -0.82), (0.55, -0.78), (0.4, -0.98), (0.25, -0.88), (0, -1.12)
    yield mirrored((0, -0.25), (0.4, -0.25), (0.4, -0.48), (0.8, -0.48), (1.1, -0.72), *crags)
    yield mirrored((0, -0.3), (0.08, -0.37), (0.11, -0.47), (0.11, -0.7), inked=False)


ALL = _skull, _skull, _ram, _wolf, _spider, _moth, _raven, _tree, _axes, _keep
