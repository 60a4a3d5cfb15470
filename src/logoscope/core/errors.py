"""Errors whose message is written for the user."""


class LogoscopeError(Exception):
    """Something the user can put right. The command line prints the message without a traceback."""


class WrongTypeError(LogoscopeError, TypeError):
    """An argument from Python is not of a kind that can be used."""


class UnreadableFileError(LogoscopeError):
    """One input can't be read. `cause` says why without naming the file, as an `error` line records it."""

    def __init__(self, source: object, cause: str) -> None:
        super().__init__(source, cause)
        self.source = str(source)
        self.cause = cause

    def __str__(self) -> str:
        return f"{self.source}: {self.cause}"


def refuse_newer(source: object, version: int, newest: int) -> None:
    """For a stored file of format `version`, where `newest` is the last that can be read."""
    if version > newest:
        raise UnreadableFileError(source, "a newer Logoscope wrote it; upgrade to open it")
