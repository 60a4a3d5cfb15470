"""The pretrained networks whose features score generated pictures. Needs PyTorch."""

from collections.abc import Callable, Iterable
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import timm
import torch
from accelerate import Accelerator
from PIL import Image
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

from logoscope.core.arrays import Floats, Pixels
from logoscope.core.errors import UnreadableFileError
from logoscope.runtime.hub import timm_model

INCEPTION = "inception_v3.tv_in1k"
DINO = "vit_small_patch14_dinov2.lvd142m"

_INCEPTION_SIDE, _DINO_SIDE = 299, 224
_STANDARD_CLASSES = 1008
_BATCH = 8


class Features(NamedTuple):
    inception: Floats
    probabilities: Floats  # of Inception's classes
    dino: Floats


def _pool_with(block: Any, pool: Callable[[Tensor], Tensor]) -> None:
    """Feed a block's pooling branch from `pool`, in place of its own average."""
    inputs: list[Tensor] = []
    block.register_forward_pre_hook(lambda _, arguments: inputs.append(arguments[0]))
    block.branch_pool.register_forward_pre_hook(lambda *_: pool(inputs.pop()))


def standard_inception(path: Path) -> nn.Module:
    """The 2015 network of published FID figures, from pytorch-fid's tensors saved as safetensors.

    It differs from today's in its pooling: averages leave the padding out, and the last block takes a maximum.
    """
    network: Any = timm.create_model(INCEPTION, num_classes=_STANDARD_CLASSES)
    try:
        network.load_state_dict(load_file(path))
    except (OSError, SafetensorError, RuntimeError) as error:
        raise UnreadableFileError(path, "it is not the standard FID Inception network as a safetensors file") from error
    window: dict[str, Any] = {"kernel_size": 3, "stride": 1, "padding": 1}
    for name in ("5b", "5c", "5d", "6b", "6c", "6d", "6e", "7b"):
        _pool_with(getattr(network, f"Mixed_{name}"), partial(functional.avg_pool2d, count_include_pad=False, **window))
    _pool_with(network.Mixed_7c, partial(functional.max_pool2d, **window))
    return network


class FeatureNetworks:
    """Inception v3 and DINOv2-small. They are downloaded on first use; `inception_weights` replaces the first."""

    def __init__(self, accelerator: Accelerator, inception_weights: Path | None = None) -> None:
        self.inception_name = inception_weights.name if inception_weights else f"timm/{INCEPTION}"
        self._accelerator = accelerator
        inception: Any = standard_inception(inception_weights) if inception_weights else timm_model(INCEPTION, True)
        self._inception = inception.to(accelerator.device, memory_format=torch.channels_last).eval()
        self._dino = timm_model(DINO, True, img_size=_DINO_SIDE).to(accelerator.device).eval()

    def __call__(self, pictures: Iterable[Pixels]) -> Features:
        remaining, parts = iter(pictures), []
        while batch := list(islice(remaining, _BATCH)):
            parts.append(self._batch(batch))
        return Features(*(torch.cat(column).numpy() for column in zip(*parts, strict=True)))

    def _resized(self, pictures: list[Pixels], side: int) -> Tensor:
        resized = [Image.fromarray(pixels).resize((side, side), Image.Resampling.BICUBIC) for pixels in pictures]
        return torch.from_numpy(np.array(resized)).to(self._accelerator.device) / 255

    @torch.no_grad()
    def _batch(self, pictures: list[Pixels]) -> list[Tensor]:
        large, small = (self._resized(pictures, side) for side in (_INCEPTION_SIDE, _DINO_SIDE))
        mean, std = (small.new_tensor(self._dino.pretrained_cfg[name]) for name in ("mean", "std"))
        small = (small - mean) / std
        with self._accelerator.autocast():
            pooled = self._inception.forward_features((large * 2 - 1).permute(0, 3, 1, 2)).float().mean((2, 3))
            dino = self._dino(small.permute(0, 3, 1, 2))
        return [values.float().cpu() for values in (pooled, self._inception.fc(pooled).softmax(1), dino)]
