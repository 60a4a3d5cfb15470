"""Writes `runs.tar.xz`. Run it with release 0.2.0 on the path; no later release may write these files.

The networks are tiny, and their kernels start from a repeating pattern, so that the archive is small.
"""

import json
import tarfile
import tempfile
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import torch
from logoscope.training.detector_presets import LITE, customised
from logoscope.training.finder import save_finder
from logoscope.training.gan import train_generator
from PIL import Image

from logoscope.datasets.read import read_labels
from logoscope.detector.first_stage import FirstStage
from logoscope.detector.framing import Framing
from logoscope.generator import config as gan
from logoscope.generator.logos import read_logos
from logoscope.generator.sampling import LogoGenerator
from logoscope.media.photos import read_photo
from logoscope.search.trained import TrainedSpotter
from logoscope.training.detector import train_on_labels
from logoscope.training.loop import Budget, make_accelerator

root = Path(tempfile.mkdtemp())
(photos := root / "photos").mkdir()
(photos / "classes.txt").write_text("word\n")
for index, word in enumerate(("AB", "Xo", "7k", "EM")):
    pixels = np.full((64, 64, 3), 230, np.uint8)
    cv2.putText(pixels, word, (10, 42), cv2.FONT_HERSHEY_SIMPLEX, 1, (0, 60 * index, 90), 3)
    Image.fromarray(pixels).save(photos / f"{index}.png")
    (photos / f"{index}.txt").write_text("0 0.5 0.5 0.75 0.5\n")

small = {"channels": 8, "roi_widths": (8,), "roi_size": 3, "proposals": 8, "roi_samples": 8, "frozen_stages": 3}
preset = customised(LITE, backbone="test_resnet", **small)
torch.manual_seed(0)
finder = FirstStage(preset.config)
for kernel in (one.data for one in finder.backbone.parameters() if one.ndim > 1):
    kernel.copy_(kernel.flatten()[torch.arange(kernel.numel()) % 251].view_as(kernel))
save_finder(finder, root / "start.safetensors")
preset = replace(preset, start=root / "start.safetensors", framing=Framing(long_side=64), mosaics=False, batch_size=2)
accelerator = make_accelerator(cpu=True)
model = train_on_labels(read_labels(photos), root / "detector", Budget(1), preset, accelerator=accelerator).model

config = gan.customised(gan.PRESETS["sagan"], 32, batch_size=2)
config = config.model_copy(update={"network": config.network.model_copy(update={"channels": 16, "latent_size": 8})})
train_generator(read_logos(photos), root / "generator", Budget(1), config, accelerator=accelerator)

photo = read_photo(photos / "1.png")
with torch.no_grad():
    level = model.network.levels(torch.tensor(photo.pixels[None]))[0]
expected = {
    "level": level.flatten()[::16].tolist(),
    "score": max(found.score for found in TrainedSpotter(root / "detector/model.onnx").spot(photo)),
    "sample": LogoGenerator(root / "generator").sample(3).pixels[::8, ::8].tolist(),
    "gan": config.model_dump(),
}
(root / "expected.json").write_text(json.dumps(expected))
(root / "generator/sheets/step-0000001.png").unlink()  # noise, and larger than all the rest
with tarfile.open(Path(__file__).with_name("runs.tar.xz"), "w:xz") as archive:
    for name in ("photos", "detector", "generator", "expected.json"):
        archive.add(
            root / name, name, filter=lambda entry: entry.replace(uid=0, gid=0, uname="", gname="", mtime=0, deep=False)
        )
