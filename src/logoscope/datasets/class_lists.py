"""Which brand a YOLO class number stands for. A set may hold several lists, and they may differ."""

import re
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from logoscope.core.errors import UnreadableFileError
from logoscope.datasets.documents import mentions, read_text
from logoscope.datasets.draft import brand_name, number
from logoscope.datasets.tree import brand_key
from logoscope.media.strays import is_stray

YAML_SUFFIXES = (".yaml", ".yml")
QUOTED_PATH = "write a Windows path without double quotes, or with / in place of \\"

_LIST_NAME = re.compile(r"(_?classes|labels)\.txt|.*\.(names|labels)", re.IGNORECASE)
_CONFIG_MARK = r"""(?m)(^|[{,]\s*)["']?(names|nc)["']?\s*:"""
_MAX_CLASSES = 1_000_000


class ClassList(NamedTuple):
    source: Path
    names: dict[int, str]


def is_class_list(path: Path) -> bool:
    return _LIST_NAME.fullmatch(path.name) is not None


def is_config(path: Path) -> bool:
    """Whether this is a `data.yaml`, sound or not, rather than some other program's file."""
    return path.suffix.lower() in YAML_SUFFIXES and mentions(path, _CONFIG_MARK)


def read_config(path: Path) -> dict[str, Any]:
    try:
        # This loader builds only text, lists and maps, so a brand named `on` or `007` keeps its name.
        config = yaml.load(read_text(path), yaml.BaseLoader)
    except ValueError as error:
        raise UnreadableFileError(path, str(error)) from error
    except (yaml.YAMLError, RecursionError) as error:
        detail = " ".join(str(error).split())
        cause = f"a backslash is an escape there; {QUOTED_PATH}" if "escape" in detail else detail
        raise UnreadableFileError(path, f"it is not valid YAML ({cause})") from error
    return config if isinstance(config, dict) else {}


def _written_names(path: Path) -> object:
    if path.suffix.lower() not in YAML_SUFFIXES:
        return read_text(path).rstrip().splitlines()
    config = read_config(path)
    if "names" not in config and "nc" in config:
        return list(range(min(int(number(config["nc"], "nc")), _MAX_CLASSES)))
    return config.get("names")


def read_class_list(path: Path) -> ClassList:
    """From a `data.yaml`, or a file with a name on each line."""
    try:
        if not isinstance(written := _written_names(path), list | dict):
            raise ValueError("it is not a YOLO data.yaml: it has no list of `names`")
        pairs = written.items() if isinstance(written, dict) else enumerate(written)
        return ClassList(path, dict(sorted((int(number(label, "a class")), brand_name(name)) for label, name in pairs)))
    except ValueError as error:
        raise UnreadableFileError(path, str(error)) from error


def _refuse_clash(first: ClassList, second: ClassList, label: int, advice: str) -> None:
    clash = f"class {label} is {first.names[label]} here, but {second.names[label]} in {second.source}"
    raise UnreadableFileError(first.source, f"{clash}; {advice}")


def _agreed(lists: Sequence[ClassList]) -> dict[int, str]:
    """A list may be longer than another: labelImg adds to it as brands turn up."""
    longest = max(lists, key=lambda one: len(one.names))
    for other in lists:
        for label, name in other.names.items():
            if brand_key(longest.names.get(label, name)) != brand_key(name):
                _refuse_clash(other, longest, label, "put each list in the folder of its labels, or remove one")
    return longest.names


class NearestLists:
    """For a set without a `data.yaml`: each folder of labels follows the list in it, or else the nearest one."""

    def __init__(self, root: Path, paths: Iterable[Path]) -> None:
        self._root = root
        self._lists = [read_class_list(path) for path in paths]
        self._by_folder: dict[Path, list[ClassList]] = {}
        for one in self._lists:
            self._by_folder.setdefault(one.source.parent, []).append(one)
        self.names_in = cache(self._names_in)

    @property
    def brands(self) -> list[str]:
        return [name for one in sorted(self._lists, key=lambda one: -len(one.names)) for name in one.names.values()]

    def _names_in(self, folder: Path) -> dict[int, str]:
        above = [one for one in (folder, *folder.parents) if one.is_relative_to(self._root)]
        own = next(filter(None, map(self._by_folder.get, above)), None)
        under = ([one for one in self._lists if one.source.is_relative_to(parent)] for parent in above)
        return _agreed(own or next(filter(None, under), self._lists))


def refuse_other_orders(config: ClassList, folders: Iterable[Path]) -> None:
    """A `data.yaml` may rename the classes of a list that lies with its labels, but not number them differently."""
    root, numbers = config.source.parent, {brand_key(name): label for label, name in config.names.items()}
    between = {
        one for folder in folders for one in (folder, *folder.parents) if one == folder or one.is_relative_to(root)
    }
    for path in sorted(path for folder in between for path in folder.iterdir() if not is_stray(path.name)):
        if is_class_list(path) or (path.parent != root and is_config(path)):
            other = read_class_list(path)
            for label, name in other.names.items():
                own = brand_key(config.names.get(label, name))
                if brand_key(name) in numbers and brand_key(name) != own:
                    _refuse_clash(other, config, label, "remove the list that the labels were not made with")
