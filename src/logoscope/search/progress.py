"""How far a search has come."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from logoscope.core.detections import Result
from logoscope.media.discovery import is_video
from logoscope.media.video import video_seconds


def with_progress(results: Iterable[Result], sources: Sequence[str], fps: float) -> Iterator[tuple[Result, float]]:
    """Each result, and the share of the work that is done. A photo and a sampled frame count alike."""
    videos = [Path(source) for source in sources if is_video(source)]
    expected = len(sources) - len(videos) + sum(max(1, (video_seconds(path) or 0) * fps) for path in videos)
    for count, result in enumerate(results, 1):
        yield result, min(1.0, count / expected)
