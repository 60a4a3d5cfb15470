"""Background photos, read when they are needed, in bounded memory."""

from collections.abc import Sequence
from pathlib import Path

from logoscope.core.arrays import Pixels
from logoscope.core.errors import LogoscopeError, UnreadableFileError
from logoscope.media.crops import resize
from logoscope.media.photos import read_photo
from logoscope.synthesis.chance import Rng

CACHE_BYTES = 32 * 2**20


class Backgrounds:
    """Photos of any size, each reduced to `long_side` at most. A broken one is noted in `unreadable` and left out."""

    def __init__(self, paths: Sequence[Path], long_side: int, cache_bytes: int = CACHE_BYTES) -> None:
        self.paths = paths
        self.unreadable: dict[Path, str] = {}
        self._long_side = long_side
        self._kept: dict[Path, Pixels] = {}
        self._room = cache_bytes

    def _read(self, path: Path) -> Pixels | None:
        if path in self._kept or path in self.unreadable:
            return self._kept.get(path)
        try:
            pixels = read_photo(path, self._long_side).pixels
        except UnreadableFileError as error:
            self.unreadable[path] = error.cause
            return None
        if (scale := self._long_side / max(pixels.shape[:2])) < 1:
            pixels = resize(pixels, *(max(1, round(side * scale)) for side in pixels.shape[1::-1]))
        # Draws are uniform, so keeping the first photos serves as many of them as keeping the latest would.
        if pixels.nbytes <= self._room:
            self._kept[path] = pixels
            self._room -= pixels.nbytes
        return pixels

    def draw(self, rng: Rng, among: Sequence[Path] | None = None) -> Pixels:
        """A random photo, or the next readable one after it. It is shared: don't draw on it."""
        paths = among or self.paths
        start = int(rng.integers(len(paths)))
        for step in range(len(paths)):
            if (pixels := self._read(paths[(start + step) % len(paths)])) is not None:
                return pixels
        raise LogoscopeError(f"no background can be read; {paths[0]}: {self.unreadable[paths[0]]}")
