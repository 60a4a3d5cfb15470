"""Logoscope: find, detect and generate logos.

import logoscope
for result in logoscope.find("acme.svg", "photos/"):
    print(result.source, result.detections)
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from logoscope.core.detections import Detection, Result
    from logoscope.core.errors import LogoscopeError
    from logoscope.index.build import build_index
    from logoscope.index.discover import discover
    from logoscope.index.job import Search, find
    from logoscope.index.similar import Register, similar
    from logoscope.index.store import Index
    from logoscope.recognition.gallery import Gallery, Reference
    from logoscope.search.enroll import enroll
    from logoscope.search.options import Options
    from logoscope.search.results import Results

    __version__: str

__all__ = [
    "Detection",
    "Gallery",
    "Index",
    "LogoscopeError",
    "Options",
    "Reference",
    "Register",
    "Result",
    "Results",
    "Search",
    "build_index",
    "discover",
    "enroll",
    "find",
    "similar",
]

# Imported on first use, so that the command line starts quickly.
_HOMES = {
    "core.detections": ("Detection", "Result"),
    "core.errors": ("LogoscopeError",),
    "index.build": ("build_index",),
    "index.discover": ("discover",),
    "index.job": ("Search", "find"),
    "index.similar": ("Register", "similar"),
    "index.store": ("Index",),
    "recognition.gallery": ("Gallery", "Reference"),
    "search.enroll": ("enroll",),
    "search.options": ("Options",),
    "search.results": ("Results",),
}


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version("logoscope")
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"logoscope.{module}"), name)
    raise AttributeError(f"module 'logoscope' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
