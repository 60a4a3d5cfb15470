"""Differentiable augmentation of what the discriminator sees, so that it can't learn a small set by heart.

Nothing is mirrored: these are letters.
"""

import torch
from torch import Tensor
from torch.nn import functional

_SHIFT = 0.06  # of each side
_STRETCH = 0.1
_SLANT = 0.12
_GAP = 0.25  # of the width


def augment(pictures: Tensor, chance: float) -> Tensor:
    """With `chance` each: a shift, a stretch with a slant, and a change of contrast; with half of it, a gap."""
    if not chance:
        return pictures
    count, _, height, width = pictures.shape

    def amounts(columns: int, chance: float = chance) -> Tensor:
        """Uniform from −1 to 1, or 0 for the pictures that are passed over."""
        values = torch.rand(count, columns + 1, device=pictures.device)
        return (values[:, 1:] * 2 - 1) * (values[:, :1] < chance)

    with torch.autocast(pictures.device.type, enabled=False):
        # Shifts are whole pixels and stretches rarer, because resampling blurs away faults that should be seen.
        sides = pictures.new_tensor([width, height])
        shift = (amounts(2) * _SHIFT * sides).round() * 2 / sides
        across, down, slant = amounts(3, chance * 0.6).unbind(1)
        rows = [1 + across * _STRETCH, slant * _SLANT * height / width, shift[:, 0]]
        rows += [torch.zeros_like(down), 1 + down * _STRETCH, shift[:, 1]]
        grid = functional.affine_grid(torch.stack(rows, 1).view(-1, 2, 3), list(pictures.shape), align_corners=False)
        pictures = functional.grid_sample(pictures, grid, padding_mode="border", align_corners=False)

        gain, offset = amounts(2)[:, :, None, None, None].unbind(1)
        centre = amounts(1, chance / 2)
        gap = ((torch.linspace(-1, 1, width, device=pictures.device) - centre).abs() < _GAP) & (centre != 0)
        return (pictures * (1 + 0.2 * gain) + 0.15 * offset) * ~gap[:, None, None]
