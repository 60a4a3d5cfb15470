"""An index as a register: each of its photos is a mark.

An index holds no verifier's vectors, so the first comparison studies the originals, and keeps their traits beside it.
"""

import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import partial
from pathlib import PurePosixPath

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load, save

from logoscope.core.arrays import Pixels
from logoscope.core.brands import normal_name
from logoscope.core.errors import LogoscopeError
from logoscope.core.json_text import parse_json
from logoscope.index.similar.names import Name, names_of
from logoscope.index.similar.register import Marks, Progress, Registered, studied
from logoscope.index.similar.traits import Traits, unseen_traits
from logoscope.index.store import Index, given_inputs
from logoscope.media.artwork import read_artwork
from logoscope.recognition.describe import Description
from logoscope.recognition.enrolment import Inscription
from logoscope.recognition.networks import Networks

KEPT = ".similar.safetensors"
FORMAT_VERSION = 1  # Raise it with any change to traits. A file of another version, or other weights, is made anew.
_SKETCHED = 4  # regions of a mark whose original has gone


def _brand(source: str, roots: set[PurePosixPath]) -> str:
    """As in a folder of logos: the sub-folder's name, or else the file's stem."""
    path = PurePosixPath(source.encode(errors="replace").decode())
    folders = (folder for folder in path.parents[:-1] if folder.parent in roots)
    return normal_name(next((folder.name for folder in folders), path.stem)) or path.name


def _read_kept(index: Index, stamp: str) -> dict[str, Traits]:
    """By the SHA-256 of each file. Their names are those that were read in them."""
    with suppress(SafetensorError, KeyError, TypeError, ValueError):
        arrays = load(index.shelf.read(KEPT) or b"")
        listed = parse_json(arrays["listed"].tobytes())
        if listed["stamp"] == stamp:
            ends = np.cumsum([count for _, count, _ in listed["marks"]])[:-1]
            rows = zip(listed["marks"], np.split(arrays["vectors"], ends), np.split(arrays["parts"], ends), strict=True)
            return {key: Traits(own, parts, list(map(Name._make, names))) for (key, _, names), own, parts in rows}
    return {}


def _keep(index: Index, stamp: str, kept: Mapping[str, Traits]) -> None:
    """An index that can't be written is still a register."""
    listed = {"stamp": stamp, "marks": [(key, len(one.parts), one.names) for key, one in kept.items()]}
    arrays = {name: np.concatenate([getattr(one, name) for one in kept.values()]) for name in ("vectors", "parts")}
    with suppress(LogoscopeError):
        index.shelf.write(KEPT, save(arrays | {"listed": np.frombuffer(json.dumps(listed).encode(), np.uint8)}))


def _artwork(index: Index, source: str, sha256: str) -> Pixels:
    with index.original(source, sha256) as path:
        return read_artwork(path)


def _sketched(description: Description) -> Traits:
    lines = [Inscription(reading.text, reading.clarity, 1, (0, 0, 1, 1)) for reading in description.readings]
    return unseen_traits(names_of((), lines))._replace(sketches=description.regions.embeddings[:_SKETCHED].astype("f2"))


def _stored(index: Index, wanted: set[str]) -> Iterator[tuple[str, Traits]]:
    for shard in index.shards() if wanted else ():
        for item, rows in shard.inputs():
            if rows and item.sha256 in wanted:
                yield item.sha256 or "", _sketched(shard.description(rows[0]))


def index_marks(index: Index, networks: Networks, progress: Progress | None = None) -> Marks:
    photos, faults = {}, []
    for shard in index.shards():
        for item, rows in shard.inputs():
            if item.error is not None:
                faults.append(f"{item.source}: {item.error}")
            elif rows and item.sha256 and shard.blank(item, rows[0]).time is None:
                photos[item.source] = item.sha256
    stamp = f"{FORMAT_VERSION}-{networks.digest}"
    earlier, sources = _read_kept(index, stamp), {key: source for source, key in photos.items()}
    kept = {key: earlier[key] for key in sources if key in earlier}
    new = [key for key in sources if key not in kept]
    try:
        pictures = [partial(_artwork, index, sources[key], key) for key in new]
        for key, traits in zip(new, studied(pictures, networks, progress), strict=True):
            if isinstance(traits, Traits):
                kept[key] = traits
    finally:
        if kept and kept.keys() != earlier.keys():
            _keep(index, stamp, kept)
    gone = dict(_stored(index, sources.keys() - kept.keys()))
    roots = set(map(PurePosixPath, given_inputs(index.shelf)))
    marks = [
        Registered.of(_brand(source, roots), source, partial(_artwork, index, source, key), kept.get(key) or gone[key])
        for source, key in photos.items()
    ]
    note = f"Marks whose originals have gone or changed, and are compared only roughly: {len(gone):,}."
    return Marks(marks, networks, faults, [note] * bool(gone))
