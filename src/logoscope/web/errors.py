"""How failures reach a client: a status, and `{"detail": cause}`."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, PlainTextResponse, Response
from starlette.requests import ClientDisconnect

from logoscope.core.errors import LogoscopeError, UnreadableFileError


class NotFoundError(LogoscopeError):
    """There is no such gallery, job, result or hit."""


class ConflictError(LogoscopeError):
    """The job is not in a state that allows this."""


@contextmanager
def named(name: str) -> Iterator[None]:
    """Makes an unreadable file's error carry the name that the client knows it by."""
    try:
        yield
    except UnreadableFileError as error:
        raise UnreadableFileError(name, error.cause) from error


def _answer(request: Request, error: Exception) -> Response:
    match error:
        case RequestValidationError():
            status, cause = 422, "; ".join(f"{item['loc'][-1]}: {item['msg']}" for item in error.errors())
        case ClientDisconnect():
            status, cause = 400, "the upload broke off"
        case FileNotFoundError():
            status, cause = 404, "it has been deleted"
        case OSError(errno=errno.ENOSPC | errno.EDQUOT):
            status, cause = 507, "the disk of the server's data folder is full"
        case LogoscopeError():
            status, cause = {NotFoundError: 404, ConflictError: 409}.get(type(error), 422), str(error)
        case _:
            raise error
    cause = cause.encode(errors="replace").decode()
    if request.headers.get("accept", "").startswith("text/html"):  # A person has followed a link.
        return PlainTextResponse(f"This can't be shown: {cause}.", status)
    return JSONResponse({"detail": cause}, status)


def explain_errors(app: FastAPI) -> None:
    for kind in (RequestValidationError, ClientDisconnect, OSError, LogoscopeError):
        app.add_exception_handler(kind, _answer)
