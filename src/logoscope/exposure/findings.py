"""One pass over a run's results, gathering all that a report shows."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import takewhile

from logoscope.core.arrays import Floats
from logoscope.core.detections import DEFAULT_MIN_SCORE, Detection, Result
from logoscope.exposure.appearances import Video, empty_heat
from logoscope.exposure.evidence import MAX_UNREADABLE, Photos
from logoscope.exposure.settings import Settings
from logoscope.search.folder import Run
from logoscope.search.folder.pictures import thumbnails_name
from logoscope.search.photos import CANDIDATE_FLOOR


def stored_results(run: Run) -> Iterator[Result]:
    for line in run.lines():
        result = line.result()
        if result.error is None and not (result.width and result.height):
            raise line.fault("it has no width and height")
        yield result


class Findings:
    """Takes results one by one. Memory grows with the number of appearances, not of frames or photos."""

    def __init__(self, run: Run, settings: Settings) -> None:
        self.run, self.settings = run, settings
        self.brands = dict.fromkeys(run.manifest.brands)
        self.videos: dict[str, Video] = {}
        self.heat: defaultdict[str, Floats] = defaultdict(empty_heat)
        self.photos = Photos()
        self.unreadable: list[Result] = []  # the first few
        self.unreadable_count = 0
        # A search that kept everything did so for scoring; its threshold is no use for a report.
        self._as_found = settings.min_score is None and run.manifest.min_score >= CANDIDATE_FLOOR
        default = run.manifest.min_score if self._as_found else DEFAULT_MIN_SCORE
        self.min_score = default if settings.min_score is None else settings.min_score

    def add(self, result: Result) -> Sequence[Detection]:
        """Returns the detections that count."""
        detections = result.detections if self._as_found else result.at_least(self.min_score)
        self.brands.update(dict.fromkeys(found.brand for found in result.detections))
        if result.error is not None and result.source in self.videos:
            self.videos[result.source].fault = result.error
        elif result.error is not None:
            self.unreadable_count += 1
            if len(self.unreadable) < MAX_UNREADABLE:
                self.unreadable.append(result)
        elif result.time is None:
            self.photos.add(result, detections)
        else:
            self._video(result.source).add(result.time, result, detections)
        return detections

    def close(self) -> None:
        for video in self.videos.values():
            video.close()

    def video_names(self) -> dict[str, str]:
        """Each video's source without the folders that all share, which are no business of the report's reader."""
        levels = zip(*(source.split("/")[:-1] for source in self.videos), strict=False)
        shared = len(list(takewhile(lambda names: len(set(names)) == 1, levels)))
        return {source: source.split("/", shared)[-1] for source in self.videos}

    def caveats(self) -> list[str]:
        """What a reader must know before trusting the figures."""
        manifest = self.run.manifest
        notes = [
            f"{name}: {fault}." for source, name in self.video_names().items() if (fault := self.videos[source].fault)
        ]
        if not manifest.finished:
            notes.insert(0, "The search has not finished: the figures cover only what it has searched so far.")
        if self.unreadable_count:
            files = "1 file" if self.unreadable_count == 1 else f"{self.unreadable_count:,} files"
            notes.append(f"{files} could not be read, and may show any brand.")
        if self.min_score < (floor := min(manifest.min_score, CANDIDATE_FLOOR)):
            notes.append(f"The search stored only detections with a score of {floor:g} or more.")
        return notes

    def _video(self, source: str) -> Video:
        if source not in self.videos:
            folder = self.run.folder / thumbnails_name(source)
            thumbnails = {path.name for path in folder.glob("*.jpg")}
            step = 1 / self.run.manifest.fps
            self.videos[source] = Video(source, self.settings.min_seconds, step, thumbnails, self.heat)
        return self.videos[source]
