import pytest
import torch
from torch import nn
from torch.nn import functional

from logoscope.core.errors import LogoscopeError
from logoscope.generator.augment import augment
from logoscope.generator.config import PRESETS, STYLE_VARIANTS, customised
from logoscope.generator.lite import _Stem
from logoscope.generator.networks import make_discriminator, make_generator
from logoscope.generator.style import StyleLoss, style_distance
from logoscope.training.detector.weights import TrainedDetector


def millions(network):
    return sum(parameter.numel() for parameter in network.parameters()) / 1e6


def test_the_paper_preset_has_the_shapes_and_sizes_of_the_papers_table():
    with torch.device("meta"):
        config = PRESETS["paper"].network
        generator, discriminator = make_generator(config), make_discriminator(config)
        shapes = []
        for layer in [*generator.modules(), *discriminator.modules()]:
            if isinstance(layer, nn.Conv2d | nn.ConvTranspose2d):
                layer.register_forward_hook(lambda _, __, output: shapes.append(tuple(output.shape[1:3])))
        (logits,) = discriminator([generator(torch.zeros(2, 500), torch.ones(2))], torch.ones(2))
    assert shapes[:6] == [(1024, 8), (512, 18), (256, 36), (128, 72), (64, 142), (3, 282)]
    assert shapes[6:] == [(64, 141), (128, 71), (256, 36), (512, 18), (1024, 9)]
    assert logits.shape == (2, 1)
    assert (millions(generator), millions(discriminator)) == pytest.approx((43.83, 6.35), abs=0.02)


def test_a_size_that_the_layers_cannot_reach_is_refused():
    with pytest.raises(LogoscopeError, match="122 or 282"):
        customised(PRESETS["dcgan"], size=128)


def test_the_fast_stem_equals_resnets():
    conv, pictures = nn.Conv2d(1, 5, 7, 2, 3), torch.randn(2, 1, 16, 32)
    torch.testing.assert_close(_Stem(conv)(pictures), conv(pictures))


def test_full_truncation_gives_stylegan2s_one_mean_picture():
    generator = make_generator(customised(PRESETS["stylegan2"], size=32).network).eval()
    latents = torch.randn(2, generator.latent_size)
    torch.testing.assert_close(*generator(latents, torch.ones(2), 0.0))
    assert not torch.allclose(*generator(latents, torch.ones(2)))


def test_augmentation_passes_gradients_and_never_mirrors():
    torch.manual_seed(0)
    ramps = torch.linspace(-1, 1, 40).expand(64, 1, 16, 40).clone().requires_grad_()
    changed = augment(ramps, 1)
    assert (changed[..., :20].mean((1, 2, 3)) < changed[..., 20:].mean((1, 2, 3))).all()
    assert not torch.allclose(changed, ramps)
    assert torch.autograd.grad(changed.sum(), ramps)[0].flatten(1).any(1).all()


def test_the_style_distance_follows_the_papers_equations():
    real, fakes = torch.ones(1, 3, 2, 2), torch.stack([torch.zeros(3, 2, 2), torch.ones(3, 2, 2)])
    assert style_distance(real, fakes) == pytest.approx((9 * 4**2 / (2 * 2 * 2) ** 2 + 0) / 2)
    features = torch.randn(1, 3, 4, 4)
    assert style_distance(features, features.flip(3)) == pytest.approx(0, abs=1e-9)  # Style has no position.


def test_each_variant_adds_its_loss_and_teaches_only_the_pictures(detector_file):
    torch.manual_seed(0)
    detector = TrainedDetector.load(detector_file).network
    real, fake = functional.interpolate(torch.rand(4, 3, 8, 8) * 2 - 1, 58).chunk(2)
    fake.requires_grad_()
    boxes = torch.tensor([[8.0, 16, 50, 40]] * 2)
    losses = {name: StyleLoss(detector, config).train()(real, fake, boxes) for name, config in STYLE_VARIANTS.items()}
    extras = {name: sorted(set(own) - {"style"}) for name, own in losses.items() if len(own) > 1}
    assert extras == {"detection": ["detection"], "backbone": ["backbone"], "full": ["backbone", "detection"]}
    assert losses["enlarged"]["style"] != losses["style"]["style"]
    assert all(torch.autograd.grad(loss, fake, retain_graph=True)[0].any() for loss in losses["full"].values())
    assert not detector.training
    assert not any(parameter.requires_grad for parameter in detector.parameters())
    assert StyleLoss(detector, STYLE_VARIANTS["style"])(real, real, boxes)["style"] < losses["style"]["style"] / 10
