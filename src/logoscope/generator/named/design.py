"""From a muse and a latent to a font and traits."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from logoscope.core.arrays import Floats
from logoscope.generator.named.card import NOISE_MAPS, Muse
from logoscope.generator.named.faces import FACES, FAINT, PLAIN, STRONG, letters_of, stem_width
from logoscope.generator.named.ornaments import Ornament
from logoscope.generator.named.traits import COUNT, LOWEST, SWITCHES, THORNS, Dice, Traits
from logoscope.generator.named.trims import Trim

DEFAULT_WILDNESS = 0.5

_TILE = NOISE_MAPS, 32, 64  # The network's noise repeats after so many values.
_LATENT_SIZE = Dice.SIZE + int(np.prod(_TILE))
_NO_THORNS, _THORNY = 0.045, 0.135  # what the eye sees in plain type, and in a typical thorny logo
_ADORNED, _TRIMMED = 0.6, 0.35  # the shares of thorny designs
_STOUT = 0.165  # Thinner stems get lost in an outline or a bevel.
_UNSURE = 0.15  # The eye sees this much of a trait that is not there.
_SPREAD, _ENVELOPE = slice(0, 2), slice(3, 8)
_BOLD = [Traits._fields.index(name) for name in ("fangs", "wings", "thicket")]
# How far each trait strays from the muse's: always, and besides that in a thorny style.
_STRAY = np.array(Traits(width=0.35, spacing=0.15))
_FLOURISH = np.array(Traits(0, 0, 0.3, 0.7, 0.9, 0.6, 0.9, 0.2, 0.9, 0.6, 0.6, 0.6, 0.5))


def thorniness(muses: Sequence[Muse]) -> float:
    """0 for plain type, and about 1 for thorny logos."""
    return (float(np.mean([muse.traits[THORNS] for muse in muses])) - _NO_THORNS) / (_THORNY - _NO_THORNS)


class Design(NamedTuple):
    muse: Muse
    face: str
    flourish: float  # how freely it adds to its muse, from 0
    latent: Floats
    motif: Dice  # for its ornament, which a variation keeps as it keeps the font

    @classmethod
    def draw(cls, muse: Muse, genre: float, letters: set[str], rng: np.random.Generator) -> "Design":
        """`genre` is the thorniness of the whole style. Only a font that has all the `letters` is chosen."""
        flourish = float(np.clip(0.3 * thorniness([muse]) * np.clip(2 * genre, 0, 1) + 0.85 * genre, 0, 1.2))
        # The eye takes a logo that it can't place for a sans-serif, which is the wrong guess in a thorny style.
        odds = np.array([muse.faces.get(face, 0) * 0.02 ** (flourish * (face in PLAIN)) for face in FACES])
        odds *= [0.1 ** (flourish * (face in FAINT)) for face in FACES]
        odds += [1e-6 + 0.035 * flourish * STRONG.get(face, 0) for face in FACES]
        ranked = np.argsort(rng.exponential(size=len(FACES)) / odds)
        face = next(FACES[at] for at in ranked if letters <= letters_of(FACES[at]))
        return cls(muse, face, flourish, rng.standard_normal(_LATENT_SIZE), Dice(rng.standard_normal(Dice.SIZE)))

    @property
    def dice(self) -> Dice:
        return Dice(self.latent)

    def traits(self, wildness: float, symmetry: bool | None = None) -> Traits:
        chance, own = self.dice("traits", COUNT), np.array(self.muse.traits)
        added = np.where(LOWEST < 0, chance**3, (chance + 0.3).clip(0) / 1.3) * _FLOURISH * self.flourish
        values = own * (np.abs(own) > _UNSURE) + chance * _STRAY + added
        # Thorny lettering is tight, and has one bold feature at least.
        values[_SPREAD] -= 0.6 * self.flourish * values[_SPREAD].clip(0)
        values[_BOLD[values[_BOLD].argmax()]] += max(0.75 * self.flourish - values[_BOLD].max(), 0)
        values[THORNS] *= min(3 * self.flourish, 1) * min(2 * wildness, 1)
        values[THORNS] += max(2 * wildness - 1, 0) * (0.5 * values[THORNS] + 0.55 * self.flourish)
        values[_ENVELOPE] *= (0.3 + 1.4 * wildness) * min(0.3 + 2 * self.flourish, 1)
        odds = np.where(own > _UNSURE, own, 0)
        odds[Traits._fields.index("mirrored")] += 0.3 * self.flourish
        odds[Traits._fields.index("capitals")] += 0.25 * self.flourish
        values[SWITCHES] = ((chance + 1) / 2 < odds)[SWITCHES]
        traits = Traits(*values.clip(LOWEST, 1).tolist())
        if symmetry is not None:
            traits = traits._replace(mirrored=float(symmetry))
        if wildness < 0.2 or stem_width(self.face) < _STOUT:
            traits = traits._replace(outlined=0, bevelled=0)
        return traits._replace(slant=0) if symmetry else traits

    def ornament(self, wanted: bool | None = None) -> Ornament | None:
        """By default, the thornier designs have one more often."""
        if wanted is None:
            wanted = (self.motif.one("adorned") + 1) / 2 < _ADORNED * min(self.flourish, 1)
        return Ornament.draw(self.motif) if wanted else None

    def trim(self, ornament: bool | None = None) -> Trim | None:
        """How it uses a second colour. One that is to have no ornament has none."""
        if ornament is False or (self.motif.one("trimmed") + 1) / 2 >= _TRIMMED * min(self.flourish, 1):
            return None
        return Trim.ORNAMENT if self.ornament(ornament) else (Trim.RIM, Trim.SHADOW)[self.motif.index("trim", 2)]

    def wear(self, wildness: float) -> float:
        """The share of the network's changes to make. Clean type shows every ripple, so it gets few unless wild."""
        return wildness * min(0.25 + 1.5 * self.flourish + 0.75 * max(2 * wildness - 1, 0), 1)

    def noise(self, rows: int, columns: int) -> Floats:
        """For a field of so many cells."""
        tile = self.latent[Dice.SIZE :].reshape(_TILE).astype(np.float32)
        return tile[:, np.arange(rows // 2)[:, None] % _TILE[1], np.arange(columns // 2) % _TILE[2]]
