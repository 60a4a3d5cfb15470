"""Feature adaption: a deformable convolution whose taps follow each cell's anchor shape."""

import torch
from torch import Tensor, nn
from torch.nn import functional

_TAPS = 9
_GROUPS = 4


def deformable_conv(features: Tensor, offsets: Tensor, weight: Tensor) -> Tensor:
    """A padded 3×3 convolution. `offsets` holds a y and an x for each tap of each group of channels, in cells.

    It equals torchvision's `deform_conv2d`, in operations that every ONNX runtime has.
    """
    count, _, height, width = features.shape
    channels = weight.shape[1]
    down, across = offsets.float().reshape(-1, _TAPS, 2, height, width).unbind(2)
    taps = torch.arange(_TAPS, device=features.device).view(-1, 1, 1)
    rows = torch.arange(height, device=features.device)[:, None] + taps // 3 - 1 + down
    columns = torch.arange(width, device=features.device) + taps % 3 - 1 + across
    grid = torch.stack([(2 * columns + 1) / width, (2 * rows + 1) / height], -1).flatten(1, 2) - 1
    groups = features.float().reshape(grid.shape[0], -1, height, width)
    sampled = functional.grid_sample(groups, grid, align_corners=False).reshape(count, channels * _TAPS, height, width)
    return functional.conv2d(sampled, weight.reshape(-1, channels * _TAPS, 1, 1))


class FeatureAdaption(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.offsets = nn.Conv2d(2, _GROUPS * _TAPS * 2, 1, bias=False)
        nn.init.normal_(self.offsets.weight, std=0.1)
        self.weight = nn.Parameter(nn.init.kaiming_normal_(torch.empty(channels, channels, 3, 3)))

    def forward(self, features: Tensor, shape: Tensor) -> Tensor:
        return deformable_conv(features, self.offsets(shape), self.weight).relu()
