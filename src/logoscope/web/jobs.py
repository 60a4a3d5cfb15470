"""Searches of uploaded files. They run one at a time, in the order started, and go on after a restart."""

import hashlib
import json
import logging
import os
import re
import shutil
import subprocess
import sys
import threading
from contextlib import suppress
from itertools import count
from pathlib import Path, PurePosixPath
from queue import SimpleQueue
from typing import Literal, TypeAlias

from pydantic import Field, computed_field

from logoscope.core.effort import DEFAULT_EFFORT, Effort
from logoscope.core.errors import LogoscopeError, UnreadableFileError
from logoscope.core.files import link_or_copy, visible_files, write_text
from logoscope.media.discovery import input_files
from logoscope.recognition.gallery import Gallery
from logoscope.search.folder import DETECTIONS, Run
from logoscope.web import worker
from logoscope.web.errors import ConflictError, NotFoundError
from logoscope.web.galleries import GALLERY
from logoscope.web.storage import Record, Shelf, free_path
from logoscope.web.trash import Removal

INPUTS, RUN, _LEFT_OUT = "inputs", "run", "left-out"

State: TypeAlias = Literal["draft", "queued", "running", "done", "cancelled", "failed"]


class Job(Record):
    gallery: str
    brands: tuple[str, ...]
    min_score: float
    fps: float
    effort: Effort = DEFAULT_EFFORT
    discovers: bool = Field(False, description="Whether it is a discovery, for which `brands` are the known logos.")
    files: int = 0
    state: State = "draft"
    progress: float = 0.0
    error: str | None = None
    expected_files: int = Field(0, description="How many files the client said it would send.")
    left_out: int = Field(0, description="How many uploads were refused.")
    passed_over: dict[str, int] = Field({}, description="Uploads that the search itself passed over, by suffix.")
    files_of: str | None = Field(None, description="The earlier job whose files it has.")
    from_index: bool = Field(False, description="Whether it is answered from that job's descriptions of them.")
    expand: bool = False

    @computed_field  # type: ignore[prop-decorator]
    @property
    def missing_files(self) -> int:
        """How many of the expected files have not arrived."""
        return max(self.expected_files - self.files - self.left_out, 0)

    @property
    def is_active(self) -> bool:
        return self.state in ("queued", "running")


class Jobs:
    def __init__(self, root: Path, scratch: Path) -> None:
        self.shelf = Shelf(root, scratch, Job, "search")
        self._lock = threading.RLock()  # held for every change to a job's record
        self._queue: SimpleQueue[str] = SimpleQueue()
        self._running: tuple[str, subprocess.Popen[str]] | None = None
        self._progress: dict[str, float] = {}
        self._closing = False
        self._thread = threading.Thread(target=self._work, name="jobs", daemon=True)

    def resume(self) -> None:
        """Starts working, first on the jobs that the last server left."""
        for job in reversed(self.shelf.all()):
            if job.is_active:
                self._queue.put(self._update(job.id, state="queued").id)
        self._thread.start()

    def close(self) -> None:
        with self._lock:
            self._closing = True
            self._queue.put("")
            if self._running:
                self._kill(self._running[0])
        self._thread.join()

    def get(self, key: str) -> Job:
        return self._current(self.shelf.get(key))

    def all(self) -> list[Job]:
        return [self._current(job) for job in self.shelf.all()]

    def run_of(self, key: str) -> Run | None:
        """The job's results, once there are any. Its files are found even if the data folder has moved."""
        folder = self.shelf.folder(key)
        if not (folder / RUN / DETECTIONS).exists():
            return None
        return Run(folder / RUN, Run.open(folder / RUN).manifest.model_copy(update={"base": str(folder / INPUTS)}))

    def create(self, job: Job, gallery: Gallery) -> Job:
        """The job keeps its own copy of the gallery, so that it resumes with the same logos."""
        if not (gallery.brands or job.discovers):
            raise LogoscopeError("the gallery holds no logo to look for")
        job = job.model_copy(update={"name": self._free_name(job.name)})
        with self.shelf.adding(job) as folder:
            gallery.save(folder / GALLERY)
            if job.files_of:
                for name in (INPUTS, _LEFT_OUT):
                    if (earlier := self.shelf.folder(job.files_of) / name).exists():
                        shutil.copytree(earlier, folder / name, copy_function=link_or_copy)
            (folder / INPUTS).mkdir(exist_ok=True)
        return job

    def change(self, key: str, **changes: object) -> Job:
        with self._lock:
            return self._current(self._update(key, **changes))

    def taking_files(self, key: str) -> Job:
        job = self.get(key)
        if job.is_active or not (job.state == "draft" or job.missing_files):
            raise ConflictError("files can be added only before the search starts, or to complete its upload")
        return job

    def add_file(self, key: str, staging: Path, path: PurePosixPath) -> str:
        """Moves in the one file in `staging`, unless it came before. Returns its `source` in the results."""
        if not any(input_files([staging])):
            raise UnreadableFileError(path, "it is not a photo or a video")
        with self._lock:
            job, inputs = self.taking_files(key), self.shelf.folder(key) / INPUTS
            if not (target := free_path(inputs, path, staging / path)).exists():
                (staging / path).rename(target)
                self._update(key, files=job.files + 1, state="draft")
        return target.relative_to(inputs).as_posix()

    def leave_out(self, key: str, cause: str) -> None:
        """Notes a refused upload, once."""
        text = cause.encode(errors="replace")
        with self._lock:
            if not (path := self.shelf.folder(key) / _LEFT_OUT / hashlib.sha256(text).hexdigest()[:24]).exists():
                write_text(path, text.decode())
                self._update(key, left_out=self.shelf.get(key).left_out + 1)

    def left_out(self, key: str) -> list[str]:
        folder = self.shelf.folder(key) / _LEFT_OUT
        return sorted((folder / name).read_text("utf-8") for name in visible_files(folder))

    def start(self, key: str) -> Job:
        """Also resumes a job that was cancelled or has failed."""
        with self._lock:
            job = self.get(key)
            if job.is_active or job.state == "done":
                return job
            if not job.files:
                raise ConflictError("the search has no files yet")
            self._queue.put(key)
            return self._update(key, state="queued", error=None)

    def cancel(self, key: str) -> Job:
        with self._lock:
            job = self.get(key)
            self._kill(key)
            return self._update(key, state="cancelled", progress=job.progress) if job.is_active else job

    def delete(self, key: str) -> Removal:
        with self._lock:
            self._kill(key)
            with suppress(UnreadableFileError):  # A damaged one can be deleted too.
                self.cancel(key)
            return self.shelf.remove(key)

    def _free_name(self, name: str) -> str:
        taken, stem = {job.name for job in self.shelf.all()}, re.sub(r" \(\d{1,3}\)$", "", name)[:94]
        names = (f"{stem} ({number})" if number > 1 else name for number in count(1))
        return next(one for one in names if one not in taken)

    def _current(self, job: Job) -> Job:
        progress = self._progress.get(job.id) if job.state == "running" else None
        return job if progress is None else job.model_copy(update={"progress": progress})

    def _update(self, key: str, **changes: object) -> Job:
        job = self.shelf.get(key).model_copy(update=changes)
        self.shelf.put(job)
        return job

    def _kill(self, key: str) -> None:
        if self._running and self._running[0] == key:
            self._running[1].kill()
            self._running[1].wait()

    def _work(self) -> None:
        while not self._closing:
            key = self._queue.get()
            try:
                self._run(key)
            except NotFoundError:
                pass  # It was deleted meanwhile.
            except Exception as error:  # The jobs behind it must still run.
                logging.getLogger(__name__).exception("job %s failed", key)
                with self._lock, suppress(OSError, LogoscopeError):
                    self._update(key, state="failed", error=str(error))
            finally:
                self._progress.clear()

    def _run(self, key: str) -> None:
        with self._lock:
            if self._closing or self.shelf.get(key).state != "queued":
                return
            job, folder = self._update(key, state="running"), self.shelf.folder(key)
            # -P keeps the uploads, which are the working folder, off the import path.
            command = [sys.executable, "-P", "-X", "utf8", "-m", worker.__name__]
            command += map(str, (folder / GALLERY, folder / RUN, job.min_score, job.fps, job.effort))
            command.append(str(folder.with_name(job.files_of) / RUN) if job.files_of else "")
            command += (flag for flag in worker.FLAGS if getattr(job, flag))
            process = subprocess.Popen(
                command, cwd=folder / INPUTS, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8"
            )
            self._running = key, process
        cause = "the search ended abruptly; the server's log may say why"
        with process:
            for line in process.stdout or ():
                if line.startswith(worker.PROGRESS):
                    self._progress[key] = float(line.removeprefix(worker.PROGRESS))
                elif line.startswith(worker.PASSED_OVER):
                    self.change(key, passed_over=json.loads(line.removeprefix(worker.PASSED_OVER)))
                elif line.startswith(worker.FAILURE):
                    cause = line.removeprefix(worker.FAILURE).replace(f"{folder}{os.sep}", "").strip()
            process.wait()  # before its input is closed, which would end it
        with self._lock:
            self._running, job = None, self.get(key)
            if job.state == "running" and process.returncode == 0:
                self._update(key, state="done", progress=1.0)
            elif job.state == "running" and not self._closing:
                self._update(key, state="failed", progress=job.progress, error=cause)
