"""A new search takes over the review of earlier ones that had the same gallery and the same files."""

import shutil
from collections import defaultdict
from collections.abc import Collection
from contextlib import suppress
from functools import cache, cached_property, partial
from pathlib import Path

from logoscope.core.errors import UnreadableFileError
from logoscope.core.files import file_digest, visible_files
from logoscope.exposure.placements import PLACEMENTS
from logoscope.review.decision import Decision
from logoscope.review.edits import Edits
from logoscope.review.inheriting import Earlier, inherit_decisions
from logoscope.search.folder import DECISIONS
from logoscope.web.jobs import INPUTS, RUN, Job, Jobs


class _Uploads:
    """A file is read only if a reviewed one has its size."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._digest = folder, cache(file_digest)

    @cached_property
    def _by_size(self) -> defaultdict[int, list[Path]]:
        by_size = defaultdict(list)
        for name in visible_files(self._folder):
            by_size[(self._folder / name).stat().st_size].append(self._folder / name)
        return by_size

    def hold(self, theirs: Collection[Path], decision: Decision) -> bool:
        sizes = (path.stat().st_size for folder in theirs if (path := folder / decision.source).is_file())
        return any(self._digest(path) == decision.sha256 for size in sizes for path in self._by_size[size])


def carry_review(jobs: Jobs, job: Job, edits: Edits, repeated: Job | None = None) -> None:
    """The search that is `repeated` comes first, then the one that was reviewed last. `edits` are the gallery's."""
    folder = jobs.shelf.folder(job.id)
    uploads = _Uploads(folder / INPUTS)
    others = {jobs.shelf.folder(one.id): one for one in jobs.all() if one.gallery == job.gallery and one.id != job.id}
    inputs = [other / INPUTS for other in others]  # A decision names its file as the search did in which it was made.
    reviewed = [other for other in others if (other / RUN / DECISIONS).exists()]
    first = repeated and jobs.shelf.folder(repeated.id)
    for other in sorted(reviewed, key=lambda one: (one != first, -(one / RUN / DECISIONS).stat().st_mtime)):
        between = edits.since(others[other].created).until(job.created)
        is_wanted = (lambda _: True) if other == first else partial(uploads.hold, inputs)
        with suppress(UnreadableFileError):  # That search's own page reports the damage.
            inherit_decisions(
                folder / RUN, Earlier(other / RUN, is_wanted, partial(between.name_now, brands=job.brands))
            )
    if first and (first / RUN / PLACEMENTS).exists():
        (folder / RUN).mkdir(exist_ok=True)
        shutil.copyfile(first / RUN / PLACEMENTS, folder / RUN / PLACEMENTS)
