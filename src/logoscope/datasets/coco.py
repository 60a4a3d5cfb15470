"""COCO."""

import json
from pathlib import Path

import numpy as np

from logoscope.core.boxes import as_boxes
from logoscope.datasets.labelled import LabelledSet, Sample


def read_coco(path: Path) -> LabelledSet:
    data = json.loads(path.read_bytes())
    index = {category["id"]: i for i, category in enumerate(data["categories"])}
    samples = []
    for image in data["images"]:
        own = [a for a in data["annotations"] if a["image_id"] == image["id"]]
        boxes = as_boxes([a["bbox"] for a in own])
        boxes[:, 2:] += boxes[:, :2]
        labels = np.array([index[a["category_id"]] for a in own], np.intp)
        samples.append(
            Sample(path.parent / image["file_name"], image["width"], image["height"], boxes, labels, labels < 0)
        )
    return LabelledSet(tuple(category["name"] for category in data["categories"]), tuple(samples))
