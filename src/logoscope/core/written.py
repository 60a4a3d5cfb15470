"""Which files of a folder a command wrote, so that it removes exactly those, and no command takes them for input.

Each command has a hidden list in its output folder, `.written-COMMAND.jsonl`: a line with the format's version, then a
line for each file. A file is listed before it is written, so a run that is killed leaves none unlisted.
"""

import json
import os
import re
import threading
from collections.abc import Callable, Collection, Container, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from logoscope.core.errors import LogoscopeError, refuse_newer
from logoscope.core.files import atomic_path, is_partial, visible_files
from logoscope.core.json_text import parse_json

FORMAT_VERSION = 1
COPIES = "copies"  # in place of a command, for material whose originals lie in the same folder
_LIST = re.compile(r"\.written-[a-z-]+\.jsonl")
_HEAD = json.dumps({"version": FORMAT_VERSION})
_KEY = r"([^/]*~[0-9a-f]{12}|[a-z0-9_.-]+)"
_SEARCH_PICTURE = re.compile(rf"hits/{_KEY}\.jpg|annotated/{_KEY}\.mp4|thumbnails/{_KEY}/\d+-\d+\.jpg")
_OWN_KEY = re.compile(r"[^/]+/[^/]*(~[0-9a-f]{12}|\.[a-z0-9]*[a-z][a-z0-9]*)(\.jpg|\.mp4|/.*)")
_OUTWARDS = re.compile(r"(^|[/\\])\.{0,2}([/\\]|$)|^[A-Za-z]:|\0")


def list_name(command: str) -> str:
    return f".written-{command}.jsonl"


def is_list(name: str) -> bool:
    return name.startswith(".written-") and _LIST.fullmatch(name) is not None


def parse_list(content: bytes, source: object) -> dict[str, bool]:
    """Each file's path in the folder, and whether it is material. A line that was cut off names no file."""
    files = {}
    for line in content.splitlines():
        with suppress(ValueError, KeyError, TypeError):
            entry = parse_json(line)
            if "version" in entry:
                refuse_newer(source, entry["version"], FORMAT_VERSION)
            elif not _OUTWARDS.search(entry["file"]):
                files[entry["file"]] = bool(entry.get("material"))
    return files


def _lines(files: Iterable[tuple[str, bool]]) -> str:
    """A line's break comes before it, so that it can't run into one that was cut off."""
    return "".join(
        "\n" + json.dumps({"file": name, "material": True} if material else {"file": name}) for name, material in files
    )


class Written:
    """One command's files in one folder, by their paths in it, with `/`. Threads may share it.

    written = Written(out, "eval")
    written.remove()  # what the last run wrote
    write_text(written.claim("scores.json"), text)
    """

    def __init__(self, folder: Path, command: str) -> None:
        self.folder = folder
        self.path = folder / list_name(command)
        self._files = parse_list(self.path.read_bytes(), self.path) if self.path.is_file() else {}
        self._lock = threading.RLock()

    def __contains__(self, name: str) -> bool:
        return name in self._files

    def __iter__(self) -> Iterator[str]:
        with self._lock:
            return iter(list(self._files))

    def __len__(self) -> int:
        return len(self._files)

    def refuse_foreign(self, names: Iterable[str]) -> None:
        """Raises if one of these files is there, and is not this command's."""
        for name in names:
            if name not in self._files and os.path.lexists(self.folder / name):
                raise LogoscopeError(
                    f"{self.folder / name} is in the way, and this command did not write it; move it, or choose"
                    " another folder"
                )

    def claim(self, name: str, material: bool = False) -> Path:
        """Lists a file that is about to be written, and returns its path. Someone else's file there is refused.

        `material` is meant for other commands to read, as a data set's photos are: see `outputs_around`.
        """
        with self._lock:
            self.refuse_foreign([name])
            self.record([name], material)
        return self.folder / name

    def record(self, names: Iterable[str], material: bool = False) -> None:
        """Lists files, whether or not they are there."""
        with self._lock:
            if not (new := dict.fromkeys((name for name in names if name not in self._files), material)):
                return
            self.folder.mkdir(parents=True, exist_ok=True)
            with self.path.open("a", encoding="ascii") as file:
                file.write(_HEAD * (file.tell() == 0) + _lines(new.items()))
            self._files |= new

    def remove(self, names: Iterable[str] | None = None) -> None:
        """Deletes those of `names` that are listed, or all; and sub-folders that are then empty."""
        with self._lock:
            if not (gone := [name for name in (self if names is None else names) if name in self._files]):
                return
            for path in (self.folder / name for name in gone):
                if not path.is_dir():
                    with suppress(FileNotFoundError, NotADirectoryError):
                        path.unlink()
            for inner in {name.rpartition("/")[0] for name in gone}:
                self._tidy(Path(inner))
            self.forget(gone)

    def forget(self, names: Iterable[str]) -> None:
        """Takes files off the list, and leaves them where they are."""
        with self._lock:
            for name in names:
                self._files.pop(name, None)
            self.compact()

    def compact(self) -> None:
        """Writes the list anew, in order, so that it is the same however the files came about."""
        with self._lock:
            if not self._files:
                self.path.unlink(missing_ok=True)
                return
            with atomic_path(self.path) as partial:
                partial.write_text(_HEAD + _lines(sorted(self._files.items())), encoding="ascii")

    def _tidy(self, inner: Path) -> None:
        for path in (self.folder / inner).glob(".*.partial*"):
            if is_partial(path.name):
                path.unlink(missing_ok=True)
        with suppress(OSError):  # It holds something else.
            for folder in (inner, *inner.parents)[:-1]:
                (self.folder / folder).rmdir()


def looks_like_search_picture(name: str) -> bool:
    """Whether `find` could have given a picture this path."""
    return _SEARCH_PICTURE.fullmatch(name) is not None


def unlisted_outputs(names: Container[str], files_under: Callable[[str], Iterable[str]]) -> Iterator[str]:
    """The pictures of a search or a scoring that has no list, as release 0.2.0 wrote none, known by their names.

    `names` are a folder's entries, and `files_under` gives the paths in one of its sub-folders.
    """
    if "run.json" in names and "detections.jsonl" in names and list_name("find") not in names:
        paths = (f"{kind}/{name}" for kind in ("hits", "annotated", "thumbnails") for name in files_under(kind))
        yield from (path for path in paths if looks_like_search_picture(path) and _OWN_KEY.fullmatch(path))
    if "scores.json" in names and "confusions.csv" in names:
        yield from ("precision-recall.png", "confusions.png", "worst-errors.jpg")


def outputs_in(folder: str, names: Collection[str], material: bool = True) -> Iterator[str]:
    """The paths of what commands wrote with `folder` as their output. `names` are the folder's entries."""
    found = list(unlisted_outputs(names, lambda kind: visible_files(Path(folder, kind))))
    for path in (Path(folder, name) for name in names if is_list(name)):
        listed = parse_list(path.read_bytes(), path)
        found += (name for name, is_material in listed.items() if material or not is_material)
    return (f"{folder.removesuffix(os.sep)}{os.sep}{name.replace('/', os.sep)}" for name in found)


def outputs_around(folder: str, seen: set[Path] | None = None) -> Iterator[str]:
    """What is no input in a folder that the user has named: the output of it and of those above it, less material.

    Folders in `seen` are passed over, and the others added to it.
    """
    seen = set() if seen is None else seen
    for place in {Path(folder), *Path(folder).parents} - seen:
        seen.add(place)
        with suppress(OSError):
            yield from outputs_in(str(place), os.listdir(place), material=False)  # noqa: PTH208 (only names are needed)


def copies_in(folder: str) -> Iterator[str]:
    """A set's labels need these, but a search of the folder would meet each picture twice."""
    return outputs_in(folder, [list_name(COPIES)] * Path(folder, list_name(COPIES)).is_file())
