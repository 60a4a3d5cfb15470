"""What the user makes of a discovery's groups. The discovery's own files never change."""

import threading
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from pydantic import Field

from logoscope.core.brands import known_spelling
from logoscope.core.detections import Detection, Result
from logoscope.core.stored import VersionedFile
from logoscope.index.discover.groups import GROUPS, GroupsFile
from logoscope.media.artwork import read_artwork
from logoscope.recognition.gallery import Gallery, Reference
from logoscope.web.errors import ConflictError, NotFoundError
from logoscope.web.jobs import RUN

_EDITS = "group-edits.json"
_MOST_REFERENCES = 10
_changing = threading.Lock()


class GroupEdits(VersionedFile):
    """Groups are known by their place in `groups.json`. Those of one name are merged."""

    names: dict[int, str] = Field(default_factory=dict)
    dismissed: set[int] = Field(default_factory=set)
    enrolled: dict[int, str] = Field(default_factory=dict)  # as this brand


class Groups:
    """Of the discovery in a job's folder."""

    def __init__(self, folder: Path) -> None:
        found, self._run = GroupsFile.load(folder / RUN / GROUPS), folder / RUN
        self.found, self.notes = found.groups, found.notes
        self.edits = GroupEdits.load(folder / _EDITS) if (folder / _EDITS).exists() else GroupEdits()

    def name_of(self, number: int) -> str:
        return self.edits.names.get(number, self.found[number].name)

    def merged(self) -> dict[str, list[int]]:
        numbers = defaultdict(list)
        for number in range(len(self.found)):
            numbers[self.name_of(number)].append(number)
        return numbers

    def merged_with(self, number: int) -> list[int]:
        if number >= len(self.found):
            raise NotFoundError("the discovery has no such group")
        return self.merged()[self.name_of(number)]

    def rename(self, number: int, name: str) -> None:
        """Taking another group's name merges the two."""
        own, names = self.merged_with(number), self.merged()
        name = known_spelling(name, names.keys() - {self.name_of(number)})
        self.edits.names |= dict.fromkeys(own, name)
        self.edits.dismissed -= {*own, *names.get(name, ())}

    def dismiss(self, number: int, dismissed: bool) -> None:
        own = set(self.merged_with(number))
        self.edits.dismissed = self.edits.dismissed | own if dismissed else self.edits.dismissed - own

    def reset(self, number: int) -> None:
        """Parts what was merged, and gives each part its first name."""
        self.dismiss(number, False)
        for one in self.merged_with(number):
            self.edits.names.pop(one, None)

    def crop(self, number: int, place: int) -> Path:
        if number >= len(self.found) or place >= len(self.found[number].crops):
            raise NotFoundError("the discovery has no such crop")
        return self._run / self.found[number].crops[place].file

    def crops(self, numbers: list[int]) -> list[tuple[int, int]]:
        """Of merged groups, each one's best first."""
        every = ((place, number) for number in numbers for place in range(len(self.found[number].crops)))
        return [(number, place) for place, number in sorted(every)[:_MOST_REFERENCES]]

    def enrol(self, number: int, brands: tuple[str, ...]) -> Gallery:
        """The group as a gallery, to be added to one that has these brands."""
        own, name = self.merged_with(number), self.name_of(number)
        if not (crops := self.crops(own)):
            raise ConflictError("the group has no crop to enrol")
        is_numbered = number not in self.edits.names and name.startswith(f"{self.found[number].kind}-")
        if is_numbered and name in brands and self.edits.enrolled.get(number) != name:  # from another discovery
            self.rename(number, name := f"{name}-{self._run.parent.name}")
        self.edits.enrolled |= dict.fromkeys(own, name)
        return Gallery().extended(Reference(name, read_artwork(self.crop(*crop))) for crop in crops)

    def applied(self, results: Iterator[Result]) -> Iterator[Result]:
        """With the groups' names as they are now, and without those that are dismissed."""
        names = {one.name: self.name_of(at) for at, one in enumerate(self.found) if at not in self.edits.dismissed}

        def renamed(hits: tuple[Detection, ...]) -> tuple[Detection, ...]:
            return tuple(replace(hit, brand=names[hit.brand]) for hit in hits if hit.brand in names)

        return (replace(one, detections=renamed(one.detections), candidates=renamed(one.candidates)) for one in results)


@contextmanager
def changing(folder: Path) -> Iterator[Groups]:
    with _changing:
        yield (groups := Groups(folder))
        groups.edits.save(folder / _EDITS)
