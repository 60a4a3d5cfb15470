"""Feature adaption: a deformable convolution whose taps follow each cell's anchor shape."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

_TAPS = 9
_GROUPS = 4


def _grid(offsets: Tensor) -> Tensor:
    """Where each tap of each cell looks, as (pictures, groups, taps, cells, 2) in `grid_sample`'s terms."""
    count, _, height, width = offsets.shape
    down, across = offsets.float().reshape(count, -1, _TAPS, 2, height, width).unbind(3)
    taps = torch.arange(_TAPS, device=offsets.device).view(-1, 1, 1)
    rows = torch.arange(height, device=offsets.device)[:, None] + taps // 3 - 1 + down
    columns = torch.arange(width, device=offsets.device) + taps % 3 - 1 + across
    return torch.stack([(2 * columns + 1) / width, (2 * rows + 1) / height], -1).flatten(3, 4) - 1


def _convolved(features: Tensor, grid: Tensor, weight: Tensor) -> Tensor:
    """(pictures, channels, cells), for the cells of the grid."""
    count, _, height, width = features.shape
    groups = features.float().reshape(count * grid.shape[1], -1, height, width)
    sampled = functional.grid_sample(groups, grid.flatten(0, 1), align_corners=False)
    return weight.flatten(1).expand(count, -1, -1) @ sampled.reshape(count, weight.shape[1] * _TAPS, -1)


class _SparseBackward(torch.autograd.Function):
    """`_convolved`, going back only through the cells that have a gradient: 256 a picture with sampled matching."""

    @staticmethod
    def forward(context: Any, features: Tensor, grid: Tensor, weight: Tensor) -> Tensor:
        context.save_for_backward(features, grid, weight)
        return _convolved(features, grid, weight)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, ...]:
        (gradient,), inputs = gradients, [saved.detach().requires_grad_() for saved in context.saved_tensors]
        features, grid, weight = inputs
        taught = gradient.any(1)
        cells = taught.byte().topk(max(1, int(taught.sum(1).max()))).indices
        with torch.enable_grad():
            part = _convolved(features, grid.take_along_dim(cells[:, None, None, :, None], 3), weight)
        return torch.autograd.grad(part, inputs, gradient.take_along_dim(cells[:, None], 2).to(part.dtype))


def deformable_conv(features: Tensor, offsets: Tensor, weight: Tensor) -> Tensor:
    """A padded 3×3 convolution. `offsets` holds a y and an x for each tap of each group of channels, in cells.

    It equals torchvision's `deform_conv2d`, in operations that every ONNX runtime has.
    """
    convolve = _SparseBackward.apply if torch.is_grad_enabled() else _convolved
    return convolve(features, _grid(offsets), weight).reshape(features.shape[0], -1, *features.shape[2:])


class FeatureAdaption(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.offsets = nn.Conv2d(2, _GROUPS * _TAPS * 2, 1, bias=False)
        nn.init.normal_(self.offsets.weight, std=0.1)
        self.weight = nn.Parameter(nn.init.kaiming_normal_(torch.empty(channels, channels, 3, 3)))

    def forward(self, features: Tensor, shape: Tensor) -> Tensor:
        return deformable_conv(features, self.offsets(shape), self.weight).relu()
