import pytest
from hypothesis import given
from hypothesis import strategies as st

from logoscope.core.errors import LogoscopeError
from logoscope.exposure.amounts import parse_amount

READ = {
    "99,50": 99.5,
    "1.234,50": 1234.5,
    " 1\u202f234,5 ": 1234.5,
    "12 000": 12_000,
    "1’234.50": 1234.5,
    "1.234.567": 1_234_567,
    "12,34,567": 1_234_567,
    "0,125": 0.125,
    "1234.567": 1234.567,
    "1e3": 1000,
    "\uff11\uff12": 12,
}


@pytest.mark.parametrize("typed", READ)
def test_an_amount_is_read_as_it_was_meant(typed):
    assert parse_amount(typed) == READ[typed]


@given(st.integers(0, 10**12), st.sampled_from([",.", ".,", " ,", " .", "'."]))
def test_cents_are_read_in_any_convention(cents, marks):
    assert parse_amount(f"{cents / 100:,.2f}".translate(str.maketrans(",.", marks))) == cents / 100


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("1,234", "write 1234 or 1.2340"),
        ("12.000", "write 12000 or 12$"),
        *((typed, "can't be negative") for typed in ("-5", "−1,234", -5)),
        *((typed, "must be a number") for typed in ("", "nan", float("nan"), "1e999", "1,2,3", "1.234.5", "€5", "12k")),
    ],
)
def test_what_is_unclear_is_refused(typed, message):
    with pytest.raises(LogoscopeError, match=message):
        parse_amount(typed)


def test_a_count_has_no_decimals():
    assert parse_amount("250,000", whole=True) == parse_amount("250.000", whole=True) == 250_000
    with pytest.raises(LogoscopeError, match="whole number"):
        parse_amount("2,5", whole=True)
