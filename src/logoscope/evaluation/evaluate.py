"""From logos and labels to scores."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Literal

from logoscope.core.detections import DEFAULT_MIN_SCORE, Detection, Result
from logoscope.core.effort import DEFAULT_EFFORT
from logoscope.core.errors import LogoscopeError
from logoscope.core.parallel import ordered_map
from logoscope.datasets.labelled import LabelledSet, Sample, Split
from logoscope.datasets.learnt import Learnt
from logoscope.datasets.problems import Problems
from logoscope.datasets.read import read_labels
from logoscope.evaluation.brands import listed, share_brands
from logoscope.evaluation.folder import check_folder, write_evaluation
from logoscope.evaluation.outcome import Evaluation
from logoscope.evaluation.selection import select
from logoscope.evaluation.stored import StoredResults, is_stored
from logoscope.metrics.detection import score_detections
from logoscope.search.logos import Logos, open_spotter, refuse_effort
from logoscope.search.photos import search_photo
from logoscope.search.spotter import Spotter
from logoscope.search.trained import VERSION_PREFIX, TrainedSpotter


@dataclass(frozen=True)
class _Source:
    """Where detections come from."""

    results_for: Callable[[Sequence[Sample]], Iterator[Result]]
    brands: tuple[str, ...]
    model_version: str | None
    brands_unknown: bool = False  # `brands` holds only those that were detected
    learnt: Learnt | None = None  # the photos that a trained model knows
    notes: tuple[str, ...] = ()


def _search(spotter: Spotter, samples: Sequence[Sample]) -> Iterator[Result]:
    return ordered_map(lambda sample: search_photo(spotter, sample.path, str(sample.path), 0), samples)


def _stored_source(stored: StoredResults) -> _Source:
    if stored.manifest is None:
        return _Source(stored.results_for, stored.brands, None, brands_unknown=True)
    note = "this search did not keep its most doubtful boxes, which lowers AP; `find --min-score 0` keeps them all"
    notes = [note] if stored.manifest.min_score > 0 else []
    version, learnt = stored.manifest.model_version, stored.manifest.learnt
    if version.startswith(VERSION_PREFIX) and learnt is None:
        notes.append("this search does not record its model's training photos, so any that are here raise the scores")
    return _Source(stored.results_for, stored.brands, version, learnt=learnt, notes=tuple(notes))


def _open_source(logos: Logos, effort: str) -> _Source:
    path = Path(logos) if isinstance(logos, str | PathLike) else None
    if path and is_stored(path):
        refuse_effort(effort, "stored detections are scored as they are")
        return _stored_source(StoredResults.open(path))
    spotter = open_spotter(logos, effort)
    learnt = spotter.learnt if isinstance(spotter, TrainedSpotter) else None
    return _Source(partial(_search, spotter), spotter.brands, spotter.model_version, learnt=learnt)


def _gather(
    samples: Sequence[Sample],
    results: Iterable[Result],
    problems: Problems,
    progress: Callable[[int, int], None] | None,
) -> Iterator[tuple[Sample, tuple[Detection, ...]]]:
    for done, (sample, result) in enumerate(zip(samples, results, strict=True), 1):
        if result.error is not None:
            problems.error(sample.path, result.error)
        elif (result.width, result.height) not in ((0, 0), (sample.width, sample.height)):
            sizes = f"{sample.width} × {sample.height}, but its detections are for {result.width} × {result.height}"
            problems.error(sample.path, f"it is {sizes}")
        else:
            yield sample, result.at_least(0)
        if progress:
            progress(done, len(samples))


def evaluate(
    logos: Logos,
    data: str | PathLike[str] | LabelledSet,
    out: str | PathLike[str] | None = None,
    *,
    split: Split | Literal["all"] | None = None,
    min_score: float = DEFAULT_MIN_SCORE,
    effort: str = DEFAULT_EFFORT,
    skip_broken: bool = False,
    overwrite: bool = False,
    progress: Callable[[int, int], None] | None = None,
) -> Evaluation:
    """Scores `logos` (whatever `find` takes, a folder that it wrote, or a `.jsonl` of detections) on a labelled set.

    A broken label or unreadable photo raises; with `skip_broken` it is left out, and named in the `notes`.
    `progress` is called with the number of photos done and their total.
    """
    if not 0 <= min_score <= 1:
        raise LogoscopeError(f"a score lies between 0 and 1, not at {min_score}")
    if out is not None:
        check_folder(Path(out), overwrite)
    whole = data if isinstance(data, LabelledSet) else read_labels(Path(data), skip_broken=skip_broken)
    source = _open_source(logos, effort)
    split_name, part = select(whole, split, source.learnt)
    shared = share_brands(part, source.brands, keep_all=source.brands_unknown)
    samples, problems = shared.labelled.samples, Problems()
    pairs = list(_gather(samples, source.results_for(samples), problems, progress))
    if not (skip_broken and pairs):
        problems.raise_errors(rest="--skip-broken scores the other photos")
    labelled = shared.labelled.with_samples(sample for sample, _ in pairs)
    left_out = {"labelled but not looked for": shared.not_sought, "looked for but not in the set": shared.not_labelled}
    evaluation = Evaluation(
        scores=score_detections(labelled, [found for _, found in pairs], min_score),
        labelled=labelled,
        split=split_name,
        model_version=source.model_version,
        not_sought=shared.not_sought,
        not_labelled=shared.not_labelled,
        notes=(
            *part.notes,
            *source.notes,
            *problems.summary(),
            *(f"brands left out, {why}: {listed(names)}" for why, names in left_out.items() if names),
        ),
    )
    if out is not None:
        write_evaluation(evaluation, Path(out))
    return evaluation
