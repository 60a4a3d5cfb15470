"""Reading a style from a picture: which of our fonts and traits come nearest, and what its edges are like."""

from functools import cache

import numpy as np

from logoscope.core.arrays import Floats, Pixels
from logoscope.generator.card import NAMED
from logoscope.generator.logos import Logo
from logoscope.generator.named.card import EYE, Muse
from logoscope.generator.named.faces import FACES
from logoscope.generator.named.fields import ink_cells
from logoscope.generator.named.traits import LOWEST, Traits
from logoscope.media.crops import resize
from logoscope.runtime.session import SHIPPED, Session

_THUMBNAIL = 16, 8
_FACES_KEPT = 5


def eye_inputs(mask: Pixels, aspect: float) -> tuple[Floats, Floats]:
    """Tightly cropped ink as cells from −1 to 1, and its overall shape."""
    shape = np.append(resize(mask, *_THUMBNAIL) / 255, np.log(aspect))
    return (ink_cells(mask, aspect)[None, None] / 127.5 - 1).astype(np.float32), shape[None].astype(np.float32)


@cache
def _eye() -> Session:
    return Session(SHIPPED / NAMED / EYE)


def muse_of(logo: Logo) -> Muse:
    odds, traits, texture = (row[0].astype(float) for row in _eye().run(*eye_inputs(logo.mask, logo.look.aspect)))
    return Muse(
        look=logo.look,
        faces={FACES[at]: max(round(odds[at], 3), 0.001) for at in np.argsort(-odds)[:_FACES_KEPT]},
        traits=Traits(*traits.clip(LOWEST, 1).round(2).tolist()),
        texture=tuple(texture.clip(-3, 3).round(2).tolist()),
    )
