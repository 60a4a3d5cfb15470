"""Makes the shipped scene network and scores it: python recipes/scenes.py DATA OUT

Nothing is trained: the network is an ImageNet classifier without its last layer, in 8 bits. OUT/scenes.onnx goes
into src/logoscope/weights/.
"""

import sys
from collections.abc import Callable, Sequence
from pathlib import Path

import cv2
import numpy as np
import timm
import torch
from torch import Tensor, nn

from logoscope.core.arrays import Floats, Indices, Pixels
from logoscope.media.discovery import photo_files
from logoscope.media.photos import read_photo
from logoscope.runtime.session import Session
from logoscope.synthesis.context import place_photos
from logoscope.synthesis.places import SIDE, PlaceClassifier, network_input
from logoscope.training.export import export_onnx, quantize

BACKBONE = "mobilenetv4_conv_small.e2400_r224_in1k"
KEPT_FLOAT = ("conv_stem", "blocks.0/", "blocks.1/", "dw_")  # early and depthwise layers: few weights, but sensitive
FOLDS = 4


class SceneNetwork(nn.Module):
    """(1, height, width, 3) bytes to pooled features."""

    def __init__(self) -> None:
        super().__init__()
        self.backbone = timm.create_model(BACKBONE, pretrained=True, num_classes=0)
        settings = timm.data.resolve_model_data_config(self.backbone)
        self.mean, self.spread = (torch.tensor(settings[key]).view(3, 1, 1) * 255 for key in ("mean", "std"))

    def forward(self, pictures: Tensor) -> Tensor:
        return self.backbone((pictures.permute(0, 3, 1, 2).float() - self.mean) / self.spread)


def histograms(pixels: Pixels) -> Floats:
    """What can be had without a network: colours, and edge directions on a 4 × 4 grid."""
    pixels = cv2.resize(pixels, (128, 128))
    colours = cv2.calcHist(
        [cv2.cvtColor(pixels, cv2.COLOR_RGB2HSV)], [0, 1, 2], None, [8, 4, 4], [0, 180, *[0, 256] * 2]
    )
    across, down = (slope.astype(np.float32) for slope in cv2.spatialGradient(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)))
    strength, angle = cv2.cartToPolar(across, down)
    cells = np.arange(128)[:, None] // 32 * 4 + np.arange(128) // 32
    edges = np.bincount((cells * 9 + (angle / np.pi * 9).astype(int) % 9).ravel(), strength.ravel(), 16 * 9)
    return np.concatenate([colours.ravel() / colours.sum(), edges / max(edges.sum(), 1)])


def network_features(path: Path) -> Callable[[Pixels], Floats]:
    session = Session(path)
    return lambda pixels: session.run(network_input(pixels))[0][0]


def held_out_accuracy(features: Floats, places: Indices) -> Sequence[float]:
    """Top-1 and top-5, each photo judged by a classifier that was fit on the other folds."""
    folds, ranks = np.arange(len(places)) % FOLDS, []
    for fold in range(FOLDS):
        held = folds == fold
        scores = PlaceClassifier.fit(features[~held], places[~held]).scores(features[held])
        ranks.append((np.argsort(-scores) == places[held, None]).argmax(axis=1))
    return [float((np.concatenate(ranks) < top).mean()) for top in (1, 5)]


def main(data: Path, out: Path) -> None:
    float_path, int8_path = out / "scenes-float.onnx", out / "scenes.onnx"
    example = {"pictures": torch.zeros(1, SIDE, SIDE, 3, dtype=torch.uint8)}
    export_onnx(SceneNetwork(), example, ["features"], {}, float_path)
    calibration = photo_files(data / "backgrounds")[::15]
    examples = ({"pictures": network_input(read_photo(path).pixels)} for path in calibration)
    quantize(float_path, int8_path, examples, lambda name: any(part in name for part in KEPT_FLOAT))

    files = list(place_photos(data / "places").values())
    photos = [read_photo(path).pixels for paths in files for path in paths]
    places = np.repeat(np.arange(len(files)), [len(paths) for paths in files])
    kinds = {"histograms": histograms, "float": network_features(float_path), "int8": network_features(int8_path)}
    for name, describe in kinds.items():
        first, five = held_out_accuracy(np.stack([describe(pixels) for pixels in photos]), places)
        print(f"{name:10} top-1 {first:.1%}  top-5 {five:.1%}", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
