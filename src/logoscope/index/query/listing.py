"""An index in place of a search's listing of its inputs."""

from collections import Counter
from functools import cached_property

from logoscope.core.detections import Result
from logoscope.index.store import Index, given_inputs
from logoscope.index.store.shard import Item
from logoscope.media.photos import Photo


class IndexListing:
    """The files as they were when they were described."""

    def __init__(self, index: Index, sources: list[str]) -> None:
        self._index, self.sources = index, sources
        self.given, self.base = given_inputs(index.shelf), index.catalogue.base
        self.passed_over: Counter[str] = Counter()

    @cached_property
    def _items(self) -> dict[str, Item]:
        return {item.source: item for shard in self._index.shards() for item in shard.items}

    def stamp(self, source: str) -> str | None:
        return self._items[source].stamp

    def digest(self, source: str) -> str | None:
        return self._items[source].sha256

    def picture(self, result: Result) -> Photo:
        return self._index.picture(result)
