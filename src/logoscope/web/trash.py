"""What was removed in the last minutes, and can still be put back."""

import secrets
import shutil
import threading
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from logoscope.web.errors import NotFoundError

KEPT_SECONDS = 600


class Removal(NamedTuple):
    undo: Callable[[], object]
    folder: Path | None = None  # in the scratch folder, with the files that were removed

    def finish(self) -> None:
        if self.folder:
            shutil.rmtree(self.folder, ignore_errors=True)


class Trash:
    def __init__(self) -> None:
        self._removals: dict[str, tuple[Removal, threading.Timer]] = {}
        self._lock = threading.RLock()

    def keep(self, removal: Removal) -> str:
        """Returns the key that undoes it."""
        key = secrets.token_hex(8)
        timer = threading.Timer(KEPT_SECONDS, self._finish, [key])
        timer.daemon = True
        self._removals[key] = removal, timer
        timer.start()
        return key

    def undo(self, key: str) -> None:
        with self._lock:
            if key not in self._removals:
                raise NotFoundError("that can no longer be undone")
            self._removals[key][0].undo()
            self._finish(key)

    def empty(self) -> None:
        for key in list(self._removals):
            self._finish(key)

    def _finish(self, key: str) -> None:
        with self._lock:
            if key in self._removals:
                removal, timer = self._removals.pop(key)
                timer.cancel()
                removal.finish()
