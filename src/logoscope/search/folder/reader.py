"""The one reader of `detections.jsonl`, which another program may have written."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from logoscope.core.detections import Result, checked_result
from logoscope.core.errors import UnreadableFileError
from logoscope.core.json_text import parse_json

STAMP = "stamp"  # On an input's last line. An input without one is searched again.


class Line(NamedTuple):
    path: str
    number: int  # from 1
    start: int  # in bytes
    end: int
    record: dict[str, Any]  # It has a `source`; `result` checks the rest.

    def result(self) -> Result:
        try:
            return checked_result(self.record)
        except ValueError as error:
            raise self.fault(str(error)) from error

    def fault(self, cause: str) -> UnreadableFileError:
        return UnreadableFileError(self.path, f"line {self.number} is not a result: {cause}")


def lines_of(file: BinaryIO, whole: bool = True, first: int = 1, blanks: bool = True) -> Iterator[Line]:
    """From the file's position on. One that is not `whole` may end in a line that is still being written.

    Without `blanks`, lines that plainly hold no hit or mention are passed over unparsed.
    """
    end = file.tell()
    for number, text in enumerate(file, first):
        start, end = end, end + len(text)
        if text.isspace() or not (whole or text.endswith(b"\n")):
            continue
        if not blanks and b'"detections": []' in text and b'"mentions"' not in text:
            continue
        try:
            record = parse_json(text)
        except ValueError as error:
            raise UnreadableFileError(file.name, f"line {number} is not JSON ({error})") from error
        line = Line(file.name, number, start, end, record)
        if not isinstance(record, dict) or not isinstance(record.get("source"), str):
            raise line.fault("it needs a 'source', which is text")
        yield line


def read_lines(path: Path, whole: bool = True, blanks: bool = True) -> Iterator[Line]:
    if not path.exists():
        raise UnreadableFileError(path, "it is missing")
    with path.open("rb") as file:
        yield from lines_of(file, whole, blanks=blanks)
