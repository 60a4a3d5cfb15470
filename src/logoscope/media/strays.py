"""What operating systems, archivers and file servers leave in people's folders."""

_STRAYS = frozenset({"__macosx", "thumbs.db", "desktop.ini", "@eadir", "$recycle.bin", "system volume information"})


def is_stray(name: str) -> bool:
    """Whether a file or folder of this name is hidden, or none of the user's."""
    return name.startswith(".") or name.lower() in _STRAYS
