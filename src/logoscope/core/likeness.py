"""What marks can be ranked by."""

from enum import StrEnum

DEFAULT_TOP = 50
NO_LEGAL_OPINION = (
    "This is no legal opinion. It compares pictures and spellings in this register alone, and knows nothing of goods,"
    " territories or rights."
)


class Measure(StrEnum):
    LIKENESS = "likeness"  # the other three together
    WHOLE = "whole"
    SYMBOL = "symbol"
    NAME = "name"
