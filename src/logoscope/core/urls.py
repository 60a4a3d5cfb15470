"""Files behind fsspec URLs. fsspec is imported when one is first used."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from http import HTTPStatus
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias
from urllib.parse import quote

from logoscope.core.credentials import PASSWORD, WEB_SCHEMES, has_password, without_secrets
from logoscope.core.errors import LogoscopeError, UnreadableFileError

Location: TypeAlias = str | PathLike[str]  # a path, or a URL as a string

TRANSFERS = 16  # requests that are under way at a time
SILENCE_SECONDS = 120.0  # after which a web server is given up; a download that goes on may take any time

_SCHEME = re.compile(r"([a-z][a-z0-9+.-]+::)*([a-z][a-z0-9+.-]+)://", re.IGNORECASE)
_NEEDS_ESCAPING = re.compile(r"%(?![0-9a-fA-F]{2})|[^!-~]+|[\"<>]")
_VERSION_KEYS = ("ETag", "etag", "mtime", "last_modified", "Last-Modified", "modify", "created")


def is_url(location: object) -> bool:
    return isinstance(location, str) and _SCHEME.match(location) is not None


def _stamp(details: Mapping[str, Any]) -> str:
    version = next((details[key] for key in _VERSION_KEYS if details.get(key)), "")
    return f"{details.get('size')}-{version}".replace('"', "")


def _web_address(text: str) -> str:
    """As a browser sends it: only what can't travel is escaped, since a signature covers the very bytes."""
    import yarl

    scheme, _, rest = text.partition("://")
    if has_password(scheme, rest) and (found := PASSWORD.match(rest)):
        rest = f"{found['user']}:{quote(found['password'][:-1], safe='%')}@{rest[found.end() :]}"
    host, target = re.split(r"(?=[/?]|$)", rest.partition("#")[0], maxsplit=1)
    return str(yarl.URL(f"{scheme}://{host}")) + _NEEDS_ESCAPING.sub(lambda part: quote(part[0]), target)


def _backend_options(scheme: str) -> dict[str, Any]:
    """Where the backends' defaults don't serve. The user's own fsspec settings stay."""
    from fsspec.config import conf

    if scheme in WEB_SCHEMES:
        from aiohttp import ClientTimeout

        timeout = ClientTimeout(total=None, sock_connect=SILENCE_SECONDS, sock_read=SILENCE_SECONDS)
        client = {"timeout": timeout, "requote_redirect_url": False}
        return {"encoded": True, "client_kwargs": client | conf.get(scheme, {}).get("client_kwargs", {})}
    if scheme in ("s3", "s3a"):
        pool = {"max_pool_connections": 2 * TRANSFERS}  # Results go up while photos come down.
        return {"config_kwargs": pool | conf.get("s3", {}).get("config_kwargs", {})}
    return {}


def _web_failure(error: BaseException) -> str:
    """aiohttp's messages quote addresses, signed ones that a server redirected to among them."""
    status = getattr(error, "status", None)
    if phrase := next((known.phrase for known in HTTPStatus if known == status), None):
        return f"the server answered {status} {phrase}"
    if isinstance(error, TimeoutError):
        return f"the server was silent for {SILENCE_SECONDS:g} seconds"
    reason = f"status {status}" if status else getattr(error, "strerror", None)
    return f"the request failed ({type(error).__name__}{f': {reason}' if reason else ''})"


@dataclass(frozen=True, slots=True, repr=False)
class Url:
    """It prints without credentials. A request that fails raises `UnreadableFileError`."""

    _text: str
    _typed: int | None = field(default=None, compare=False)  # where the user's part ends and listed names begin

    @property
    def _scheme(self) -> str:
        return self._text.partition("://")[0].lower()

    @property
    def is_web(self) -> bool:
        return self._scheme in WEB_SCHEMES

    def __repr__(self) -> str:
        typed = self._text[: self._typed]
        return without_secrets(typed) + self._text[len(typed) :]

    def __truediv__(self, name: str) -> "Url":
        folder = self._text.removesuffix("/")
        return Url(f"{folder}/{name}", self._typed or len(folder) + 1)

    @property
    def name(self) -> str:
        text = str(self).partition("?")[0] if self.is_web else str(self)
        return text.rstrip("/").rpartition("/")[2]

    def _failure(self, error: BaseException) -> UnreadableFileError:
        if self.is_web and isinstance(error, FileNotFoundError):
            error = error.__cause__ or error  # When fsspec asks for a file's size, it calls any failure "not found".
        if isinstance(error, FileNotFoundError) or getattr(error, "status", None) in (404, 410):
            return MissingError(self, "the file does not exist")
        if self.is_web:
            return UnreadableFileError(self, _web_failure(error))
        detail = f": {error}" if str(self) == self._text else ""
        return UnreadableFileError(self, f"the request failed ({type(error).__name__}{detail})")

    @contextmanager
    def _opened(self) -> Iterator[tuple[Any, str]]:
        """The file system, and the path in it."""
        import fsspec

        if re.search(r"::[\w+.-]+://", self._text):
            raise LogoscopeError("chained URLs, with `::`, are not supported")
        scheme = self._scheme
        try:
            backend = fsspec.get_filesystem_class(scheme)
        except (ImportError, ValueError) as error:
            remedy = "this needs the 's3' extra: pip install '.[s3]'" if scheme in ("s3", "s3a") else error
            raise LogoscopeError(f"{scheme}:// can't be opened: {remedy}") from None
        try:
            if self.is_web:
                yield backend(**_backend_options(scheme)), _web_address(self._text)
            else:
                yield fsspec.url_to_fs(self._text, **_backend_options(scheme))
        except Exception as error:  # Each backend has its own types, and their messages may quote the URL.
            raise self._failure(error) from None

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
