"""YOLO26n in Ultralytics' own trainer, as a peer of `lite`. It needs `pip install ultralytics` (AGPL)."""

import os
import shutil
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch

from logoscope.core.detections import Detection
from logoscope.datasets.labelled import LabelledSet
from logoscope.datasets.write import write_labels
from logoscope.media.photos import Photo
from logoscope.training.loop import Status

BATCH_SIZE = 8


def _keep_offline(folder: Path) -> None:
    """Its settings stay in `folder`. It would download a font for its plots, which are off, unless a file is there."""
    os.environ |= {"YOLO_OFFLINE": "1", "YOLO_AUTOINSTALL": "0", "YOLO_CONFIG_DIR": str(folder)}
    (folder / "Ultralytics").mkdir(parents=True)
    (folder / "Ultralytics/Arial.ttf").touch()


def train_yolo(
    train: LabelledSet, validation: LabelledSet, side: int, minutes: float, out: Path, weights: Path | None
) -> tuple[Callable[[Photo], list[Detection]], Status]:
    """From `weights`, or else from random ones. Its clock can't be resumed, so an earlier run in `out` is removed."""
    out, threads, steps = out.resolve(), torch.get_num_threads(), []
    shutil.rmtree(out, ignore_errors=True)
    _keep_offline(out)
    from ultralytics import YOLO

    parts = (("train", train), ("val", validation))
    samples = (replace(sample, split=split) for split, part in parts for sample in part.samples)
    write_labels(train.with_samples(samples), "yolo", out / "data")
    model = YOLO(weights or "yolo26n.yaml")
    model.add_callback("on_train_start", lambda _: torch.set_num_threads(threads))  # It chooses its own number.
    model.add_callback("on_train_batch_end", lambda trainer: steps.append(time.time() - trainer.train_time_start))
    # Its defaults suit 100 epochs. For a few, it updates at every batch, warms up briefly and keeps its mosaics.
    few_epochs = {"epochs": 10, "batch": BATCH_SIZE, "nbs": BATCH_SIZE, "warmup_epochs": 0.5, "close_mosaic": 0}
    machine = {"device": "cpu", "workers": 0, "cache": "ram", "amp": False, "plots": False, "val": False}
    data = out / "data/data.yaml"
    model.train(data=data, imgsz=side, time=minutes / 60, project=out, name="run", **few_epochs, **machine)

    def spot(photo: Photo) -> list[Detection]:
        bgr = np.ascontiguousarray(photo.pixels[..., ::-1])
        rows = model.predict(bgr, imgsz=side, conf=0.001, max_det=100, verbose=False)[0].boxes.data.tolist()
        return [Detection(train.brands[int(label)], score, tuple(box)) for *box, score, label in rows]

    return spot, Status(len(steps), steps[-1], 1)
