"""Files behind fsspec URLs. fsspec is imported when one is first used."""

import hashlib
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

from logoscope.core.errors import LogoscopeError, UnreadableFileError

Location: TypeAlias = str | PathLike[str]  # a path, or a URL as a string

TRANSFERS = 16  # requests that are under way at a time

_SCHEME = re.compile(r"([a-z][a-z0-9+.-]+::)*([a-z][a-z0-9+.-]+)://", re.IGNORECASE)
# `user:password@`, where the password may hold `/` and `@`; but not `host:8000/photo@2x.jpg`.
_PASSWORD = re.compile(r"(?<=://)[^/:\[]*:(?!\d+/)[^@]*@([^/@]*@)*")
_TOKEN = re.compile(r"(?<=://)[^/?]*@")
_VERSION_KEYS = ("ETag", "etag", "mtime", "last_modified", "Last-Modified", "modify", "created")


def is_url(location: object) -> bool:
    return isinstance(location, str) and _SCHEME.match(location) is not None


def _stamp(details: Mapping[str, Any]) -> str:
    version = next((details[key] for key in _VERSION_KEYS if details.get(key)), "")
    return f"{details.get('size')}-{version}".replace('"', "")


@dataclass(frozen=True, slots=True, repr=False)
class Url:
    """It prints without credentials. A request that fails raises `UnreadableFileError`."""

    _text: str

    @property
    def _is_web(self) -> bool:
        return self._text.lower().startswith(("http://", "https://"))

    def __repr__(self) -> str:
        """A web address's query may be a signature or may name the file, so a digest stands in for it."""
        text = _PASSWORD.sub("", self._text) if "@" in self._text else self._text
        if not self._is_web:
            return text
        address, _, query = _TOKEN.sub("", text).partition("?")
        return f"{address}?{hashlib.sha256(query.encode()).hexdigest()[:12]}" if query else address

    def __truediv__(self, name: str) -> "Url":
        return Url(f"{self._text.removesuffix('/')}/{name}")

    @property
    def name(self) -> str:
        text = str(self).partition("?")[0] if self._is_web else str(self)
        return text.rstrip("/").rpartition("/")[2]

    @contextmanager
    def _opened(self) -> Iterator[tuple[Any, str]]:
        """The file system, and the path in it."""
        import fsspec

        if re.search(r"::[\w+.-]+://", self._text):
            raise LogoscopeError("chained URLs, with `::`, are not supported")
        scheme = self._text.partition("://")[0]
        try:
            fsspec.get_filesystem_class(scheme)
        except (ImportError, ValueError) as error:
            remedy = "this needs the 's3' extra: pip install '.[s3]'" if scheme in ("s3", "s3a") else error
            raise LogoscopeError(f"{scheme}:// can't be opened: {remedy}") from None
        try:
            yield fsspec.url_to_fs(self._text)
        except FileNotFoundError:
            raise MissingError(self, "the file does not exist") from None
        except Exception as error:  # Each backend has its own types, and their messages may quote the URL.
            detail = f": {error}" if str(self) == self._text else ""
            raise UnreadableFileError(self, f"the request failed ({type(error).__name__}{detail})") from None

    def files(self) -> dict[str, str]:
        """The files under a folder by their paths in it, or a file itself under "", or nothing.

        Each has a stamp that changes when the file does.
        """
        try:
            with self._opened() as (system, path):
                system.invalidate_cache()
                details = system.info(path)
                if details["type"] != "directory":
                    return {"": _stamp(details)}
                found = system.find(path, detail=True)
                system.invalidate_cache()
        except MissingError:
            return {}
        start = len(path.strip("/"))
        return {
            name.lstrip("/")[start:].lstrip("/"): _stamp(details)
            for name, details in found.items()
            if details["type"] == "file" and not name.endswith("/")  # Consoles mark folders with empty objects.
        }

    def read(self, count: int | None = None) -> bytes:
        """The content, or its first `count` bytes."""
        with self._opened() as (system, path):
            return system.cat_file(path, end=count)

    def write(self, content: bytes) -> None:
        with self._opened() as (system, path):
            _make_folder(system, path)
            system.pipe_file(path, content)

    def download(self, target: Path) -> None:
        target.parent.mkdir(parents=True, exist_ok=True)
        with self._opened() as (system, path):
            system.get_file(path, str(target))

    def upload(self, source: Path) -> None:
        with self._opened() as (system, path):
            _make_folder(system, path)
            system.put_file(str(source), path)

    def remove(self) -> None:
        """One file. fsspec's `rm` would take `*` and `[` in a name for a pattern."""
        with self._opened() as (system, path):
            system.rm_file(path)


class MissingError(UnreadableFileError):
    """There is nothing at a URL."""


def _make_folder(system: Any, path: str) -> None:
    """Object stores, which are those with asynchronous backends, have no folders, and would create a bucket."""
    if not system.async_impl:
        system.makedirs(path.rpartition("/")[0], exist_ok=True)


def located(location: Location) -> Path | Url:
    return Url(str(location)) if is_url(location) else Path(location)


def output_folder(location: Location) -> Path | Url:
    """A `file://` URL is a local folder, which can be appended to and locked."""
    return Path(str(location).removeprefix("file://")) if str(location).startswith("file://") else located(location)
