"""Filtering, counting and paging a run's results, while they are still being written."""

import os
import sqlite3
import threading
import weakref
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from itertools import groupby
from operator import itemgetter
from typing import Any, BinaryIO, Literal, NamedTuple, TypeAlias

from logoscope.core.detections import Detection, Result
from logoscope.exposure.hits import is_frame
from logoscope.exposure.placements import Placements
from logoscope.exposure.spans import ROUNDING, joined
from logoscope.review.decision import Decision, content_of, subject_of
from logoscope.review.decisions import Decisions
from logoscope.search.folder import DETECTIONS, Run
from logoscope.search.folder.reader import STAMP, lines_of
from logoscope.web.errors import NotFoundError

Show: TypeAlias = Literal["all", "hits", "none", "mentions", "unreadable"]

_TABLES = """
    CREATE TABLE results (number INTEGER PRIMARY KEY, position, source, time, until, unreadable, content, is_photo);
    CREATE TABLE hits (result INTEGER, subject, found_as, score, counts_as, counting_score, decided);
    CREATE TABLE missed (content, time, subject, brand);
    CREATE TABLE mentions (result INTEGER, brand, score);
    CREATE INDEX by_subject ON hits (subject);
    CREATE INDEX by_content ON results (content, time);
"""
# `counts_as` and `counting_score` are what `Decision.judge` makes of a hit. Rejected hits stay listed, and all are
# ordered by the model's score, so that pages don't shift under a reviewer.
_SHOWN = """
    WITH shown AS (
        SELECT result, subject, score, counts_as AS brand FROM hits
        WHERE counting_score >= :min_score AND (:brand IS NULL OR :brand IN (found_as, counts_as))
            AND NOT (:undecided AND decided)
        UNION ALL
        SELECT number, subject, 0, brand FROM missed
        CROSS JOIN results ON results.content = missed.content AND results.time IS missed.time
        WHERE (:brand IS NULL OR :brand = brand) AND NOT :undecided
    ), within AS NOT MATERIALIZED (
        SELECT * FROM results WHERE (:source IS NULL OR source = :source) AND (:since IS NULL OR until > :since)
    )
"""
_LISTS: dict[Show, str] = {
    "all": "SELECT number FROM within ORDER BY number",
    # With max(), SQLite takes the other columns from the row that has the maximum: each track's best frame.
    "hits": """
        SELECT result FROM (
            SELECT result, max(score) AS best FROM shown JOIN within ON number = result GROUP BY source, subject
        ) GROUP BY result ORDER BY min(CASE WHEN :doubtful_first THEN abs(best - 0.5) ELSE -best END), result
    """,
    "none": """
        SELECT number FROM within WHERE is_photo AND NOT unreadable AND number NOT IN (SELECT result FROM shown)
    """,
    "mentions": """
        SELECT DISTINCT number FROM mentions JOIN within ON number = result
        WHERE score >= :min_score AND (:brand IS NULL OR :brand = brand) ORDER BY number
    """,
    "unreadable": "SELECT number FROM within WHERE unreadable",
}
_NO_BOX = (0, 0, 0, 0)
_MIN_SECONDS = 1.0  # of an appearance that a report counts by default


@dataclass(frozen=True)
class Filter:
    min_score: float
    brand: str | None = None
    source: str | None = None
    since: float | None = None
    doubtful_first: bool = False  # orders hits by their distance from a score of 0.5
    undecided: bool = False


class BrandCount(NamedTuple):
    hits: int = 0
    photos: int = 0
    seconds: float = 0.0


class ResultIndex:
    """A temporary SQLite database that follows `detections.jsonl`. Results are numbered by their line, from 0."""

    def __init__(self, run: Run | None) -> None:
        """Without a run, it is empty."""
        self.decisions = None if run is None else Decisions(run)
        self._lock = threading.RLock()
        self._database = sqlite3.connect("", check_same_thread=False)
        weakref.finalize(self, self._database.close)
        self._database.executescript(_TABLES)
        self._inode = self._position = 0
        self._judged: dict[str, Decision] = {}
        self._placements: Placements | None = None

    def placements(self) -> Placements:
        with self._lock:
            if self.decisions is None:
                raise NotFoundError("the search has no results yet")
            self._placements = self._placements or Placements(self.decisions.run)
            return self._placements

    def result(self, number: int) -> Result:
        with self._lock:
            rows = self._query("SELECT position FROM results WHERE number = :number", Filter(0), number=number)
            if not rows or self.decisions is None:
                raise NotFoundError(f"there is no result {number}")
            with (self.decisions.run.folder / DETECTIONS).open("rb") as file:
                if os.fstat(file.fileno()).st_ino != self._inode:
                    return self.result(number)
                file.seek(rows[0][0])
                return next(lines_of(file, first=number + 1)).result()

    def count(self, show: Show, where: Filter) -> int:
        return self._query(f"SELECT count(*) FROM ({_LISTS[show]})", where)[0][0]

    def page(self, show: Show, where: Filter, offset: int, limit: int) -> list[tuple[int, Result]]:
        with self._lock:
            rows = self._query(f"{_LISTS[show]} LIMIT :limit OFFSET :offset", where, limit=limit, offset=offset)
            return [(number, self.result(number)) for (number,) in rows]

    def numbers(self, show: Show, where: Filter) -> list[int]:
        return [number for (number,) in self._query(_LISTS[show], where)]

    def by_brand(self, min_score: float) -> dict[str, BrandCount]:
        """A track counts as one hit, and a rejected hit not at all."""
        query = """
            SELECT brand, count(DISTINCT source || subject), count(DISTINCT CASE WHEN is_photo THEN number END)
            FROM shown JOIN results ON number = result WHERE brand IS NOT NULL GROUP BY brand
        """
        seconds: defaultdict[str, float] = defaultdict(float)
        for (_, brand), spans in self._spans(Filter(min_score)).items():
            seconds[brand] += sum(end - start for start, end in spans if end - start >= _MIN_SECONDS - ROUNDING)
        rows = self._query(query, Filter(min_score))
        return {brand: BrandCount(hits, photos, round(seconds[brand], 3)) for brand, hits, photos in rows}

    def videos(self) -> dict[str, float]:
        """Each video, and the seconds of it that have been searched."""
        query = "SELECT source, max(until) FROM results WHERE until IS NOT NULL GROUP BY source ORDER BY min(number)"
        return dict(self._query(query, Filter(0)))

    def spans(self, source: str, min_score: float) -> dict[str, list[tuple[float, float]]]:
        """For each brand, the stretches of a video in which it has a hit."""
        return {brand: spans for (_, brand), spans in self._spans(Filter(min_score, source=source)).items()}

    def _spans(self, where: Filter) -> dict[tuple[str, str], list[tuple[float, float]]]:
        query = """
            SELECT DISTINCT source, brand, time, until FROM shown JOIN within ON number = result
            WHERE brand IS NOT NULL AND until IS NOT NULL ORDER BY source, brand, time
        """
        frames = groupby(self._query(query, where), itemgetter(0, 1))
        return {key: joined(row[2:] for row in rows) for key, rows in frames}

    def _query(self, query: str, where: Filter, **values: int) -> list[Any]:
        with self._lock:
            if self.decisions is not None:
                with self._database:
                    self._read_results(self.decisions)
                    self._read_decisions(self.decisions)
            return self._database.execute(_SHOWN + query, asdict(where) | values).fetchall()

    def _read_results(self, decisions: Decisions) -> None:
        execute = self._database.execute
        with (decisions.run.folder / DETECTIONS).open("rb") as file:
            inode, position = os.fstat(file.fileno()).st_ino, self._position
            if inode != self._inode:  # Resuming replaces the file.
                position = 0
                for table in ("results", "hits", "mentions"):
                    execute(f"DELETE FROM {table}")
            file.seek(position)
            self._position = position
            decisions.follow(self._insert_lines(file))
        self._inode = inode

    def _insert_lines(self, file: BinaryIO) -> Iterator[Result]:
        (first,) = self._database.execute("SELECT coalesce(max(number) + 1, 0) FROM results").fetchone()
        end = self._position
        for number, line in enumerate(lines_of(file, whole=False, first=first + 1), first):
            self._insert(number, line.start, result := line.result())
            end = line.end
            if STAMP in line.record and is_frame(result):  # An earlier search's placements may find their tracks now.
                self._placements = None
            yield result
        self._position = end

    def _insert(self, number: int, position: int, result: Result) -> None:
        execute, time = self._database.execute, result.time
        is_photo = not is_frame(result)
        until = None if is_photo or result.duration is None else round((time or 0) + result.duration, 4)
        row = number, position, result.source, time, until, result.error is not None, content_of(result), is_photo
        execute("INSERT INTO results VALUES (?, ?, ?, ?, ?, ?, ?, ?)", row)
        for found in result.at_least(0):
            key = subject_of(result, found)
            hit = number, key, found.brand, found.score, *_counting(self._judged.get(key), found)
            execute("INSERT INTO hits VALUES (?, ?, ?, ?, ?, ?, ?)", hit)
        for found in result.mentions:
            execute("INSERT INTO mentions VALUES (?, ?, ?)", (number, found.brand, found.score))

    def _read_decisions(self, decisions: Decisions) -> None:
        current, database = decisions.by_subject, self._database  # Each change replaces the dictionary.
        if current is self._judged:
            return
        for key in current.keys() | self._judged.keys():
            if (decision := current.get(key)) != self._judged.get(key):
                rows = database.execute("SELECT rowid, found_as, score FROM hits WHERE subject = ?", [key])
                changes = [(*_counting(decision, Detection(brand, score, _NO_BOX)), row) for row, brand, score in rows]
                update = "UPDATE hits SET counts_as = ?, counting_score = ?, decided = ? WHERE rowid = ?"
                database.executemany(update, changes)
        added = (one for one in current.values() if one.missed and one.verdict == "accepted")
        database.execute("DELETE FROM missed")
        database.executemany(
            "INSERT INTO missed VALUES (?, ?, ?, ?)", ((one.content, one.time, one.subject, one.brand) for one in added)
        )
        self._judged = current


def _counting(decision: Decision | None, found: Detection) -> tuple[str | None, float, bool]:
    judged = decision.judge(found) if decision else found
    return (judged.brand, judged.score, decision is not None) if judged else (None, found.score, True)
