"""What a folder lacks that release 0.2.0 wrote, or that was copied without its hidden files."""

import json
from collections.abc import Iterable, Mapping
from contextlib import suppress

from logoscope.core.errors import UnreadableFileError
from logoscope.core.files import write_text
from logoscope.core.json_text import parse_json
from logoscope.core.written import looks_like_search_picture
from logoscope.media.drawing import safe_name
from logoscope.search.folder import DECISIONS, DETECTIONS, MANIFEST, TABLE, Run
from logoscope.search.folder.identity import Searched
from logoscope.search.folder.pictures import PICTURE_FOLDERS, key_of
from logoscope.search.folder.store import Store

_UNKNOWN = "unknown"  # in place of the digest of content that has gone


def list_written(store: Store, run: Run, sources: Iterable[str]) -> None:
    """Lists the files of `run`: its pictures are named for its sources, and a killed run's also for `sources`."""
    keys = set() if run.manifest.finished else set(map(safe_name, sources))
    with suppress(UnreadableFileError):
        keys.update(safe_name(line.record["source"]) for line in run.lines())
    names = (name for folder in PICTURE_FOLDERS for name in store.names(folder))
    pictures = [name for name in names if key_of(name) in keys and looks_like_search_picture(name)]
    store.written.record([MANIFEST, DETECTIONS, TABLE, *pictures])


def _unpinned(run: Run) -> tuple[dict, list[dict]]:
    """The decisions' file, and those in it that name only a source. A damaged file is for the review to report."""
    with suppress(FileNotFoundError, ValueError, KeyError, TypeError, AttributeError):
        stored = parse_json((run.folder / DECISIONS).read_bytes())
        return stored, [one for one in stored["decisions"] if not one.get("sha256") and isinstance(one["source"], str)]
    return {}, []


def has_unpinned_decisions(run: Run) -> bool:
    return bool(_unpinned(run)[1])


def pin_decisions(run: Run, kept: Mapping[Searched, Searched], lost: Iterable[Searched]) -> None:
    """Ties decisions to the content that they were made on, before their source can come to stand for another."""
    if not has_unpinned_decisions(run):
        return
    digests: dict[str, str | None] = {one.source: one.sha256 or _UNKNOWN for one in lost}
    digests |= {old.source: new.sha256 for old, new in kept.items()}
    with run.decisions_lock():
        stored, unpinned = _unpinned(run)
        for decision in unpinned:
            decision["sha256"] = digests.get(decision["source"], _UNKNOWN)
        write_text(run.folder / DECISIONS, json.dumps(stored) + "\n")
