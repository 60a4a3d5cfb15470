"""Reading a COCO file."""

from pathlib import Path
from typing import Any

from logoscope.datasets.documents import objects_in, read_json
from logoscope.datasets.draft import Draft, DraftBox, Drafts, brand_name, gather, number, settle, stated_size
from logoscope.datasets.frames import Corners
from logoscope.datasets.labelled import LabelledSet, Split
from logoscope.datasets.locate import locator, picture_name
from logoscope.datasets.outlines import around_points, around_turned
from logoscope.datasets.problems import Problems
from logoscope.datasets.tree import split_named


def read_coco(path: Path) -> LabelledSet:
    """One COCO file. Raises on a broken label."""
    problems = Problems()
    labelled = settle(*gather(coco_drafts, {path: None}, problems), problems, open_pictures=True)
    problems.raise_errors()
    return labelled


def coco_drafts(path: Path, split: Split | None, problems: Problems) -> Drafts:
    data = read_json(path)
    entries, annotations, listed = (
        objects_in(data.get(key) if isinstance(data, dict) else None, key)
        for key in ("images", "annotations", "categories")
    )
    categories = _categories(listed)
    images = _images(path, entries, split, problems)
    _add_boxes(path, annotations, categories, images, problems)
    headings = _headings(listed) - {_id(entry.get("category_id")) for entry in annotations}
    return [name for key, name in categories.items() if key not in headings], list(images.values())


def _headings(categories: list[dict[str, Any]]) -> set[str]:
    """The ids of the categories that others are filed under. Roboflow adds one, named after the project."""
    parents = {
        str(entry.get("supercategory")) for entry in categories if entry.get("supercategory") != entry.get("name")
    }
    return {_id(entry.get("id")) for entry in categories if str(entry.get("name")) in parents}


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


def _images(path: Path, entries: list[dict[str, Any]], split: Split | None, problems: Problems) -> dict[str, Draft]:
    named = []
    for entry in entries:
        try:
            picture_name(entry.get("file_name"))
            named.append(entry)
        except ValueError as error:
            problems.error(f"{path}, image {_id(entry.get('id'))}", str(error))
    locate = locator(path, [entry["file_name"] for entry in named])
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
            return around_points(values)
    if not isinstance(box, list) or len(box) != 4:
        raise ValueError(f"bbox is {box!r:.60}, not [x, y, width, height]")
    left, top, width, height = (number(value, "a part of bbox") for value in box)
    extras = entry.get("attributes")  # CVAT writes a turned box as it was before the turn.
    angle = number(extras.get("rotation", 0), "rotation") if isinstance(extras, dict) else 0
    return around_turned((left, top, left + width, top + height), angle)


def _add_boxes(
    path: Path, entries: list[dict[str, Any]], categories: dict[str, str], images: dict[str, Draft], problems: Problems
) -> None:
    for position, entry in enumerate(entries, 1):
        place = f"annotation {entry.get('id', position)}"
        image, category = _id(entry.get("image_id")), _id(entry.get("category_id"))
        if (draft := images.get(image)) is None:
            problems.error(f"{path}, {place}", f"no image has the id {image}")
            continue
        with draft.reading(problems, place):
            if category not in categories:
                raise ValueError(f"no category has the id {category}")
            crowd = entry.get("iscrowd") in (1, "1", "true")
            draft.boxes.append(DraftBox(place, categories[category], _corners(entry), crowd))
