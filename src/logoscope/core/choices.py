"""Choices that Python callers may give by name."""

from enum import StrEnum
from typing import TypeVar

from logoscope.core.errors import LogoscopeError

Choice = TypeVar("Choice", bound=StrEnum)


def choose(kind: type[Choice], name: str) -> Choice:
    try:
        return kind(name)
    except ValueError:
        raise LogoscopeError(f"there is no {kind.__name__.lower()} {name!r}; choose from {', '.join(kind)}") from None
