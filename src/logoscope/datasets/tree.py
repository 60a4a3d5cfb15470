"""The files of a data set, and paths as other people's machines wrote them."""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from logoscope.core.written import is_list, outputs_around, outputs_in
from logoscope.datasets.labelled import Split
from logoscope.media.discovery import PHOTO_SUFFIXES
from logoscope.media.strays import is_stray

_SPLIT_NAME = re.compile(r"(?:obj_)?(train|val|test)(?:ing|val|id|idation)?\d*(?:_data)?")


def fold(name: str) -> str:
    """The same for names that Windows or macOS take to be the same."""
    return unicodedata.normalize("NFC", name).casefold()


def brand_key(name: str) -> str:
    """The same for `The North Face` and `the_north-face`."""
    return re.sub(r"[\s_-]+", "", fold(name))


def path_parts(written: str) -> list[str]:
    """The parts of a POSIX or Windows path. A POSIX root is the part `/`."""
    written = written.strip().replace("\\", "/")
    return ["/"] * written.startswith("/") + [part for part in written.split("/") if part not in ("", ".")]


def split_named(names: Iterable[str]) -> Split | None:
    """The split of the last of these folder names or words to name one: `valid`, `train2017`, `obj_Test_data`."""
    splits: dict[str, Split] = {"train": "train", "val": "val", "test": "test"}
    matches = [match[1] for name in names if (match := _SPLIT_NAME.fullmatch(name.lower()))]
    return splits[matches[-1]] if matches else None


def _stop(error: OSError) -> None:
    raise error


class Tree:
    """The files under a folder, in a fixed order, less hidden ones and strays. Linked folders are followed.

    What Logoscope's commands wrote is left out too, but for sets: `root`'s own and, with `inner_sets`, those under it.
    """

    def __init__(self, root: Path, inner_sets: bool = True) -> None:
        self.root = root
        self._files: defaultdict[str, list[Path]] = defaultdict(list)
        self.has_inner_sets = False  # whether there may be any
        visited: set[str] = set()
        outputs = set(outputs_around(os.path.realpath(root)))
        for folder, folders, names in os.walk(root, onerror=_stop, followlinks=True):
            if (real := os.path.realpath(folder)) in visited:
                folders.clear()
                continue
            if visited and any(map(is_list, names)):
                self.has_inner_sets = True
                outputs.update(outputs_in(real, names, material=not inner_sets))
            visited.add(real)
            folders[:] = sorted(name for name in folders if not is_stray(name))
            parent = Path(folder)
            for name in sorted(names):
                if not is_stray(name) and f"{real}{os.sep}{name}" not in outputs:
                    suffix = name[name.rfind(".") :].lower()
                    self._files["picture" if suffix in PHOTO_SUFFIXES else suffix].append(parent / name)

    @property
    def pictures(self) -> list[Path]:
        return self._files["picture"]

    def files(self, *suffixes: str) -> list[Path]:
        return [path for suffix in suffixes for path in self._files[suffix]]

    def folders_to(self, path: Path) -> tuple[str, ...]:
        """The names of the folders between the root and one of its files."""
        return path.parts[len(self.root.parts) : -1]
