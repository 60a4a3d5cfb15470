"""Reading YOLO: a `data.yaml`, or pictures and text files with a `classes.txt`."""

import os
from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from logoscope.core.errors import UnreadableFileError
from logoscope.datasets.class_lists import (
    QUOTED_PATH,
    YAML_SUFFIXES,
    NearestLists,
    is_class_list,
    is_config,
    read_class_list,
    read_config,
    refuse_other_orders,
)
from logoscope.datasets.documents import read_text
from logoscope.datasets.draft import Draft, DraftBox, Drafts, number
from logoscope.datasets.frames import Corners
from logoscope.datasets.labelled import SPLITS, Split
from logoscope.datasets.outlines import around_points, centred
from logoscope.datasets.problems import Problems
from logoscope.datasets.tree import Tree, fold, path_parts, split_named

_NOTHING = ("", "null", "~", "None")
_Pictures = dict[Path, Split | None]


def label_path(picture: Path) -> Path:
    """Where YOLO's tools look: the last `images` folder becomes `labels`; without one, beside the picture."""
    parts = list(picture.with_suffix(".txt").parts)
    for index in reversed(range(len(parts) - 1)):
        if parts[index].lower() == "images":
            parts[index] = "labels"
            break
    return Path(*parts)


def _split_keys(config: dict[str, Any]) -> list[tuple[Split, str]]:
    """`train` first. CVAT names them after its subsets, such as `Validation`."""
    return [(split, key) for split in SPLITS for key in config if split_named([key]) == split and key != "trainval"]


def yolo_configs(tree: Tree) -> list[Path]:
    """The YAML files that describe a data set, or `data.yaml` alone where it is one of them."""
    paths = list(filter(is_config, tree.files(*YAML_SUFFIXES)))
    if (usual := tree.root / "data.yaml") in paths:
        return [usual]
    configs = {path: read_config(path) for path in paths}
    # A network's own YAML has `nc` too, and an exported model's has `names`.
    listing = [path for path, config in configs.items() if _split_keys(config)]
    return listing or [path for path, config in configs.items() if "names" in config and "imgsz" not in config]


def yolo_labels(tree: Tree) -> list[Path]:
    """The text files that have a picture's name and start like a label."""
    stems = {fold(picture.stem) for picture in tree.pictures}
    return [path for path in tree.files(".txt") if fold(path.stem) in stems and _holds_boxes(path)]


def _found(base: Path, written: str) -> Path | None:
    """A path as written or, as it may be someone else's, the longest tail of it that exists under `base`."""
    parts = path_parts(written)
    tails = (parts[start:] for start in range(max(len(parts), 1)))
    return next(filter(os.path.exists, (Path(os.path.normpath(base.joinpath(*tail))) for tail in tails)), None)


def _listed(entry: Path, base: Path, problems: Problems) -> Iterator[Path]:
    try:
        lines = read_text(entry).splitlines()
    except ValueError as error:
        raise UnreadableFileError(entry, str(error)) from error
    for position, line in enumerate(lines, 1):
        if line.strip():
            if picture := _found(entry.parent, line) or _found(base, line):
                yield picture
            else:
                problems.error(f"{entry}, line {position}", f"{line.strip()} is missing")


def _entries(path: Path, config: dict[str, Any], problems: Problems) -> Iterator[tuple[Split, Path]]:
    """The folders and lists of pictures that a data.yaml names."""
    root = config.get("path") or "."
    for split, key in _split_keys(config):
        for entry in config[key] if isinstance(config[key], list) else [config[key]]:
            if not isinstance(entry, str) or not isinstance(root, str):
                raise UnreadableFileError(path, f"`path` and `{key}` must name folders or files")
            if entry in _NOTHING:
                continue
            whole = entry if entry.startswith("/") else f"{root}/{entry}"
            if any(letter < " " for letter in entry.rstrip("\n")):
                raise UnreadableFileError(path, f"`{key}` reads as {entry!r}; {QUOTED_PATH}")
            if found := _found(path.parent, whole) or _found(path.parent, entry):
                yield split, found
            else:  # Roboflow names all three splits, whether or not it exports them.
                report = problems.error if split == "train" else problems.note
                report(path, f"its {split} pictures, {entry}, are missing")


def _config_files(path: Path, config: dict[str, Any], problems: Problems) -> tuple[_Pictures, list[Path]]:
    """The pictures that a data.yaml stands for, and the text files that may label them."""
    if not _split_keys(config):
        tree = Tree(path.parent)
        return _tree_pictures(tree), tree.files(".txt")
    pictures: _Pictures = {}
    texts: list[Path] = []
    entries = list(_entries(path, config, problems))
    for split, entry in entries:
        if split != "train" and ("train", entry) in entries:  # YOLO's way of holding nothing out
            continue
        if entry.is_dir():
            tree, labels = Tree(entry), label_path(entry / "_").parent
            listed = tree.pictures
            texts += (Tree(labels) if labels.is_dir() else tree).files(".txt")
        else:
            listed = list(_listed(entry, path.parent, problems))
        for picture in listed:
            if split != "train" and pictures.get(picture) == "train":
                problems.note(picture, f"it is in both train and {split}, and counts as train")
            else:
                pictures[picture] = split
    return dict.fromkeys(pictures) if set(pictures.values()) == {"train"} else pictures, texts


def _tree_pictures(tree: Tree) -> _Pictures:
    return {picture: split_named(tree.folders_to(picture)) for picture in tree.pictures}


def config_drafts(path: Path, problems: Problems) -> Drafts:
    config, classes = read_config(path), read_class_list(path)
    pictures, texts = _config_files(path, config, problems)
    labels = _labels(pictures, texts, problems)
    refuse_other_orders(classes, {label.parent for label in labels.values() if label})
    lines = _Lines(lambda _: classes.names, pose="kpt_shape" in config)
    return list(classes.names.values()), lines.drafts(pictures, labels, problems)


def folder_drafts(tree: Tree, problems: Problems, labelled_otherwise: Container[str] = ()) -> Drafts:
    """`labelled_otherwise` holds the folded stems of label files in other layouts, whose pictures are no background."""
    pictures = _tree_pictures(tree)
    labels = _labels(pictures, tree.files(".txt"), problems)
    labels = {
        picture: label for picture, label in labels.items() if label or fold(picture.stem) not in labelled_otherwise
    }
    if paths := list(filter(is_class_list, tree.files(".names", ".labels", ".txt"))):
        lists = NearestLists(tree.root, paths)
        return lists.brands, _Lines(lists.names_in).drafts(pictures, labels, problems)
    problems.note(tree.root, "it has no data.yaml or classes.txt, so the brands are named by their numbers")
    drafts = _Lines(lambda _: None).drafts(pictures, labels, problems)
    return sorted({box.brand for draft in drafts for box in draft.boxes}, key=int), drafts


def _labels(pictures: _Pictures, texts: Iterable[Path], problems: Problems) -> dict[Path, Path | None]:
    """Each picture's label file: where YOLO's tools look, or else the only spare one of its name and split."""
    known = {fold(str(path)): path for path in texts}
    labels: dict[Path, Path | None] = {}
    owners: dict[Path, Path] = {}
    for picture in pictures:
        places = label_path(picture), picture.with_suffix(".txt")
        label = next(filter(None, (path if path.is_file() else known.get(fold(str(path))) for path in places)), None)
        if label and owners.setdefault(label, picture) != picture:
            problems.error(label, f"it may label {owners[label]} or {picture}")
        else:
            labels[picture] = label
    spare = [path for path in known.values() if path not in owners and not is_class_list(path) and _holds_boxes(path)]
    bare, spare_named = _by_name(picture for picture, label in labels.items() if not label), _by_name(spare)
    for name in spare_named.keys() & bare.keys():
        if len(spare_named[name]) == len(bare[name]) == 1:
            labels[bare.pop(name)[0]] = spare_named.pop(name)[0]
    for path in (path for paths in spare_named.values() for path in paths):
        if bare:  # One of those may be its picture, renamed, and would count as background.
            problems.error(path, "its picture is missing")
        else:
            problems.note(path, "its picture is missing, so it was passed over")
    return labels


def _by_name(paths: Iterable[Path]) -> dict[tuple[Split | None, str], list[Path]]:
    named = defaultdict(list)
    for path in paths:
        named[split_named(path.parts[:-1]), fold(path.stem)].append(path)
    return named


def _holds_boxes(path: Path) -> bool:
    """Whether a text file starts like a label, unlike a README or a list of names."""
    try:
        words = read_text(path, "replace").split(maxsplit=5)[:5]
    except ValueError:
        return True  # so that a file that can't be opened is reported
    return len(words) == 5 and all(word.lstrip("-.")[:1].isdigit() for word in words)


def _has_keypoints(values: list[float]) -> bool:
    """Whether each third number after the box is a visibility, in a line that can't be a polygon."""
    flags = set(values[6::3])
    return len(values) % 3 == 1 and bool(flags) and flags <= {0, 1, 2} and (2 in flags or len(values) % 2 == 1)


def _corners(values: list[float], pose: bool) -> Corners:
    if (pose or _has_keypoints(values)) and len(values) > 4:
        values = values[:4]
    elif len(values) in (5, 9):  # A detector's confidence follows its box or turned box.
        values = values[:-1]
    if len(values) < 4 or len(values) % 2:
        raise ValueError(f"{len(values)} numbers follow the class; a box has 4, and a polygon 3 or more pairs")
    if max(values) > 2:
        raise ValueError("the numbers look like pixels; YOLO's are fractions of the picture's sides, 0 to 1")
    return centred(*values) if len(values) == 4 else around_points(values)


@dataclass(frozen=True)
class _Lines:
    """How to read the lines of label files."""

    names_in: Callable[[Path], dict[int, str] | None]  # for a folder; None names the brands by their numbers
    pose: bool = False  # keypoints follow each box

    def _box(self, words: list[str], names: dict[int, str] | None, place: str) -> DraftBox:
        label = number(words[0], "the class")
        if not label.is_integer() or label < 0 or (names is not None and label not in names):
            raise ValueError(f"class {words[0]} has no name")
        brand = str(int(label)) if names is None else names[int(label)]
        return DraftBox(place, brand, _corners([number(word, "a coordinate") for word in words[1:]], self.pose))

    def _add_boxes(self, draft: Draft, label: Path, problems: Problems) -> None:
        for position, line in enumerate(read_text(label, "replace").splitlines(), 1):
            try:
                if words := line.partition("#")[0].split():
                    draft.boxes.append(self._box(words, self.names_in(label.parent), f"line {position}"))
            except ValueError as error:
                draft.reject(problems, f"line {position}", str(error))

    def drafts(self, pictures: _Pictures, labels: dict[Path, Path | None], problems: Problems) -> list[Draft]:
        drafts = []
        for picture, label in labels.items():
            draft = Draft(str(label or picture), picture, split=pictures[picture], relative=True)
            if label is None:
                problems.note(picture, "it has no label file, so it counts as a picture without logos")
            else:
                with draft.reading(problems, "line 1"):
                    self._add_boxes(draft, label, problems)
            drafts.append(draft)
        return drafts
