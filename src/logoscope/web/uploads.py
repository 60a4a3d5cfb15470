"""Pictures that come in a form, and are read from memory."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import PurePosixPath

from fastapi import UploadFile

from logoscope.media.decoding import refuse_raw
from logoscope.web.errors import named


@contextmanager
def uploaded(file: UploadFile) -> Iterator[tuple[str, bytes]]:
    """Its name and content. An `UnreadableFileError` in the block carries that name."""
    name = file.filename or "photo"
    with named(name):
        refuse_raw(PurePosixPath(name))
        yield name, file.file.read()
