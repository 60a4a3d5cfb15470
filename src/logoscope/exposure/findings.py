"""One pass over a run's results, gathering all that a report shows."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from itertools import takewhile

from logoscope.core.arrays import Floats
from logoscope.core.detections import DEFAULT_MIN_SCORE, Detection, Result
from logoscope.exposure.appearances import Video
from logoscope.exposure.evidence import MAX_UNREADABLE, Miss, NearMisses, Photos
from logoscope.exposure.figures import BrandFigures, brand_figures
from logoscope.exposure.hits import Hit, decision_of, is_frame
from logoscope.exposure.originals import Originals
from logoscope.exposure.placements import Placements, track_key
from logoscope.exposure.screen import empty_heat
from logoscope.exposure.settings import Settings
from logoscope.search.folder import Run
from logoscope.search.folder.pictures import thumbnails_name
from logoscope.search.folder.reader import STAMP
from logoscope.search.photos import CANDIDATE_FLOOR


class Findings:
    """Takes results one by one. Memory grows with the number of appearances and decisions, not of frames or photos.

    Brands that the settings leave out are followed through the videos, where they are the others' clutter.
    """

    def __init__(self, run: Run, settings: Settings) -> None:
        self.run, self.settings = run, settings
        self.brands = dict.fromkeys(run.manifest.brands)
        self.figures: list[BrandFigures] = []  # of the brands that are shown, once closed
        self.videos: dict[str, Video] = {}
        self.heat: defaultdict[str, Floats] = defaultdict(empty_heat)
        self.photos = Photos()
        self.unreadable: list[Result] = []  # the first few
        self.unreadable_count = self.unchecked = 0
        self.reviewed: dict[Hashable, Hit] = {}  # the best hit of each box or track that has a decision
        self._stamps: dict[str, str] = {}
        self.originals = Originals(run, settings.photos_in, self._stamps)
        self._placements = Placements(run)
        self._video_misses, self._photo_misses = NearMisses(), NearMisses()
        # A search that kept everything did so for scoring; its threshold is no use for a report.
        self._as_found = settings.min_score is None and run.manifest.min_score >= CANDIDATE_FLOOR
        default = run.manifest.min_score if self._as_found else DEFAULT_MIN_SCORE
        self.min_score = default if settings.min_score is None else settings.min_score

    def stored_results(self) -> Iterator[Result]:
        for line in self.run.lines():
            result = line.result()
            if result.error is None and not (result.width and result.height):
                raise line.fault("it has no width and height")
            if result.time is not None and isinstance(stamp := line.record.get(STAMP), str):
                self._stamps[result.source] = stamp
            yield result

    def add(self, result: Result) -> Sequence[Detection]:
        """Returns the detections that count and are shown."""
        self.unchecked += result.unchecked
        counted = result.detections if self._as_found else result.at_least(self.min_score)
        shown = [found for found in counted if self.settings.shows(found.brand)]
        self.brands.update(dict.fromkeys(found.brand for found in result.detections + counted))
        if result.error is not None and result.source in self.videos:
            self.videos[result.source].fault = result.error
        elif result.error is not None:
            self.unreadable_count += 1
            if len(self.unreadable) < MAX_UNREADABLE:
                self.unreadable.append(result)
        elif is_frame(result):
            self._video(result.source).add(result.time or 0.0, result, counted)
            self._video_misses.add(result, counted)
        else:
            self.photos.add(result, shown)
            self._photo_misses.add(result, counted)
        for found in (*shown, *result.rejected):
            if found.review and self.settings.shows(found.brand):
                key = track_key(result.source, result.time, found), found.brand
                if key not in self.reviewed or (found.model_score or 0) > (self.reviewed[key].found.model_score or 0):
                    self.reviewed[key] = Hit.of(result, found)
        return shown

    def close(self) -> None:
        for video in self.videos.values():
            video.close()
        self.settings.brands.check(self.brands)
        self.figures = self._figures(list(self.videos.values()), self.photos.by_brand)
        self.settings.reel.check(self.shown, "this report")

    @property
    def shown(self) -> list[str]:
        """The report's brands, the most exposed first."""
        return [one.brand for one in self.figures]

    @property
    def partial(self) -> bool:
        return not self.run.manifest.finished

    def figures_in(self, video: Video) -> list[BrandFigures]:
        return self._figures([video], Counter())

    def near_misses(self) -> dict[str, list[Miss]]:
        """For each brand that was not seen in the videos, or not in the photos, what came nearest there."""
        return {
            one.brand: self._video_misses.of(one.brand) * (not one.seconds)
            + self._photo_misses.of(one.brand) * (not one.photos)
            for one in self.figures
            if (self.videos and not one.seconds) or (self.photos.searched and not one.photos)
        }

    def decision_counts(self) -> Counter[str | None]:
        return Counter(decision_of(hit.found) for hit in self.reviewed.values())

    def video_names(self) -> dict[str, str]:
        """Each video's source without the folders that all share, which are no business of the report's reader."""
        levels = zip(*(source.split("/")[:-1] for source in self.videos), strict=False)
        shared = len(list(takewhile(lambda names: len(set(names)) == 1, levels)))
        return {source: source.split("/", shared)[-1] for source in self.videos}

    def caveats(self) -> list[str]:
        """What a reader must know before trusting the figures."""
        notes = [
            f"{name}: {fault}." for source, name in self.video_names().items() if (fault := self.videos[source].fault)
        ]
        if self.partial:
            notes.insert(0, "This report is partial. The search has not finished: it covers only what was searched.")
        if self.unreadable_count:
            files = "1 file" if self.unreadable_count == 1 else f"{self.unreadable_count:,} files"
            notes.append(f"{files} could not be read, and may show any brand.")
        if self.min_score < (floor := min(self.run.manifest.min_score, CANDIDATE_FLOOR)):
            notes.append(f"The search stored only detections with a score of {floor:g} or more.")
        return [*self.settings.caveats, *notes]

    def _figures(self, videos: Sequence[Video], photos: Counter[str]) -> list[BrandFigures]:
        figures = brand_figures(self.brands, videos, photos, self.settings.price)
        return [one for one in figures if self.settings.shows(one.brand)]

    def _video(self, source: str) -> Video:
        if source not in self.videos:
            folder = self.run.folder / thumbnails_name(source)
            thumbnails = {path.name for path in folder.glob("*.jpg")}
            step = 1 / self.run.manifest.fps
            self.videos[source] = Video(source, self.settings, step, thumbnails, self.heat, self._placements.on)
        return self.videos[source]
