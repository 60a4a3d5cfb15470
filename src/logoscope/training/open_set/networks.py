"""The finder, the embedder, the scout and the reader in PyTorch. Searching runs their exported copies."""

from pathlib import Path
from typing import Any, Self, TypeVar

import torch
from torch import Tensor, nn
from torch.nn import functional

from logoscope.detector.config import DetectorConfig
from logoscope.detector.proposals import ProposalHead, Proposals
from logoscope.recognition.describe import cells, embedder, scout
from logoscope.recognition.spelling import CLASSES
from logoscope.runtime.hub import timm_model
from logoscope.training.checkpoint import load_tensors, save_tensors

Network = TypeVar("Network", bound=nn.Module)


def save_network(network: nn.Module, path: Path) -> None:
    save_tensors(path, network.state_dict(), {}, half=True)


def load_network(network: Network, path: Path) -> Network:
    network.load_state_dict(load_tensors(path)[0])
    return network.eval()


def _conv(inputs: int, outputs: int, kernel: Any = 3, stride: Any = 1, padding: Any = 1) -> nn.Sequential:
    conv = nn.Conv2d(inputs, outputs, kernel, stride, padding, bias=False)
    return nn.Sequential(conv, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class _Residual(nn.Sequential):
    def forward(self, features: Tensor) -> Tensor:
        return features + super().forward(features)


class _FullPrecision(nn.Sequential):
    """On a processor, a depthwise convolution's gradient takes several times as long in 16 bits as in 32."""

    def forward(self, features: Tensor) -> Tensor:
        with torch.autocast(features.device.type, enabled=False):
            return super().forward(features.float()).to(features.dtype)


class FinderNetwork(nn.Module):
    """MobileNetV4 (Qin et al., 2024), a pyramid, guided anchors for logos, and a map of the lines of lettering."""

    BACKBONE = "mobilenetv4_conv_small.e2400_r224_in1k"
    HEAD = DetectorConfig(
        strides=cells.STRIDES, anchor_scale=cells.ANCHOR_SCALE, channels=64, anchors="guided", matching="dense"
    )

    def __init__(self, pretrained: bool = False) -> None:
        super().__init__()
        body, width = timm_model(self.BACKBONE, pretrained), self.HEAD.channels
        mean, deviation = (torch.tensor(body.pretrained_cfg[key]).view(3, 1, 1) * 255 for key in ("mean", "std"))
        self.mean, self.deviation = nn.Buffer(mean), nn.Buffer(deviation)
        # The gradient of the layers up to stride 4 would cost a third of each step.
        self.stem = nn.Sequential(body.conv_stem, body.bn1, body.blocks[0]).requires_grad_(False)
        self.stages = nn.ModuleList(body.blocks[1:4])
        for name, module in list(self.stages.named_modules()):
            if isinstance(module, nn.Conv2d) and module.groups > 1:
                self.stages.set_submodule(name, _FullPrecision(module))
        self.lateral = nn.ModuleList(_conv(count, width, 1, padding=0) for count in (64, 96, 128))
        self.merge = nn.ModuleList(
            nn.Sequential(*(_Residual(_conv(width, width)) for _ in range(depth))) for depth in (2, 1, 1)
        )
        self.head = ProposalHead(self.HEAD)
        last = nn.Conv2d(width, 8, 1)
        last.bias = nn.Parameter(torch.tensor([-4.0] * 4 + [2.5] * 4))
        self.lettering = nn.Sequential(_conv(width, width), last)

    def train(self, mode: bool = True) -> Self:
        super().train(mode)
        self.stem.eval()
        return self

    def _maps(self, pictures: Tensor) -> tuple[list[Tensor], Tensor]:
        """The pyramid and the map of lettering. Pictures are (count, height, width, 3) bytes.

        Their sides are multiples of 32. The map has a stride of 4 and two channels: the logit that a cell lies on a
        line's centre, and the logarithm of that line's height.
        """
        maps = [self.stem((pictures.permute(0, 3, 1, 2).float() - self.mean) / self.deviation)]
        for stage in self.stages:
            maps.append(stage(maps[-1]))
        levels: list[Tensor] = []
        for features, lateral, merge in reversed(list(zip(maps[1:], self.lateral, self.merge, strict=True))):
            own = lateral(features)
            levels.insert(0, merge(own + functional.interpolate(levels[0], scale_factor=2.0) if levels else own))
        return levels, functional.pixel_shuffle(self.lettering(levels[0]).float(), 2)

    def predict(self, pictures: Tensor) -> tuple[Proposals, Tensor]:
        levels, lettering = self._maps(pictures)
        return self.head(levels), lettering

    def forward(self, pictures: Tensor) -> tuple[Tensor, Tensor]:
        """What `likely_boxes` reads, and the map of lettering."""
        levels, lettering = self._maps(pictures)
        return self.head.rows(levels), lettering


def _standardised(crops: Tensor) -> Tensor:
    pixels = crops.permute(0, 3, 1, 2).float()
    pixels = pixels - pixels.mean((2, 3), keepdim=True)
    return pixels * torch.rsqrt((pixels * pixels).mean((1, 2, 3), keepdim=True) + 36)


class EmbedderNetwork(nn.Module):
    """Maps crops to unit vectors that are close for the same logo, and judges whether a crop is a whole logo."""

    def __init__(self, pretrained: bool = False) -> None:
        super().__init__()
        self.backbone = timm_model("resnet18.tv_in1k", pretrained, features_only=True, out_indices=(4,))
        channels = self.backbone.feature_info.channels()[0]
        places = (embedder.WIDTH // 32) * (embedder.HEIGHT // 32)
        # The map is flattened, not pooled: where a stroke lies tells one logo from another.
        self.head = nn.Sequential(nn.Flatten(), nn.Linear(channels * places, embedder.DIMENSIONS + 1))
        self.centre = nn.BatchNorm1d(embedder.DIMENSIONS)

    def forward(self, crops: Tensor) -> tuple[Tensor, Tensor]:
        """(count, height, width, 3) bytes to embeddings (count, dimensions) and wholeness logits (count,)."""
        output = self.head(self.backbone(_standardised(crops))[0]).float()
        return nn.functional.normalize(self.centre(output[:, 1:])), output[:, 0]


class ScoutNetwork(nn.Module):
    """Gives what the embedder would, roughly, from a crop of half the size."""

    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            _conv(3, 32, 4, 2),
            _conv(32, 64, 3, 2),
            _Residual(_conv(64, 64)),
            _conv(64, 128, 3, 2),
            _Residual(_conv(128, 128)),
            _Residual(_conv(128, 128)),
            _conv(128, 256, 3, 2),
            nn.Conv2d(256, 768, (scout.HEIGHT // 16, scout.WIDTH // 16)),
            nn.ReLU(inplace=True),
            nn.Flatten(),
            nn.Linear(768, embedder.DIMENSIONS + 1),
        )

    def forward(self, crops: Tensor) -> tuple[Tensor, Tensor]:
        output = self.layers(_standardised(crops)).float()
        return functional.normalize(output[:, 1:]), output[:, 0]


class ReaderNetwork(nn.Module):
    """Convolutions alone, so it reads a strip of any length and knows no language."""

    def __init__(self) -> None:
        super().__init__()
        self.letters = nn.Sequential(
            _conv(3, 32, 4, 2),
            _conv(32, 64, 3, 2),
            _Residual(_conv(64, 64)),
            _conv(64, 128, 3, (2, 1)),
            _Residual(_conv(128, 128)),
            _conv(128, 256, (4, 1), padding=0),
        )
        self.context = nn.Sequential(*(_Residual(_conv(256, 256, (1, 3), padding=(0, 1))) for _ in range(3)))
        self.classify = nn.Conv2d(256, CLASSES, 1)

    def forward(self, strips: Tensor) -> Tensor:
        """(count, 32, width, 3) bytes to log-probabilities (count, width / 4, classes)."""
        features = self.context(self.letters(strips.permute(0, 3, 1, 2).float() / 64 - 2))
        return self.classify(features)[:, :, 0].transpose(1, 2).float().log_softmax(2)
