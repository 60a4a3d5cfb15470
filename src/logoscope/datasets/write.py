"""Writing labels, with their pictures, as a COCO, VOC or YOLO set that stands alone."""

import json
import shutil
import tempfile
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal, TypeAlias
from xml.etree import ElementTree

import yaml

from logoscope.core.errors import LogoscopeError
from logoscope.core.files import atomic_path, write_text
from logoscope.core.written import Written
from logoscope.datasets.crowds import hide_crowds
from logoscope.datasets.labelled import SPLITS, LabelledSet, Sample
from logoscope.datasets.tree import fold
from logoscope.datasets.yolo import label_path
from logoscope.media.discovery import PHOTO_SUFFIXES
from logoscope.media.drawing import write_picture
from logoscope.media.photos import read_photo

Layout: TypeAlias = Literal["coco", "voc", "yolo"]
_Placed: TypeAlias = Iterable[tuple[Sample, Path]]  # each sample with its picture's path inside the new set


def _boxes(sample: Sample) -> Iterator[tuple[list[float], int, bool]]:
    return zip(sample.boxes.tolist(), sample.labels.tolist(), sample.crowd.tolist(), strict=True)


def _coco_annotations(sample: Sample) -> Iterator[dict[str, Any]]:
    for position, ((left, top, right, bottom), label, crowd) in enumerate(_boxes(sample)):
        box = [round(value, 3) for value in (left, top, right - left, bottom - top)]
        entry = {"category_id": label + 1, "bbox": box, "area": round(box[2] * box[3], 3), "iscrowd": int(crowd)}
        yield entry | ({"segmentation": sample.segmentations[position]} if sample.segmentations else {})


def _write_coco(placed: _Placed, brands: Sequence[str], out: Path) -> None:
    """Annotations wait in a scratch file until the list of images is closed, so memory stays flat."""
    categories = [{"id": label, "name": brand} for label, brand in enumerate(brands, 1)]
    with (
        atomic_path(out / "annotations.json") as partial,
        partial.open("w", encoding="ascii") as file,
        tempfile.TemporaryFile("w+", encoding="ascii", dir=out) as annotations,
    ):
        file.write(f'{{"info": {{}}, "licenses": [],\n"categories": {json.dumps(categories)},\n"images": [')
        count = 0
        for key, (sample, picture) in enumerate(placed, 1):
            image = {"id": key, "file_name": picture.as_posix(), "width": sample.width, "height": sample.height}
            file.write("," * (key > 1) + "\n" + json.dumps(image | ({"split": sample.split} if sample.split else {})))
            for entry in _coco_annotations(sample):
                count += 1
                annotations.write("," * (count > 1) + "\n" + json.dumps({"id": count, "image_id": key, **entry}))
        file.write('\n],\n"annotations": [')
        annotations.seek(0)
        shutil.copyfileobj(annotations, file)
        file.write("\n]}\n")


def _element(tag: str, parent: ElementTree.Element, **children: object) -> ElementTree.Element:
    element = ElementTree.SubElement(parent, tag)
    for name, value in children.items():
        ElementTree.SubElement(element, name).text = str(value)
    return element


def _voc_xml(sample: Sample, name: str, brands: Sequence[str]) -> str:
    root = ElementTree.Element("annotation")
    _element("filename", root).text = "".join(filter(str.isprintable, name))
    _element("size", root, width=sample.width, height=sample.height, depth=3)
    for box, label, crowd in _boxes(sample):
        element = _element("object", root, name=brands[label], pose="Unspecified", truncated=0, difficult=int(crowd))
        left, top, right, bottom = (f"{round(edge, 3):.10g}" for edge in box)
        _element("bndbox", element, xmin=left, ymin=top, xmax=right, ymax=bottom)
    ElementTree.indent(root)
    return ElementTree.tostring(root, encoding="unicode") + "\n"


def _write_new(path: Path, text: str) -> None:
    if path.exists():
        raise LogoscopeError(f"{path} is already there; choose another folder")
    write_text(path, text)


def _write_voc(placed: _Placed, brands: Sequence[str], out: Path) -> None:
    stems = defaultdict(list)
    for sample, picture in placed:
        _write_new(out / "Annotations" / f"{picture.stem}.xml", _voc_xml(sample, picture.name, brands))
        if sample.split:
            stems[sample.split].append(f"{picture.stem}\n")
    for split, lines in stems.items():
        _write_new(out / "ImageSets" / "Main" / f"{split}.txt", "".join(lines))


def _yolo_lines(sample: Sample) -> Iterator[str]:
    for (left, top, right, bottom), label, _ in _boxes(sample):
        x, y = (left + right) / 2 / sample.width, (top + bottom) / 2 / sample.height
        yield f"{label} {x:.7f} {y:.7f} {(right - left) / sample.width:.7f} {(bottom - top) / sample.height:.7f}\n"


def _without_crowds(samples: Iterable[Sample]) -> Iterator[Sample]:
    """A picture with crowds gives way to a copy in which they are grey, which lasts until the next is asked for."""
    for sample in samples:
        if not sample.crowd.any():
            yield sample
            continue
        with tempfile.TemporaryDirectory(prefix="logoscope-") as scratch:
            path = Path(scratch, sample.path.stem[:50] + (".png" if sample.path.suffix.lower() == ".png" else ".jpg"))
            write_picture(path, hide_crowds(read_photo(sample.path).pixels, sample.boxes, sample.crowd), quality=95)
            kept = ~sample.crowd
            yield replace(sample, path=path, boxes=sample.boxes[kept], labels=sample.labels[kept], crowd=~kept[kept])


def _write_yolo(placed: _Placed, brands: Sequence[str], out: Path) -> None:
    folders: defaultdict[str, set[str]] = defaultdict(set)
    for sample, picture in placed:
        _write_new(out / label_path(picture), "".join(_yolo_lines(sample)))
        folders[sample.split or "train"].add(picture.parent.as_posix())
    # YOLO's tools insist on `val`. Naming the training pictures there is their way of saying that none are held out.
    folders.setdefault("val", folders.get("train", set()))
    entries = {split: sorted(folders[split]) for split in SPLITS if folders[split]}
    config: dict[str, object] = {split: paths if paths[1:] else paths[0] for split, paths in entries.items()}
    config["names"] = dict(enumerate(brands))
    _write_new(out / "data.yaml", yaml.safe_dump(config, allow_unicode=True, sort_keys=False))


@dataclass(frozen=True)
class _Writer:
    write: Callable[[_Placed, Sequence[str], Path], None]
    marker: str  # what shows that a folder already holds such a set
    pictures: str  # their folder


_WRITERS = {
    "coco": _Writer(_write_coco, "annotations.json", "images"),
    "voc": _Writer(_write_voc, "Annotations", "JPEGImages"),
    "yolo": _Writer(_write_yolo, "data.yaml", "images/{split}"),
}


def _place(samples: Iterable[Sample], out: Path, folder: str, written: Written | None) -> Iterator[tuple[Sample, Path]]:
    """Copies pictures in. Stems are unique whatever the case and suffix, as VOC and YOLO name labels after them."""
    root = out.resolve()
    taken: Counter[str] = Counter()
    for sample in samples:
        source = sample.path.parent.resolve() / sample.path.name
        if source.is_relative_to(root):
            yield sample, source.relative_to(root)
            continue
        suffix = source.suffix if source.suffix.lower() in PHOTO_SUFFIXES else ".jpg"  # or readers would pass it over
        stem = first = source.stem.encode(errors="replace")[:200].decode(errors="ignore").strip(". ") or "picture"
        picture = Path(folder.format(split=sample.split or ""), stem + suffix)
        while fold(stem) in taken or (out / picture).exists():
            taken[fold(first)] += 1
            stem = f"{first}-{taken[fold(first)]}"
            picture = picture.with_name(stem + suffix)
        taken[fold(stem)] += 1
        if written is not None:
            written.claim(picture.as_posix(), material=True)
        with atomic_path(out / picture) as partial:
            shutil.copyfile(source, partial)
        yield sample, picture


def write_samples(
    samples: Iterable[Sample], brands: Sequence[str], layout: Layout, out: Path, written: Written | None = None
) -> None:
    """Writes samples as they come. Pictures are copied into `out`, unless they lie there; no file is overwritten.

    The copies are listed in `written`.
    """
    if layout not in _WRITERS:
        raise LogoscopeError(f"there is no layout '{layout}'; choose one of {', '.join(_WRITERS)}")
    writer = _WRITERS[layout]
    if (out / writer.marker).exists():
        raise LogoscopeError(f"{out} already holds labels ({writer.marker}); choose another folder")
    out.mkdir(parents=True, exist_ok=True)
    if layout == "yolo":
        samples = _without_crowds(samples)
    writer.write(_place(samples, out, writer.pictures, written), brands, out)


def write_labels(labelled: LabelledSet, layout: Layout, out: Path) -> None:
    """Writes a whole set, with its splits. YOLO has no mark for a crowd, so there it is greyed out in the picture."""
    samples: Iterable[Sample] = labelled.samples
    if any(sample.split for sample in samples):
        samples = (replace(sample, split=sample.split or "train") for sample in samples)
    write_samples(samples, labelled.brands, layout, out)
