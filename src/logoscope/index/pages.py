"""What the outputs of `similar` and `discover` share."""

from collections.abc import Iterable
from pathlib import Path

from logoscope.core.arrays import Pixels
from logoscope.core.errors import LogoscopeError
from logoscope.core.files import write_files
from logoscope.core.pages import templates_of
from logoscope.core.written import Written
from logoscope.media.crops import shrink
from logoscope.media.drawing import encode_picture
from logoscope.media.photos import flatten

_THUMBNAIL_SIDE = 240


def output_of(folder: Path, command: str, names: Iterable[str]) -> Written:
    """Refuses, before any work is done, a folder in which these files would replace someone else's."""
    if folder.exists() and not folder.is_dir():
        raise LogoscopeError(f"{folder} is a file; the results need a folder")
    written = Written(folder, command)
    written.refuse_foreign(names)
    return written


def thumbnail(pixels: Pixels) -> bytes:
    return encode_picture(shrink(flatten(pixels), _THUMBNAIL_SIDE), quality=85)


def write_page(path: Path, **values: object) -> None:
    """From the template of the same name."""
    page = templates_of(__package__).get_template(path.name).render(values)
    write_files(path.parent, {path.name: page.encode(errors="replace")})
