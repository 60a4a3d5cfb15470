"""Reading CVAT's own XML, for images or for video."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import Element

from logoscope.datasets.documents import read_xml
from logoscope.datasets.draft import Draft, DraftBox, Drafts, brand_name, number, stated_size
from logoscope.datasets.frames import Corners
from logoscope.datasets.labelled import Split
from logoscope.datasets.locate import locator, picture_name
from logoscope.datasets.outlines import around_ellipse, around_points, around_turned
from logoscope.datasets.problems import Problems
from logoscope.datasets.tree import split_named

_OPEN_SHAPES = ("points", "polyline", "skeleton")


class _Picture(NamedTuple):
    name: str
    subset: str
    size: tuple[float, float] | None
    shapes: list[tuple[str | None, Element]]  # each with its label


def _corners(shape: Element) -> Corners:
    def numbers(*names: str) -> Iterator[float]:
        return (number(shape.get(name), name) for name in names)

    angle = number(shape.get("rotation", 0), "rotation")
    match shape.tag:
        case "box":
            left, top, right, bottom = numbers("xtl", "ytl", "xbr", "ybr")
            return around_turned((left, top, right, bottom), angle)
        case "ellipse":
            x, y, radius_x, radius_y = numbers("cx", "cy", "rx", "ry")
            return around_ellipse(x, y, radius_x, radius_y, angle)
        case "mask":
            left, top, width, height = numbers("left", "top", "width", "height")
            return left, top, left + width, top + height
        case "polygon":
            values = shape.get("points", "").replace(";", ",").split(",")
            return around_points([number(value, "a point") for value in values])
    raise ValueError(f"a <{shape.tag}> can't be read as a box")


def _images(root: Element) -> Iterator[_Picture]:
    for image in root.iterfind("image"):
        size = stated_size(image.get("width"), image.get("height"))
        shapes = [(shape.get("label"), shape) for shape in image if shape.tag != "tag"]
        yield _Picture(picture_name(image.get("name")), image.get("subset", ""), size, shapes)


def _frames(root: Element) -> Iterator[_Picture]:
    """The frames that a track crosses. CVAT writes the boxes between key frames too."""
    size = stated_size(root.findtext("meta//original_size/width"), root.findtext("meta//original_size/height"))
    frames = defaultdict(list)
    for track in root.iterfind("track"):
        for shape in track:
            if shape.get("outside") != "1":
                frame = int(number(shape.get("frame"), "a track's frame"))
                frames[track.get("subset", ""), frame].append((track.get("label"), shape))
    if len({track.get("task_id") for track in root.iterfind("track")}) > 1:
        raise ValueError('it holds the tracks of several videos; export them as "CVAT for images"')
    for (subset, frame), shapes in sorted(frames.items()):
        yield _Picture(f"frame_{frame:06}.PNG", subset, size, shapes)


def cvat_drafts(path: Path, split: Split | None, problems: Problems) -> Drafts:
    root = read_xml(path)
    pictures = list(_images(root)) or list(_frames(root))
    names = [f"{picture.subset}/{picture.name}" if picture.subset else picture.name for picture in pictures]
    locate, drafts = locator(path, names), []
    for picture, name in zip(pictures, names, strict=True):
        draft = Draft(f"{path}, {name}", locate(name), picture.size, split_named([picture.subset]) or split)
        for position, (label, shape) in enumerate(picture.shapes, 1):
            place = f"shape {position}"
            if shape.tag in _OPEN_SHAPES:
                draft.pass_over(problems, place)
                continue
            with draft.reading(problems, place):
                draft.boxes.append(DraftBox(place, brand_name(label), _corners(shape)))
        drafts.append(draft)
    declared = (label for label in root.iterfind("meta/*/labels/label") if label.find("parent") is None)
    boxed = (label for label in declared if label.findtext("type") not in ("tag", *_OPEN_SHAPES))
    return [brand_name(label.findtext("name")) for label in boxed], drafts
