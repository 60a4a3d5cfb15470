"""Reading YOLO: a `data.yaml`, or pictures and text files with a `classes.txt`."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import yaml

from logoscope.core.errors import UnreadableFileError
from logoscope.datasets.draft import Draft, DraftBox, brand_name, number
from logoscope.datasets.frames import Corners
from logoscope.datasets.labelled import SPLITS, Split
from logoscope.datasets.problems import Problems
from logoscope.datasets.tree import Tree, fold, path_parts, split_named

_NAME_FILES = ("classes.txt", "labels.txt")
_NOTHING = ("", "null", "~", "None")


def label_path(picture: Path) -> Path:
    """Where YOLO's tools look: the last `images` folder becomes `labels`; without one, beside the picture."""
    parts = list(picture.with_suffix(".txt").parts)
    for index in reversed(range(len(parts) - 1)):
        if parts[index].lower() == "images":
            parts[index] = "labels"
            break
    return Path(*parts)


def _lines(path: Path) -> list[str]:
    try:
        return path.read_text(encoding="utf-8-sig").splitlines()
    except UnicodeDecodeError as error:
        raise UnreadableFileError(path, "it is not UTF-8 text") from error


def _config(path: Path) -> dict[str, Any]:
    try:
        # This loader builds only text, lists and maps, so a brand named `on` or `007` keeps its name.
        config = yaml.load(path.read_bytes(), yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        raise UnreadableFileError(path, f"it is not valid YAML ({' '.join(str(error).split())})") from error
    return config if isinstance(config, dict) else {}


def yolo_configs(tree: Tree) -> list[Path]:
    """The YAML files that describe a data set, or `data.yaml` alone where it is one of them."""
    paths = tree.files(".yaml", ".yml")
    return [path for path in paths if path == tree.root / "data.yaml"] or [p for p in paths if "names" in _config(p)]


def _name_file(tree: Tree) -> Path | None:
    named = [path for path in tree.files(".txt") if path.name.lower() in _NAME_FILES]
    return next(iter(tree.files(".names", ".labels") + named), None)


def is_yolo(tree: Tree) -> bool:
    """Whether some picture has a text file that starts like a label."""
    stems = {fold(picture.stem) for picture in tree.pictures}
    return any(fold(path.stem) in stems and _holds_boxes(path) for path in tree.files(".txt"))


def _names(source: Path, written: object) -> dict[int, str]:
    if not isinstance(written, list | dict):
        raise UnreadableFileError(source, "it is not a YOLO data.yaml: it has no list of `names`")
    try:
        pairs = written.items() if isinstance(written, dict) else enumerate(written)
        return dict(sorted((int(number(label, "a class")), brand_name(name)) for label, name in pairs))
    except ValueError as error:
        raise UnreadableFileError(source, str(error)) from error


def _found(base: Path, written: str) -> Path | None:
    """A path as written or, as it may be someone else's, the longest tail of it that exists under `base`."""
    parts = path_parts(written)
    tails = (parts[start:] for start in range(max(len(parts), 1)))
    return next(filter(os.path.exists, (Path(os.path.normpath(base.joinpath(*tail))) for tail in tails)), None)


def _listed(entry: Path, base: Path, problems: Problems) -> Iterator[Path]:
    for position, line in enumerate(_lines(entry), 1):
        if line.strip():
            if picture := _found(entry.parent, line) or _found(base, line):
                yield picture
            else:
                problems.error(f"{entry}, line {position}", f"{line.strip()} is missing")


def _entries(path: Path, config: dict[str, Any], problems: Problems) -> Iterator[tuple[Split, Path]]:
    """The folders and lists of pictures that a data.yaml names."""
    root = config.get("path") or "."
    for split in SPLITS:
        written = config.get(split, config.get("valid", "") if split == "val" else "")
        for entry in written if isinstance(written, list) else [written]:
            if not isinstance(entry, str) or not isinstance(root, str):
                raise UnreadableFileError(path, f"`path` and `{split}` must name folders or files")
            if entry in _NOTHING:
                continue
            whole = entry if entry.startswith("/") else f"{root}/{entry}"
            if found := _found(path.parent, whole) or _found(path.parent, entry):
                yield split, found
            else:  # Roboflow names all three splits, whether or not it exports them.
                report = problems.error if split == "train" else problems.note
                report(path, f"its {split} pictures, {entry}, are missing")


def config_drafts(path: Path, problems: Problems) -> tuple[list[str], list[Draft]]:
    config = _config(path)
    names = _names(path, config.get("names"))
    if not any(key in config for key in SPLITS):
        return list(names.values()), _tree_drafts(Tree(path.parent), names, problems)
    pictures: dict[Path, Split | None] = {}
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
    if set(pictures.values()) == {"train"}:
        pictures = dict.fromkeys(pictures)
    return list(names.values()), _drafts(pictures, texts, names, problems)


def folder_drafts(tree: Tree, problems: Problems) -> tuple[list[str], list[Draft]]:
    if path := _name_file(tree):
        names = _names(path, "\n".join(_lines(path)).rstrip().splitlines())
        return list(names.values()), _tree_drafts(tree, names, problems)
    problems.note(tree.root, "it has no data.yaml or classes.txt, so the brands are named by their numbers")
    drafts = _tree_drafts(tree, None, problems)
    return sorted({box.brand for draft in drafts for box in draft.boxes}, key=int), drafts


def _tree_drafts(tree: Tree, names: dict[int, str] | None, problems: Problems) -> list[Draft]:
    pictures = {picture: split_named(tree.folders_to(picture)) for picture in tree.pictures}
    return _drafts(pictures, tree.files(".txt"), names, problems)


def _drafts(
    pictures: dict[Path, Split | None], texts: Iterable[Path], names: dict[int, str] | None, problems: Problems
) -> list[Draft]:
    known = {fold(str(path)): path for path in texts}
    drafts = []
    owners: dict[Path, Path] = {}
    for picture, split in pictures.items():
        places = label_path(picture), picture.with_suffix(".txt")
        labels = (path if path.is_file() else known.get(fold(str(path))) for path in places)
        label = next(filter(None, labels), None)
        draft = Draft(str(label or picture), picture, split=split, relative=True)
        if label is None:
            problems.note(picture, "it has no label file, so it counts as a picture without logos")
        elif owners.setdefault(label, picture) != picture:
            problems.error(label, f"it may label {owners[label]} or {picture}")
            continue
        else:
            _add_boxes(draft, label, names, problems)
        drafts.append(draft)
    for path in known.values():
        if path not in owners and path.name.lower() not in _NAME_FILES and _holds_boxes(path):
            problems.error(path, "its picture is missing")
    return drafts


def _holds_boxes(path: Path) -> bool:
    """Whether a text file starts like a label, unlike a README or a list of names."""
    words = _label_text(path).split()[:5]
    return len(words) == 5 and all(word.lstrip("-.")[:1].isdigit() for word in words)


def _label_text(path: Path) -> str:
    return path.read_text(encoding="utf-8-sig", errors="replace")


def _corners(values: list[float]) -> Corners:
    if len(values) in (4, 5):  # the fifth is a detector's confidence
        x, y, width, height = values[:4]
        if max(x, y, width, height) > 2:
            raise ValueError("the numbers look like pixels; YOLO's are fractions of the picture's sides, 0 to 1")
        return x - width / 2, y - height / 2, x + width / 2, y + height / 2
    if len(values) < 6 or len(values) % 2:
        raise ValueError(f"{len(values)} numbers follow the class; a box has 4, and a polygon 3 or more pairs")
    return min(values[::2]), min(values[1::2]), max(values[::2]), max(values[1::2])


def _box(words: list[str], names: dict[int, str] | None, place: str) -> DraftBox:
    label = number(words[0], "the class")
    if not label.is_integer() or label < 0 or (names is not None and label not in names):
        raise ValueError(f"class {words[0]} has no name")
    brand = str(int(label)) if names is None else names[int(label)]
    return DraftBox(place, brand, _corners([number(word, "a coordinate") for word in words[1:]]))


def _add_boxes(draft: Draft, label: Path, names: dict[int, str] | None, problems: Problems) -> None:
    for position, line in enumerate(_label_text(label).splitlines(), 1):
        try:
            if words := line.partition("#")[0].split():
                draft.boxes.append(_box(words, names, f"line {position}"))
        except ValueError as error:
            draft.reject(problems, f"line {position}", str(error))
