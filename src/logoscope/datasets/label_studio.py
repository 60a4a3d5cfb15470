"""Reading Label Studio's JSON and JSON-MIN. Its coordinates are percentages of the picture's sides."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import parse_qs, unquote, urlsplit

from logoscope.datasets.documents import objects_in, read_json
from logoscope.datasets.draft import Draft, DraftBox, Drafts, brand_name, number, stated_size
from logoscope.datasets.frames import Corners
from logoscope.datasets.labelled import Split
from logoscope.datasets.locate import locator, picture_name
from logoscope.datasets.outlines import around_ellipse, around_points, around_turned
from logoscope.datasets.problems import Problems
from logoscope.media.discovery import PHOTO_SUFFIXES, suffix_of

_LABEL_KEYS = ("rectanglelabels", "polygonlabels", "ellipselabels", "brushlabels", "keypointlabels", "labels")
_Region = dict[str, Any]


class _Task(NamedTuple):
    name: str
    annotations: list[list[_Region]]  # the one that counts comes last


def _name(data: dict[str, Any]) -> str:
    """The picture's path, from whichever field holds its address."""
    addresses = (urlsplit(value) for value in data.values() if isinstance(value, str))
    paths = [parse_qs(address.query).get("d", [unquote(address.path)])[0] for address in addresses]  # `d`: local files
    return picture_name(next((path for path in paths if suffix_of(path) in PHOTO_SUFFIXES), data.get("image")))


def _regions(annotation: dict[str, Any]) -> list[_Region]:
    """A region's shape and its label may be two results with one id."""
    regions: defaultdict[str, _Region] = defaultdict(dict)
    for position, result in enumerate(objects_in(annotation.get("result"), "result")):
        if isinstance(value := result.get("value"), dict):
            regions[str(result.get("id", position))] |= result | value
    return list(regions.values())


def _tasks(entries: list[dict[str, Any]]) -> Iterator[_Task]:
    rows = defaultdict(list)  # JSON-MIN has one for each annotation.
    for entry in entries:
        if isinstance(data := entry.get("data"), dict):
            done = [
                one for one in objects_in(entry.get("annotations", []), "annotations") if not one.get("was_cancelled")
            ]
            done.sort(key=lambda one: (bool(one.get("ground_truth")), str(one.get("updated_at", ""))))
            yield _Task(_name(data), list(map(_regions, done)))
        else:
            rows[_name(entry)].append(entry)
    for name, own in rows.items():
        done = sorted((row for row in own if row.get("annotation_id")), key=lambda row: str(row.get("updated_at", "")))
        lists = ([value for value in row.values() if isinstance(value, list)] for row in done)
        yield _Task(name, [[one for part in parts for one in part if isinstance(one, dict)] for parts in lists])


def _corners(region: _Region, width: float, height: float) -> Corners:
    def pixels(first: str, second: str) -> tuple[float, float]:
        return number(region.get(first), first) * width / 100, number(region.get(second), second) * height / 100

    if "rle" in region:
        raise ValueError("a brush stroke can't be read as a box")
    if isinstance(points := region.get("points"), list) and all(isinstance(point, list) for point in points):
        left, top, right, bottom = around_points([number(value, "a point") for point in points for value in point])
        return left * width / 100, top * height / 100, right * width / 100, bottom * height / 100
    (x, y), angle = pixels("x", "y"), number(region.get("rotation") or 0, "rotation")
    if "radiusX" in region:
        return around_ellipse(x, y, *pixels("radiusX", "radiusY"), angle)
    across, down = pixels("width", "height")
    return around_turned((x, y, x + across, y + down), angle, pivot=(x, y))


def _add_boxes(draft: Draft, regions: list[_Region], problems: Problems) -> None:
    sizes = (stated_size(region.get("original_width"), region.get("original_height")) for region in regions)
    draft.size = next(filter(None, sizes), None)
    draft.relative = draft.size is None
    for position, region in enumerate(regions, 1):
        place = f"region {position}"
        if region.keys().isdisjoint(("height", "radiusX", "points", "rle")):
            if "x" in region:
                draft.pass_over(problems, place)
            continue
        with draft.reading(problems, place):
            if draft.relative and region.get("rotation"):
                raise ValueError("it is turned, but has no original_width and original_height")
            corners = _corners(region, *(draft.size or (1, 1)))
            labels = next((region[key] for key in _LABEL_KEYS if region.get(key)), None)
            for label in labels if isinstance(labels, list) else [labels]:
                draft.boxes.append(DraftBox(place, brand_name(label), corners))


def label_studio_drafts(path: Path, split: Split | None, problems: Problems) -> Drafts:
    tasks = list(_tasks(objects_in(read_json(path), "tasks")))
    locate, drafts = locator(path, [task.name for task in tasks]), []
    for task in tasks:
        draft = Draft(f"{path}, {Path(task.name).name}", locate(task.name), split=split)
        if not task.annotations:
            problems.note(draft.source, "it was skipped or not labelled, so it is not part of the set")
            continue
        if task.annotations[1:]:
            problems.note(draft.source, "of its annotations, the ground truth or else the latest was taken")
        _add_boxes(draft, task.annotations[-1], problems)
        drafts.append(draft)
    return [], drafts
