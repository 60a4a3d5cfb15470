"""Saving logos as a gallery."""

from os import PathLike
from pathlib import Path

from filelock import FileLock

from logoscope.core.errors import LogoscopeError
from logoscope.recognition.gallery import Gallery
from logoscope.recognition.gallery_file import is_gallery_file
from logoscope.search.logos import Artwork, Names, open_gallery
from logoscope.search.self_test import tested


def enroll(logos: Artwork, out: str | PathLike[str] | None = None, *, names: Names = ()) -> Gallery:
    """Enrol logos once, for many searches. Each is searched for in its own picture: see the gallery's `notes`.

    Args:
        logos: what `find` takes, other than a trained model.
        out: a file to save the gallery in. One that is already there is extended.
        names: as for `find`. They may also be for brands that `out` holds already.
    """
    gallery = tested(open_gallery(logos))
    if out is None:
        return open_gallery(gallery, names)
    path = Path(out)
    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(path.parent / f".{path.name}.lock"):
        if path.exists():
            if not is_gallery_file(path):
                raise LogoscopeError(f"{path} exists and is not a gallery; choose another name")
            gallery = Gallery.load(path).merged(gallery)
        gallery = open_gallery(gallery, names)
        gallery.save(path)
    return gallery
