"""The frozen ImageNet features that the critic, the Gram loss and the eye share."""

from logoscope.generator.card import TRAINABLE
from logoscope.generator.lite import FrozenFeatures
from logoscope.runtime.session import SHIPPED
from logoscope.training.checkpoint import load_tensors, section


def shipped_features() -> FrozenFeatures:
    """The shipped `lite` discriminator holds them, so nothing is downloaded or stored twice."""
    features = FrozenFeatures(pretrained=False)
    features.load_state_dict(section(load_tensors(SHIPPED / TRAINABLE)[0], "discriminator.frozen."))
    return features.eval()
