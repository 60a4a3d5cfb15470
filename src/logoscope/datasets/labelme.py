"""Reading labelme's JSON, a file for each picture. AnyLabeling writes the same."""

import math
from pathlib import Path
from typing import Any

from logoscope.datasets.documents import objects_in, read_json
from logoscope.datasets.draft import Draft, DraftBox, Drafts, brand_name, number, stated_size
from logoscope.datasets.frames import Corners
from logoscope.datasets.labelled import Split
from logoscope.datasets.locate import locator, picture_name
from logoscope.datasets.outlines import around_ellipse, around_points
from logoscope.datasets.problems import Problems

_OPEN_SHAPES = ("point", "points", "line", "linestrip")


def _corners(shape: dict[str, Any]) -> Corners:
    points = shape.get("points")
    if not isinstance(points, list) or not all(isinstance(point, list) for point in points):
        raise ValueError('it has no list of "points"')
    values = [number(value, "a point") for point in points for value in point]
    if shape.get("shape_type") == "circle" and len(values) == 4:  # the centre, and a point on the rim
        radius = math.dist(values[:2], values[2:])
        return around_ellipse(values[0], values[1], radius, radius)
    return around_points(values)


def _picture(path: Path, written: str) -> Path:
    """A picture beside the file and of its name comes first, as `imagePath` is stale once both are renamed."""
    beside = path.with_suffix(Path(written).suffix)
    return beside if beside.is_file() else locator(path, [written])(written)


def labelme_drafts(path: Path, split: Split | None, problems: Problems) -> Drafts:
    data = read_json(path)
    size = stated_size(data.get("imageWidth"), data.get("imageHeight"))
    draft = Draft(str(path), _picture(path, picture_name(data.get("imagePath"))), size, split)
    groups: dict[tuple[str, str], int] = {}
    for position, shape in enumerate(objects_in(data.get("shapes"), "shapes"), 1):
        place = f"shape {position}"
        if shape.get("shape_type") in _OPEN_SHAPES:
            draft.pass_over(problems, place)
            continue
        with draft.reading(problems, place):
            box = DraftBox(place, brand_name(shape.get("label")), _corners(shape), shape.get("difficult") is True)
            group = place if shape.get("group_id") is None else str(shape["group_id"])
            if (at := groups.setdefault((box.brand, group), len(draft.boxes))) == len(draft.boxes):
                draft.boxes.append(box)
            else:  # Shapes with one label and group are parts of one logo.
                draft.boxes[at] = box._replace(corners=around_points(draft.boxes[at].corners + box.corners))
    return [], [draft]
