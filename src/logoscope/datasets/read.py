"""Reading labels in whichever layout they have."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TypeAlias

from logoscope.core.errors import LogoscopeError, UnreadableFileError
from logoscope.core.parallel import ordered_map
from logoscope.datasets.coco import coco_drafts, coco_files
from logoscope.datasets.draft import Draft, settle
from logoscope.datasets.labelled import LabelledSet, Sample
from logoscope.datasets.problems import Problems
from logoscope.datasets.tree import Tree
from logoscope.datasets.voc import is_voc, voc_drafts
from logoscope.datasets.yolo import config_drafts, folder_drafts, is_yolo, yolo_configs
from logoscope.media.photos import read_photo

_DECODED_SIDE = 64

_Reader: TypeAlias = Callable[[Problems], tuple[list[str], list[Draft]]]


def _reader(path: Path) -> _Reader | None:
    if not path.exists():
        raise UnreadableFileError(path, "there is no such file or folder")
    if not path.is_dir():
        if path.suffix.lower() in (".yaml", ".yml"):
            return partial(config_drafts, path)
        return partial(coco_drafts, {path: None}) if path.suffix.lower() == ".json" else None
    tree = Tree(path)
    if configs := yolo_configs(tree):
        if len(configs) > 1:
            raise LogoscopeError(f"{path} holds several sets; name one of {configs[0]} and {configs[1]}")
        return partial(config_drafts, configs[0])
    if files := coco_files(tree):
        return partial(coco_drafts, files)
    if is_voc(tree):
        return partial(voc_drafts, tree)
    return partial(folder_drafts, tree) if is_yolo(tree) else None


def has_labels(path: Path) -> bool:
    """Whether `path` is a labelled set, sound or not, rather than artwork or plain photos."""
    return _reader(path) is not None


def inspect_labels(path: Path, open_pictures: bool = True) -> tuple[LabelledSet, Problems]:
    """The pictures whose labels are sound, and everything that is wrong with the others."""
    read = _reader(path)
    if read is None:
        raise LogoscopeError(f"{path} holds no labels in COCO, VOC, YOLO or LogoDet-3K layout")
    problems = Problems()
    labelled = settle(*read(problems), problems, open_pictures)
    if not labelled.samples and not problems.errors:
        problems.error(path, "it lists no pictures")
    return labelled, problems


def decoding_fault(sample: Sample) -> str | None:
    """Why the picture can't be decoded to its end. Its header, which is all that `inspect_labels` reads, can't tell."""
    try:
        read_photo(sample.path, _DECODED_SIDE)
    except UnreadableFileError as error:
        return error.cause
    return None


def _decodable(labelled: LabelledSet, problems: Problems) -> LabelledSet:
    sound = []
    for sample, fault in zip(labelled.samples, ordered_map(decoding_fault, labelled.samples), strict=True):
        if fault:
            problems.error(sample.path, fault)
        else:
            sound.append(sample)
    return replace(labelled, samples=tuple(sound), notes=problems.summary())


def read_labels(
    path: Path, *, skip_broken: bool = False, open_pictures: bool = True, decode_pictures: bool = False
) -> LabelledSet:
    """A COCO file, a YOLO `data.yaml`, or a folder in COCO, VOC, YOLO or LogoDet-3K layout.

    A broken label raises; with `skip_broken`, its picture is left out and named in the set's `notes`. Without
    `open_pictures`, sizes that the labels state are trusted, and those pictures need not be there. With
    `decode_pictures`, one that is damaged past its header counts as broken too, and so can't stop a training midway.
    """
    labelled, problems = inspect_labels(path, open_pictures)
    if decode_pictures and (skip_broken or not problems.errors):
        labelled = _decodable(labelled, problems)
    if not (skip_broken and labelled.samples):
        problems.raise_errors()
    return labelled
