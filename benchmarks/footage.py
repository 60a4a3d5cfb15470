"""Made-up sports footage: boards in a scene, players before them, and a camera that pans, zooms and cuts."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from logoscope.media.artwork import read_artwork
from logoscope.media.crops import resize
from logoscope.media.photos import flatten, read_photo
from logoscope.media.video.writing import writing_video

WIDTH, HEIGHT = 1920, 1080
SCENE = 3600, 1500
TILE = 600, 500
# Each shot's seconds; the camera's pan in pixels a second, and its zoom from start to end; the players.
SHOTS = ((11.3, 130, 1.0, 3), (6.1, 0, 1.0, 0), (8.4, 70, 1.25, 2), (3.2, 330, 1.0, 4), (11.0, 15, 1.0, 2))
SECONDS = round(sum(shot[0] for shot in SHOTS))


def board(logo: Path, width: int, height: int) -> np.ndarray:
    artwork = read_artwork(logo)
    scale = min(width / artwork.shape[1], height / artwork.shape[0])
    artwork = resize(artwork, round(artwork.shape[1] * scale), round(artwork.shape[0] * scale))
    margin = (height // 6, height // 6)
    return flatten(np.pad(artwork, (margin, margin, (0, 0))))


class Shown(NamedTuple):
    """A board, in the scene's pixels; one that has a speed is in the frame's. Times are from the shot's start."""

    pixels: np.ndarray
    place: tuple[float, float]
    start: float = 0
    end: float = math.inf
    speed: float | None = None


def _paste(frame: np.ndarray, pixels: np.ndarray, x: float, y: float, mask: np.ndarray | None = None) -> None:
    x, y = round(x), round(y)
    part = frame[max(y, 0) : max(y + pixels.shape[0], 0), max(x, 0) : max(x + pixels.shape[1], 0)]
    own = np.s_[max(-y, 0) : max(-y, 0) + part.shape[0], max(-x, 0) : max(-x, 0) + part.shape[1]]
    np.copyto(part, pixels[own], where=True if mask is None else mask[own][..., None] > 0)


def _player(frame: np.ndarray, kit: np.ndarray, number: int, now: float) -> None:
    """A body whose limbs swing, and which runs to and fro."""
    mask = np.zeros(kit.shape[:2], np.uint8)
    cv2.ellipse(mask, (90, 100), (30, 70), 15 * math.sin(3 * now + number), 0, 360, 255, -1)
    for limb, joint in enumerate((60, 60, 160, 160)):
        angle = (-1) ** limb * math.sin(5.3 * now + number + limb // 2)
        cv2.line(mask, (90, joint), (round(90 + 85 * math.sin(angle)), round(joint + 85 * math.cos(angle))), 255, 22)
    x, y = 870 + 700 * math.sin(0.37 * now + 2 * number), 480 + 300 * math.sin(0.23 * now + 5 * number)
    _paste(frame, np.roll(kit, round(90 * now), axis=1), x, y, mask)


def _shot(rng: np.random.Generator, logos: list[Path], photos: list[np.ndarray], shot: tuple, rate: float) -> Iterator:
    seconds, pan, zoom, players = shot
    tiles = [resize(photos[at], *TILE) for at in rng.permutation(len(photos))[:18]]
    scene = np.vstack([np.hstack(tiles[at : at + 6]) for at in (0, 6, 12)])
    first, second, third, brief, moving = (logos[at] for at in rng.permutation(len(logos))[:5])
    change, flash, entry = rng.uniform(0.1, 0.7, 3) * seconds

    def sized(logo: Path) -> np.ndarray:
        return board(logo, width := int(rng.integers(130, 300)), width // 2)

    standing = [
        Shown(sized(first), (rng.uniform(300, 900), 380)),
        Shown(sized(first), (rng.uniform(2200, 2700), 700)),
        Shown(sized(second), (1500, 950), end=change),
        Shown(sized(third), (1500, 950), start=change),
    ]
    if pan < 50:
        passing = [Shown(sized(brief), (1500, 60), flash, flash + rng.uniform(1, 2), speed=0)]
    else:
        passing = [Shown(sized(moving), (100, 850), entry, entry + 3, speed=300)] * (seconds > 10)
    kits, boards = [resize(tile, 180, 260) for tile in tiles[:players]], None
    for now in np.arange(round(seconds * rate)) / rate:
        if boards != (boards := [one.start <= now < one.end for one in standing]):
            view = scene.copy()
            for one in (one for one, is_up in zip(standing, boards, strict=True) if is_up):
                _paste(view, one.pixels, *one.place)
        scale = zoom ** (now / seconds)
        middle = np.array([WIDTH / 2 + 100 + pan * now, SCENE[1] / 2 + pan / 4 * math.sin(now / 2)])
        camera = np.column_stack([scale * np.eye(2), (WIDTH / 2, HEIGHT / 2) - scale * middle])
        frame = cv2.warpAffine(view, camera, (WIDTH, HEIGHT))
        for number, kit in enumerate(kits):
            _player(frame, kit, number, now)
        for one in (one for one in passing if one.start <= now < one.end):
            _paste(frame, one.pixels, one.place[0] + one.speed * (now - one.start), one.place[1])
        yield frame


def film(path: Path, logos: Sequence[Path], photos: Sequence[Path], rate: float = 25, seed: int = 0) -> Path:
    """`SECONDS` of 1080p, from at least five logos and 18 photos."""
    rng, pictures = np.random.default_rng(seed), [read_photo(photo, max(TILE)).pixels for photo in photos]
    frames = (frame for shot in SHOTS for frame in _shot(rng, list(logos), pictures, shot, rate))
    with writing_video(path, WIDTH, HEIGHT, options={"preset": "veryfast"}) as writer:
        for number, frame in enumerate(frames):
            writer.write(frame, number / rate, (number + 1) / rate)
    return path
