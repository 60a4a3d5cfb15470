"""The peers, each as a `Spotter`, so that they run through the same decoding, threads and writing as Logoscope.

The networks have random weights, which is enough for timing. YOLO needs `pip install ultralytics` (AGPL), and
RapidOCR, which has its own weights, `pip install rapidocr-onnxruntime`.
"""

import os
import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from logoscope.core.detections import Detection
from logoscope.media.artwork import read_artwork
from logoscope.media.crops import fit, resize
from logoscope.media.discovery import logo_files
from logoscope.media.photos import Photo
from logoscope.recognition.spelling import spelt
from logoscope.runtime.session import Session


@dataclass
class Peer:
    spot: Callable[[Photo], list[Detection]]
    brands: tuple[str, ...] = ()
    decode_side: int = 800
    model_version: str = "peer"
    fingerprint: str = "peer"


def sift(logos: Path) -> Peer:
    """SIFT with Lowe's ratio test, then a RANSAC homography for each reference; the score grows with the inliers."""

    def describe(grey: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        points, descriptors = cv2.SIFT.create().detectAndCompute(grey, None)
        return np.float32([point.pt for point in points]), descriptors

    references = []
    for brand, files in logo_files(logos).items():
        for rgba in map(read_artwork, files):
            on_white = 255 - (255 - cv2.cvtColor(rgba, cv2.COLOR_RGBA2GRAY)) * (rgba[..., 3] / 255)
            grey = cv2.copyMakeBorder(fit(on_white.astype(np.uint8), 256), 16, 16, 16, 16, cv2.BORDER_REPLICATE)
            right, bottom = grey.shape[1] - 16, grey.shape[0] - 16
            corners = np.float32([[[16, 16], [right, 16], [right, bottom], [16, bottom]]])
            references += [(brand, corners, *describe(version)) for version in (grey, 255 - grey)]

    def spot(photo: Photo) -> list[Detection]:
        points, descriptors = describe(cv2.cvtColor(photo.pixels, cv2.COLOR_RGB2GRAY))
        best: dict[str, Detection] = {}
        for brand, corners, own_points, own_descriptors in references:
            if min(len(points), len(own_points)) < 4:
                continue
            pairs = cv2.BFMatcher().knnMatch(own_descriptors, descriptors, k=2)
            good = {one.trainIdx: one.queryIdx for one, two in pairs if one.distance < 0.8 * two.distance}
            if len(good) < 4:
                continue
            homography, inliers = cv2.findHomography(own_points[list(good.values())], points[list(good)], cv2.RANSAC, 5)
            if homography is None or not cv2.isContourConvex(
                outline := cv2.perspectiveTransform(corners, homography)[0]
            ):
                continue
            outline = outline.clip(0, photo.pixels.shape[1::-1]) * photo.width / photo.pixels.shape[1]
            score = float(inliers.sum() / (inliers.sum() + 10))
            if brand not in best or score > best[brand].score:
                best[brand] = Detection(brand, score, (*outline.min(axis=0).tolist(), *outline.max(axis=0).tolist()))
        return sorted(best.values(), key=lambda found: -found.score)

    return Peer(spot, tuple(logo_files(logos)))


def rapid_ocr(names: tuple[str, ...]) -> Peer:
    """A hit wherever a line that it reads holds a name, with one letter in seven allowed to be wrong."""
    from rapidocr_onnxruntime import RapidOCR

    engine = RapidOCR(intra_op_num_threads=1, inter_op_num_threads=1)

    def spot(photo: Photo) -> list[Detection]:
        found = []
        for corners, text, _ in engine(photo.pixels[..., ::-1].copy())[0] or ():
            (left, top), (right, bottom), letters = np.min(corners, 0), np.max(corners, 0), spelt(text).replace(" ", "")
            for name in names:
                at = 0
                while at <= len(letters) - len(name):
                    same = sum(map(str.__eq__, name, letters[at:])) >= len(name) - len(name) // 7
                    if same:
                        first, last = left + (right - left) * np.array([at, at + len(name)]) / len(letters)
                        found.append(Detection(name, 1, (float(first), float(top), float(last), float(bottom))))
                    at += len(name) if same else 1
        return found

    return Peer(spot, names, decode_side=2000)


def _from_bytes(network: "Callable", sample: np.ndarray, unpack: Callable) -> "Callable":
    """`network` taking a picture as bytes, with its norms fitted to `sample` so that random weights stay in range."""
    import torch

    class Wrapped(torch.nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.network = network

        def forward(self, pictures: torch.Tensor) -> torch.Tensor:
            return unpack(self.network(pictures.permute(0, 3, 1, 2).float() / 255))

    wrapped = Wrapped().eval()
    for module in wrapped.modules():
        if isinstance(module, torch.nn.BatchNorm2d):
            module.train().momentum = 1.0
    with torch.no_grad():
        wrapped(torch.from_numpy(sample[None]))
    return wrapped.eval()


def _faster_rcnn(sample: np.ndarray) -> "Callable":
    import torch
    from torchvision.models.detection import fasterrcnn_resnet50_fpn

    torch.manual_seed(0)
    network = fasterrcnn_resnet50_fpn(weights_backbone=None, min_size=600, max_size=800, box_score_thresh=0.3)
    return _from_bytes(network, sample, lambda outputs: outputs[0]["boxes"])


def _yolo(name: str, sample: np.ndarray) -> "Callable":
    os.environ["YOLO_OFFLINE"] = "1"
    from ultralytics.nn.tasks import DetectionModel

    network = DetectionModel(f"{name}.yaml", verbose=False)
    wrapped = _from_bytes(network, sample, lambda outputs: outputs[0])
    network.fuse(verbose=False)
    return wrapped


def _timed(run: Callable[[np.ndarray], object], size: tuple[int, int]) -> Peer:
    def spot(photo: Photo) -> list[Detection]:
        run(resize(photo.pixels, *size)[None])
        return []

    return Peer(spot)


def faster_rcnn_pytorch(sample: np.ndarray) -> Peer:
    """As torchvision ships it, at 800 × 600, one photo at a time on all cores."""
    import torch

    network, turn = _faster_rcnn(resize(sample, 800, 600)), threading.Lock()

    def run(pictures: np.ndarray) -> None:
        with turn, torch.inference_mode():
            network(torch.from_numpy(pictures))

    return _timed(run, (800, 600))


def in_int8(name: str, sample: np.ndarray, cache: Path) -> Peer:
    """`faster_rcnn` at 800 × 600 or a YOLO such as `yolo26s` at 640 × 480, exported and run as our models are."""
    build, size = (_faster_rcnn, (800, 600)) if name == "faster_rcnn" else (partial(_yolo, name), (640, 480))
    path, sample = cache / f"{name}.int8.onnx", resize(sample, *size)
    if not path.exists():
        import torch

        from logoscope.training.export import export_onnx, quantize

        export_onnx(build(sample), {"pictures": torch.from_numpy(sample[None])}, ["boxes"], {}, cache / f"{name}.onnx")
        quantize(cache / f"{name}.onnx", path, [{"pictures": sample[None]}])
    return _timed(Session(path).run, size)
