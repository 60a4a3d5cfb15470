"""Reading COCO: one file, or several with a split each."""

import json
import os
import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from logoscope.datasets.draft import Draft, DraftBox, brand_name, number, settle, stated_size
from logoscope.datasets.frames import Corners
from logoscope.datasets.labelled import LabelledSet, Split
from logoscope.datasets.problems import Problems
from logoscope.datasets.tree import Tree, fold, path_parts, split_named

_NAMES_TRIED = 24
_OTHER_TASKS = ("captions_", "person_keypoints_", "panoptic_", "stuff_", "image_info_")


def read_coco(path: Path) -> LabelledSet:
    """One COCO file. Raises on a broken label."""
    problems = Problems()
    labelled = settle(*coco_drafts({path: None}, problems), problems, open_pictures=True)
    problems.raise_errors()
    return labelled


def _may_be_coco(path: Path) -> bool:
    try:
        data = json.loads(path.read_bytes(), object_pairs_hook=lambda pairs: {key for key, _ in pairs})
    except (ValueError, RecursionError):
        return True  # so that a damaged file is reported, not passed over
    return isinstance(data, set) and len(data & {"images", "annotations", "categories"}) > 1


def coco_files(tree: Tree) -> dict[Path, Split | None]:
    """The COCO files in a folder, with the split that each one's name or folder gives it."""
    return {
        path: split_named([*tree.folders_to(path), *re.split(r"[-_. ]", path.stem)])
        for path in tree.files(".json")
        if not path.name.startswith(_OTHER_TASKS) and _may_be_coco(path)
    }


def coco_drafts(files: dict[Path, Split | None], problems: Problems) -> tuple[list[str], list[Draft]]:
    brands: list[str] = []
    drafts: list[Draft] = []
    for path, split in files.items():
        try:
            data = _load(path)
            categories = _categories(data["categories"])
        except ValueError as error:
            problems.error(path, str(error))
            continue
        images = _images(path, data["images"], split, problems)
        _add_boxes(path, data["annotations"], categories, images, problems)
        brands += categories.values()
        drafts += images.values()
    return brands, drafts


def _load(path: Path) -> dict[str, list[dict[str, Any]]]:
    try:
        data = json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise ValueError(f"it is not valid JSON ({error})") from error
    for key in ("images", "annotations", "categories"):
        entries = data.get(key) if isinstance(data, dict) else None
        if not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
            raise ValueError(f'it is not a COCO file: it has no "{key}" list of objects')
    return data


def _id(value: object) -> str:
    """7, 7.0 and "7" are one id."""
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def _categories(entries: list[dict[str, Any]]) -> dict[str, str]:
    names: dict[str, str] = {}
    for entry in entries:
        key = _id(entry.get("id"))
        try:
            name = brand_name(entry.get("name"))
            if names.setdefault(key, name) != name:
                raise ValueError(f"{name} and {names[key]} have the same id")
        except ValueError as error:
            raise ValueError(f"category {key}: {error}") from error
    return names


def _picture_folders(path: Path) -> Iterator[Path]:
    """Where COCO itself, Roboflow, CVAT, FiftyOne and Label Studio put the pictures."""
    subset = path.stem.removeprefix("instances_")
    yield path.parent
    for base in (path.parent, Path(os.path.normpath(path.parent / ".."))):
        yield from (base / subset, base / "images" / subset, base / "images", base / "data", base / "JPEGImages", base)


def _locator(path: Path, names: Sequence[str]) -> Callable[[str], Path]:
    """One folder, and one number of leading parts to drop, serve a whole file: whichever finds the most pictures.

    Choosing for each picture would let a missing `a/1.jpg` turn into some other `1.jpg`.
    """
    listing = cache(lambda folder: {fold(entry.name): entry for entry in folder.glob("*")})

    def locate(folder: Path, dropped: int, name: str) -> Path:
        parts = path_parts(name)
        picture = folder.joinpath(*parts[min(dropped, len(parts) - 1) :])
        return picture if os.path.isfile(picture) else listing(picture.parent).get(fold(picture.name), picture)  # noqa: PTH113

    tried = names[:: len(names) // _NAMES_TRIED + 1]
    depth = max((len(path_parts(name)) for name in tried), default=1)
    ways = [(folder, dropped) for dropped in range(depth) for folder in _picture_folders(path)]
    best, most = ways[0], 0
    for way in ways:
        found = len({picture for name in tried if os.path.isfile(picture := locate(*way, name))})  # noqa: PTH113
        if found > most:
            best, most = way, found
        if most == len(tried):
            break
    return lambda name: locate(*best, name)


def _images(path: Path, entries: list[dict[str, Any]], split: Split | None, problems: Problems) -> dict[str, Draft]:
    named = []
    for entry in entries:
        if isinstance(name := entry.get("file_name"), str) and path_parts(name) and "\0" not in name:
            named.append(entry)
        else:
            problems.error(f"{path}, image {_id(entry.get('id'))}", "it has no usable file_name")
    locate = _locator(path, [entry["file_name"] for entry in named])
    drafts: dict[str, Draft] = {}
    for entry in named:
        key = _id(entry.get("id"))
        size = stated_size(entry.get("width"), entry.get("height"))
        own_split = split_named([str(entry["split"])]) if "split" in entry else split
        draft = Draft(f"{path}, image {key}", locate(entry["file_name"]), size, own_split)
        if (first := drafts.setdefault(key, draft)) is not draft:
            first.reject(problems, first.picture.name, f"{entry['file_name']} has the same id")
    return drafts


def _corners(entry: dict[str, Any]) -> Corners:
    box, outline = entry.get("bbox"), entry.get("segmentation")
    if not box and outline and isinstance(outline, list) and all(isinstance(part, list) for part in outline):
        values = [number(value, "a point of the segmentation") for part in outline for value in part]
        if len(values) >= 6:
            return min(values[::2]), min(values[1::2]), max(values[::2]), max(values[1::2])
    if not isinstance(box, list) or len(box) != 4:
        raise ValueError(f"bbox is {box!r:.60}, not [x, y, width, height]")
    left, top, width, height = (number(value, "a part of bbox") for value in box)
    return left, top, left + width, top + height


def _add_boxes(
    path: Path, entries: list[dict[str, Any]], categories: dict[str, str], images: dict[str, Draft], problems: Problems
) -> None:
    for position, entry in enumerate(entries, 1):
        place = f"annotation {entry.get('id', position)}"
        image, category = _id(entry.get("image_id")), _id(entry.get("category_id"))
        if (draft := images.get(image)) is None:
            problems.error(f"{path}, {place}", f"no image has the id {image}")
            continue
        try:
            if category not in categories:
                raise ValueError(f"no category has the id {category}")
            crowd = entry.get("iscrowd") in (1, "1", "true")
            draft.boxes.append(DraftBox(place, categories[category], _corners(entry), crowd))
        except ValueError as error:
            draft.reject(problems, place, str(error))
