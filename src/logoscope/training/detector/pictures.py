"""What a trained detector sees in a photo: its pyramid's heat maps and its anchors, as in the paper's figures."""

import math

import torch
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from torch import Tensor

from logoscope.core.detections import DEFAULT_MIN_SCORE
from logoscope.detector.framing import detect_fitted, stack_padded
from logoscope.media.drawing import draw_detections
from logoscope.media.photos import Photo
from logoscope.training.detector.weights import TrainedDetector

_ANCHORS_SHOWN = 30
_PANEL_INCHES = 4


def _overlay(axes: Axes, heat: Tensor, stride: int, top: float) -> None:
    extent = (0, heat.shape[1] * stride, heat.shape[0] * stride, 0)
    axes.imshow(heat.numpy(), cmap="jet", alpha=0.55, vmin=min(float(heat.min()), top), vmax=top, extent=extent)


def _outline(axes: Axes, boxes_xyxy: Tensor, scores: Tensor) -> None:
    """The stronger a box's score, the stronger its line."""
    for (left, top, right, bottom), strength in zip(boxes_xyxy.tolist(), (scores / scores.max()).tolist(), strict=True):
        axes.add_patch(Rectangle((left, top), right - left, bottom - top, fill=False, color="lime", alpha=strength))


@torch.no_grad()
def draw_workings(model: TrainedDetector, photo: Photo) -> Figure:
    """Above, each level's mean activation. Below, where anchors are placed, the best ones, and the detections."""
    network, pixels = model.network, model.framing.fit(photo.pixels)
    (height, width), strides = pixels.shape[:2], network.config.strides
    levels = network.levels(torch.from_numpy(stack_padded([pixels])))
    proposals = network.first_stage.head(levels).of_picture(0)
    guided = network.config.anchors == "guided"
    placed = (proposals.location_logits if guided else proposals.logits).sigmoid()

    columns = max(len(levels), 3)
    inches = _PANEL_INCHES * columns, 2 * (_PANEL_INCHES * min(height / width, 2) + 0.4)
    figure = Figure(figsize=inches, layout="constrained")

    def panel(position: int, title: str, detections: bool = False) -> Axes:
        axes = figure.add_subplot(2, columns, position + 1, title=title, xticks=[], yticks=[])
        found = detect_fitted(model.run, network.brands, pixels) if detections else []
        shown = draw_detections(pixels, [one for one in found if one.score >= DEFAULT_MIN_SCORE])
        axes.imshow(shown, extent=(0, width, height, 0))
        axes.autoscale(False)
        return axes

    peaks = []
    for index, (level, stride) in enumerate(zip(levels, strides, strict=True)):
        heat = level[0].abs().mean(0)
        _overlay(panel(index, f"P{math.log2(stride):.0f} (stride {stride})"), heat, stride, float(heat.max()))
        peak = placed[proposals.strides == stride].view(*heat.shape, -1).amax(-1)
        peak = peak.repeat_interleave(stride // strides[0], 0).repeat_interleave(stride // strides[0], 1)
        peaks.append(peak[: levels[0].shape[2], : levels[0].shape[3]])
    title = "anchor locations" if guided else "anchor scores"
    _overlay(panel(columns, title), torch.stack(peaks).amax(0), strides[0], float(placed.max()))
    scores, best = placed.topk(min(_ANCHORS_SHOWN, len(placed)))
    _outline(panel(columns + 1, f"{network.config.anchors} anchors"), proposals.anchors_xyxy()[best], scores)
    panel(columns + 2, "detections", detections=True)
    return figure
