"""Where an input's pictures lie in the results folder.

Each is `KIND/KEY.suffix` or lies under `KIND/KEY/`, with the key made from the input's source. That is how they follow
a file that is renamed, and go with one that is deleted.
"""

from logoscope.media.drawing import safe_name

HITS, ANNOTATED, THUMBNAILS = PICTURE_FOLDERS = ("hits", "annotated", "thumbnails")


def hit_name(source: str) -> str:
    return f"{HITS}/{safe_name(source)}.jpg"


def annotated_name(source: str) -> str:
    return f"{ANNOTATED}/{safe_name(source)}.mp4"


def thumbnails_name(source: str) -> str:
    """A folder."""
    return f"{THUMBNAILS}/{safe_name(source)}"


def key_of(name: str) -> str | None:
    """None for a file that is no picture of an input."""
    kind, _, rest = name.partition("/")
    if kind not in PICTURE_FOLDERS:
        return None
    return rest.partition("/")[0] if "/" in rest else rest.rpartition(".")[0]


def with_key(name: str, key: str) -> str:
    kind, _, rest = name.partition("/")
    return f"{kind}/{key}{rest.removeprefix(key_of(name) or '')}"
