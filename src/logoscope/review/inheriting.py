"""Giving a new results folder the decisions that were made in others."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from logoscope.review.decision import Decision, DecisionsFile
from logoscope.search.folder import DECISIONS


class Earlier(NamedTuple):
    folder: Path
    is_wanted: Callable[[Decision], bool]
    name_now: Callable[[str], str | None]  # None for a brand that is no longer looked for


def _renamed(decision: Decision, name_now: Callable[[str], str | None]) -> Decision | None:
    if (brand := name_now(decision.brand)) is None:
        return None
    found = replace(decision.found, brand=name_now(decision.found.brand) or brand)
    return replace(decision, brand=brand, found=found)


def inherit_decisions(folder: Path, earlier: Earlier) -> None:
    """Copies the wanted decisions, but for those on a file that `folder` already has a review of."""
    path = folder / DECISIONS
    own = DecisionsFile.load(path) if path.exists() else DecisionsFile()
    taken = {one.content for one in own.decisions + own.withdrawn}
    theirs = DecisionsFile.load(earlier.folder / DECISIONS)
    decisions, withdrawn = (
        [one for one in group if one.content not in taken and earlier.is_wanted(one)]
        for group in (theirs.decisions, theirs.withdrawn)
    )
    if decisions or withdrawn:
        own.decisions += filter(None, (_renamed(one, earlier.name_now) for one in decisions))
        own.withdrawn += withdrawn
        own.save(path)
