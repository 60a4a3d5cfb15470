"""The groups of a discovery, as `groups.json` holds them."""

from enum import StrEnum

from pydantic import BaseModel, Field

from logoscope.core.stored import VersionedFile

GROUPS = "groups.json"


class Kind(StrEnum):
    LOGO = "logo"
    KNOWN = "known"  # one of the logos that were given
    OVERLAY = "overlay"  # a scoreboard, a channel's mark or a watermark
    TEXT = "text"


class Crop(BaseModel):
    file: str  # in the results folder
    source: str
    time: float | None = None
    png: bytes = Field(b"", exclude=True, repr=False)  # while the discovery is in memory


class Group(BaseModel):
    """Sightings that look like one logo."""

    name: str  # a known brand, the word, or `logo-7`; no two groups share one
    kind: Kind
    word: str = ""  # what was read in it
    photos: int
    frames: int
    seconds: float
    hits: int
    pictures: list[int] = Field(repr=False)  # the lines of `detections.jsonl` that show it, from 0
    crops: list[Crop] = Field(repr=False)  # the best first

    @property
    def reach(self) -> int:
        return self.photos + self.frames


class GroupsFile(VersionedFile):
    groups: list[Group]  # by reach
    notes: list[str] = Field(default_factory=list)
