"""Saving logos as a gallery."""

from os import PathLike
from pathlib import Path

from filelock import FileLock

from logoscope.core.errors import LogoscopeError
from logoscope.recognition.gallery import Gallery, is_gallery_file


def enroll(logos: str | PathLike[str], out: str | PathLike[str] | None = None) -> Gallery:
    """A gallery of a logo file or a folder of them. With `out` it is saved there, joining any gallery already there."""
    gallery = Gallery.from_logos(logos)
    if out is None:
        return gallery
    path = Path(out)
    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(path.parent / f".{path.name}.lock"):
        if path.exists():
            if not is_gallery_file(path):
                raise LogoscopeError(f"{path} exists and is not a gallery; choose another name")
            gallery = Gallery.load(path).merged(gallery)
        gallery.save(path)
    return gallery
