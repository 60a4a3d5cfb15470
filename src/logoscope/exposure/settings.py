"""What the analyst chooses for one report."""

import math
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from pathlib import Path

from logoscope.core.brands import normal_name
from logoscope.core.errors import LogoscopeError
from logoscope.exposure.amounts import parse_amount
from logoscope.exposure.weights import Weights

Amount = float | str | None


@dataclass(frozen=True)
class Price:
    """Of a 30-second advert, and the audience and cost per thousand if it was worked out from them."""

    per_30s: float
    audience: float | None = None
    cpm: float | None = None

    @classmethod
    def of(cls, price_30s: Amount, audience: Amount, cpm: Amount) -> "Price | None":
        """Blank text counts as not given."""
        price_30s, audience, cpm = (None if str(one).strip() == "" else one for one in (price_30s, audience, cpm))
        if audience is None and cpm is None:
            return None if price_30s is None else cls(parse_amount(price_30s))
        if price_30s is not None:
            raise LogoscopeError("give either a price, or an audience and a CPM, not both")
        if audience is None or cpm is None:
            raise LogoscopeError("an audience and a CPM give a price only together: give both")
        viewers, rate = parse_amount(audience, "the audience", whole=True), parse_amount(cpm, "the CPM")
        return cls(viewers / 1000 * rate, viewers, rate)


def value_of(seconds: float, price: Price | None) -> float | None:
    return None if price is None else seconds / 30 * price.per_30s


def _folded(brand: str) -> str:
    return normal_name(brand).casefold()


class Choice:
    """Brands as a user names them, in any case."""

    def __init__(self, names: str | Iterable[str]) -> None:
        self._names = {_folded(name): name for name in ([names] if isinstance(names, str) else names)}

    def __bool__(self) -> bool:
        return bool(self._names)

    def __contains__(self, brand: str) -> bool:
        return bool(self._names) and _folded(brand) in self._names

    def check(self, brands: Collection[str], among: str = "this search") -> None:
        if unknown := self._names.keys() - set(map(_folded, brands)):
            known = ", ".join(sorted(brands)[:20]) + ", …" * (len(brands) > 20)
            raise LogoscopeError(f"{among} has no brand '{self._names[min(unknown)]}'; it has {known or 'none'}")


@dataclass(frozen=True)
class Settings:
    min_score: float | None
    min_seconds: float
    price: Price | None
    currency: str
    weights: Weights
    period_seconds: float
    brands: Choice  # if empty, all
    reel: Choice
    title: str | None
    photos_in: Path | None
    caveats: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if self.min_score is not None and not 0 <= self.min_score <= 1:
            raise LogoscopeError(f"the minimum score lies between 0 and 1, not at {self.min_score}")
        if not 0 <= self.min_seconds < math.inf:
            raise LogoscopeError(f"the shortest appearance must be a number from 0 up, not {self.min_seconds}")
        if not 1 <= self.period_seconds < math.inf:
            raise LogoscopeError(f"a period lasts a second or more, not {self.period_seconds}")

    def shows(self, brand: str) -> bool:
        return not self.brands or brand in self.brands
