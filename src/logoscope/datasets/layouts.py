"""Telling which layout a set has, by what its files hold."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TypeAlias

from logoscope.core.errors import LogoscopeError
from logoscope.datasets.box_table import TABLE_MARK, table_drafts
from logoscope.datasets.class_lists import YAML_SUFFIXES
from logoscope.datasets.coco import coco_drafts
from logoscope.datasets.create_ml import create_ml_drafts
from logoscope.datasets.cvat import cvat_drafts
from logoscope.datasets.documents import mentions, read_json
from logoscope.datasets.draft import Drafts, FileReader, gather
from logoscope.datasets.label_studio import label_studio_drafts
from logoscope.datasets.labelled import Split
from logoscope.datasets.labelme import labelme_drafts
from logoscope.datasets.problems import Problems
from logoscope.datasets.tree import Tree, fold, split_named
from logoscope.datasets.voc import VOC_MARK, voc_drafts
from logoscope.datasets.yolo import config_drafts, folder_drafts, yolo_configs, yolo_labels
from logoscope.media.discovery import ARTWORK_SUFFIXES

LAYOUT_NAMES = "COCO, VOC, YOLO, labelme, CVAT, Label Studio, Create ML or TensorFlow CSV"

Reader: TypeAlias = Callable[[Problems], Drafts]

_FILE_READERS: dict[str, FileReader] = {
    "COCO": coco_drafts,
    "CVAT": cvat_drafts,
    "Label Studio": label_studio_drafts,
    "CSV": table_drafts,
    "labelme": labelme_drafts,
    "Create ML": create_ml_drafts,
}
_A_FILE_A_PICTURE = ("VOC", "YOLO", "labelme", "Create ML")
_XML_SAMPLED = 100
_OTHER_COCO_TASKS = ("captions_", "person_keypoints_", "panoptic_", "stuff_", "image_info_")
# What shows in a file that is too damaged to parse, so that it is reported and not passed over.
_JSON_MARKS = {
    "labelme": r'"shapes"\s*:\s*\[',
    "Label Studio": r'"(completed_by|annotation_id|original_width)"\s*:',
    "Create ML": r'\A\s*\[\s*\{\s*"image"\s*:',
    "COCO": r'"(images|annotations|categories)"\s*:\s*\[\s*(\{|\Z)|\A\s*\{\s*"(info|licenses)"\s*:\s*[\[{]',
}


def _json_layout(path: Path) -> str | None:
    try:
        keys = read_json(path, lambda pairs: {key for key, _ in pairs})
    except ValueError:
        return next((layout for layout, mark in _JSON_MARKS.items() if mentions(path, mark)), None)
    if isinstance(keys, set):
        if len(keys & {"images", "annotations", "categories"}) > 1:
            return None if path.name.startswith(_OTHER_COCO_TASKS) else "COCO"
        return "labelme" if {"shapes", "imagePath"} <= keys else None
    entries = [entry for entry in keys if isinstance(entry, set)] if isinstance(keys, list) else []
    if any({"data", "annotations"} <= entry or "annotation_id" in entry for entry in entries):
        return "Label Studio"
    return "Create ML" if any({"image", "annotations"} <= entry for entry in entries) else None


def _layout_of(path: Path) -> str | None:
    match path.suffix.lower():
        case ".json":
            return _json_layout(path)
        case ".xml" if mentions(path, VOC_MARK):
            return "VOC"
        case ".xml" if mentions(path, r"(?s)<annotations[\s>].*<(image|track)\s"):
            return "CVAT"
        case ".csv" if mentions(path, TABLE_MARK):
            return "CSV"
    return None


def _file_reader(path: Path) -> Reader | None:
    if path.suffix.lower() in YAML_SUFFIXES:
        return partial(config_drafts, path)
    layout = _layout_of(path) or ("COCO" if path.suffix.lower() == ".json" else "")
    return partial(gather, _FILE_READERS[layout], {path: None}) if layout in _FILE_READERS else None


def _splits(tree: Tree, paths: Sequence[Path], by_name: bool) -> dict[Path, Split | None]:
    """A file that is named after its picture, such as `test_1.json`, says nothing of a split."""
    stems = set() if by_name else {fold(picture.stem) for picture in tree.pictures}
    words = {path: [] if fold(path.stem) in stems else re.split(r"[-_. ]", path.stem) for path in paths}
    return {path: split_named([*tree.folders_to(path), *words[path]]) for path in paths}


def _main_layout(files: dict[str, list[Path]], pictures: int) -> str:
    """COCO; or a layout with a file for half of the pictures; or one that lists pictures; or the most frequent."""
    if "COCO" in files:
        return "COCO"
    most = max(files, key=lambda layout: (layout in _A_FILE_A_PICTURE, len(files[layout])))
    if 2 * len(files[most]) >= pictures:
        return most
    return next((layout for layout in files if layout not in _A_FILE_A_PICTURE), most)


def _folder_drafts(tree: Tree, files: dict[str, list[Path]], problems: Problems) -> Drafts:
    layout = _main_layout(files, len(tree.pictures))
    others = {other: paths for other, paths in files.items() if other != layout}
    for other, paths in others.items():
        for path in paths:
            problems.note(path, f"it holds {other} labels, and was passed over: the set is read as {layout}")
    if layout == "VOC":
        return voc_drafts(tree, problems)
    if layout == "YOLO":
        return folder_drafts(tree, problems, {fold(path.stem) for paths in others.values() for path in paths})
    return gather(_FILE_READERS[layout], _splits(tree, files[layout], layout not in _A_FILE_A_PICTURE), problems)


def _tree_reader(tree: Tree) -> Reader | None:
    if configs := yolo_configs(tree):
        if len(configs) > 1:
            raise LogoscopeError(f"{tree.root} holds several sets; name one of {configs[0]} and {configs[1]}")
        return partial(config_drafts, configs[0])
    files = defaultdict(list)
    xml = tree.files(".xml")
    if len(xml) > _XML_SAMPLED and all(_layout_of(file) == "VOC" for file in xml[:_XML_SAMPLED]):
        files["VOC"], xml = xml, []  # Its reader notes any strays, so a large set need not be read twice.
    for file in (*xml, *tree.files(".json", ".csv")):
        if layout := _layout_of(file):
            files[layout].append(file)
    if "COCO" not in files and (texts := yolo_labels(tree)):
        files["YOLO"] = texts
    order = (*_A_FILE_A_PICTURE, *_FILE_READERS)  # settles a tie
    return partial(_folder_drafts, tree, {one: files[one] for one in order if one in files}) if files else None


def reader_for(path: Path) -> Reader | None:
    """None where the file or folder holds no labels. A set that a command wrote among plain pictures does not count."""
    if not path.is_dir():
        return _file_reader(path)
    if (tree := Tree(path)).has_inner_sets:
        own = Tree(path, inner_sets=False)
        if (own.pictures or own.files(*ARTWORK_SUFFIXES)) and _tree_reader(own) is None:
            return None
    return _tree_reader(tree)
