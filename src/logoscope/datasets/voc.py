"""Reading Pascal VOC, and LogoDet-3K, which keeps the same XML beside each picture in `<group>/<brand>/`."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from xml.etree import ElementTree

from logoscope.datasets.documents import mentions, read_text, read_xml
from logoscope.datasets.draft import Draft, DraftBox, Drafts, brand_name, number, stated_size
from logoscope.datasets.frames import Corners
from logoscope.datasets.labelled import Split
from logoscope.datasets.outlines import around_turned, centred
from logoscope.datasets.problems import Problems
from logoscope.datasets.tree import Tree, fold, path_parts, split_named
from logoscope.media.discovery import PHOTO_SUFFIXES

_ROLE_FOLDERS = frozenset(("annotations", "annotation", "labels", "xml", "xmls", "jpegimages", "images", "imgs"))
_IMAGE_SETS = re.compile(r"(trainval|train|val|valid|validation|test)(?:_all)?")
VOC_MARK = r"<annotation[\s>/]"


class _Pictures:
    """Finds an XML file's picture by the file's own name first: `<filename>` is often stale."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._by_place: defaultdict[tuple[str, ...], list[Path]] = defaultdict(list)
        self._by_stem: defaultdict[str, list[Path]] = defaultdict(list)
        for picture in tree.pictures:
            self._by_place[self._place(picture)].append(picture)
            self._by_stem[fold(picture.stem)].append(picture)
        self._labelled = {self._place(path) for path in tree.files(".xml")}

    def _place(self, path: Path) -> tuple[str, ...]:
        """The same for `Annotations/a/1.xml`, `JPEGImages/a/1.jpg` and `a/1.jpg`."""
        return *(name for name in self._tree.folders_to(path) if name.lower() not in _ROLE_FOLDERS), fold(path.stem)

    def _unclaimed(self, name: str) -> list[Path]:
        return [path for path in self._by_stem.get(fold(name), ()) if self._place(path) not in self._labelled]

    def of(self, label: Path, written: str) -> Path:
        stated = Path(*path_parts(written)[-1:])
        found: Sequence[Path] = (
            self._by_place.get(self._place(label)) or self._unclaimed(label.stem) or self._unclaimed(stated.stem)
        )
        if len(found) > 1:
            found = [path for path in found if path.stem == label.stem] or found
            found = [path for path in found if fold(path.name) == fold(stated.name)] or found
        if len(found) > 1:
            raise ValueError(f"it may label {found[0]} or {found[1]}")
        return found[0] if found else label.with_suffix(".jpg")


def _image_sets(tree: Tree) -> dict[tuple[Path, str], Split | None]:
    """The splits that `ImageSets/Main` lists, by the folder above `ImageSets` and the picture's name."""
    lists = []
    for path in tree.files(".txt"):
        folders = [name.lower() for name in tree.folders_to(path)]
        if "imagesets" in folders and (match := _IMAGE_SETS.fullmatch(path.stem.lower())):
            depth = folders.index("imagesets")
            if folders[depth + 1 : depth + 2] in ([], ["main"]):
                lists.append((split_named([match[1]]), path.parents[len(folders) - depth], path))
    splits = {}
    # Later lists win, so that `trainval` yields to `val`, and no test picture is trained on.
    for split, base, path in sorted(lists, key=lambda entry: ("train", "val", "test").index(str(entry[0]))):
        for line in read_text(path, "replace").splitlines():
            name = Path(*path_parts(line))
            splits[base, fold(name.name)] = split
            if name.suffix.lower() in PHOTO_SUFFIXES:
                splits[base, fold(name.stem)] = split
    return splits


def _corners(element: ElementTree.Element) -> Corners:
    if (box := element.find("bndbox")) is not None:
        left, top, right, bottom = (number(box.findtext(tag), f"<{tag}>") for tag in ("xmin", "ymin", "xmax", "ymax"))
        angle = element.findtext("attributes/attribute[name='rotation']/value", "0")  # CVAT's
        return around_turned((left, top, right, bottom), number(angle, "rotation"))
    if (box := element.find("robndbox")) is not None:  # roLabelImg's
        x, y, width, height, radians = (
            number(box.findtext(tag), f"<{tag}>") for tag in ("cx", "cy", "w", "h", "angle")
        )
        return around_turned(centred(x, y, width, height), math.degrees(radians))
    raise ValueError("it has no <bndbox>")


def _box(element: ElementTree.Element, place: str) -> DraftBox:
    difficult = element.findtext("difficult", "").strip().lower() in ("1", "true")
    return DraftBox(place, brand_name(element.findtext("name")), _corners(element), difficult)


def _draft(path: Path, root: ElementTree.Element, pictures: _Pictures, problems: Problems) -> Draft:
    draft = Draft(str(path), pictures.of(path, root.findtext("filename", "")))
    if (size := root.find("size")) is not None:
        draft.size = stated_size(size.findtext("width"), size.findtext("height"))
    for position, element in enumerate(root.iter("object"), 1):
        try:
            draft.boxes.append(_box(element, f"object {position}"))
        except ValueError as error:
            draft.reject(problems, f"object {position}", str(error))
    return draft


def voc_drafts(tree: Tree, problems: Problems) -> Drafts:
    pictures, listed = _Pictures(tree), _image_sets(tree)
    bases = {base for base, _ in listed}
    drafts = []
    for path in tree.files(".xml"):
        try:
            if (root := read_xml(path)).tag != "annotation":
                raise ValueError("it is not a VOC file")
            draft = _draft(path, root, pictures, problems)
        except ValueError as error:
            if mentions(path, VOC_MARK):
                problems.error(path, str(error))
            else:
                problems.note(path, "it is not a VOC file, and was passed over")
            continue
        splits = (listed.get((base, fold(path.stem))) for base in bases if path.is_relative_to(base))
        draft.split = next(filter(None, splits), None) or split_named(tree.folders_to(path))
        drafts.append(draft)
    used = {draft.picture for draft in drafts}
    for picture in tree.pictures:
        if picture not in used and not picture.parent.name.startswith("Segmentation"):
            problems.note(picture, "it has no readable XML file, so it is not part of the set")
    return [], drafts
