"""Filtering, counting and paging a run's results, while they are still being written."""

import os
import sqlite3
import threading
import weakref
from dataclasses import asdict, dataclass
from itertools import groupby
from operator import itemgetter
from typing import Any, Literal, TypeAlias

from logoscope.core.detections import Detection, Result
from logoscope.exposure.spans import joined
from logoscope.review.decisions import Decision, Decisions, subject_of
from logoscope.search.folder import DETECTIONS, Run
from logoscope.search.folder.reader import lines_of
from logoscope.web.errors import NotFoundError

Show: TypeAlias = Literal["all", "hits", "none", "unreadable"]

_TABLES = """
    CREATE TABLE results (number INTEGER PRIMARY KEY, position, source, time, until, unreadable);
    CREATE TABLE hits (result INTEGER, subject, found_as, score, counts_as, counting_score);
    CREATE INDEX by_subject ON hits (subject);
"""
# `counts_as` and `counting_score` are what `Decision.judge` makes of a hit. Rejected hits stay listed, and all are
# ordered by the model's score, so that pages don't shift under a reviewer.
_SHOWN = """
    WITH shown AS (
        SELECT result, subject, score, counts_as AS brand FROM hits
        WHERE counting_score >= :min_score AND (:brand IS NULL OR :brand IN (found_as, counts_as))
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
        SELECT number FROM within WHERE time IS NULL AND NOT unreadable AND number NOT IN (SELECT result FROM shown)
    """,
    "unreadable": "SELECT number FROM within WHERE unreadable",
}
_NO_BOX = (0, 0, 0, 0)


@dataclass(frozen=True)
class Filter:
    min_score: float
    brand: str | None = None
    source: str | None = None
    since: float | None = None
    doubtful_first: bool = False  # orders hits by their distance from a score of 0.5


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

    def hits_by_brand(self, min_score: float) -> dict[str, int]:
        """A track counts once, and a rejected hit not at all."""
        query = """
            SELECT brand, count(*) FROM (
                SELECT DISTINCT brand, source, subject FROM shown JOIN results ON number = result
                WHERE brand IS NOT NULL
            ) GROUP BY brand
        """
        return dict(self._query(query, Filter(min_score)))

    def videos(self) -> dict[str, float]:
        """Each video, and the seconds of it that have been searched."""
        query = "SELECT source, max(until) FROM results WHERE until IS NOT NULL GROUP BY source ORDER BY min(number)"
        return dict(self._query(query, Filter(0)))

    def spans(self, source: str, min_score: float) -> dict[str, list[tuple[float, float]]]:
        """For each brand, the stretches of a video in which it has a hit."""
        query = """
            SELECT DISTINCT brand, time, until FROM shown JOIN within ON number = result
            WHERE brand IS NOT NULL AND until IS NOT NULL ORDER BY brand, time
        """
        frames = groupby(self._query(query, Filter(min_score, source=source)), itemgetter(0))
        return {brand: joined(row[1:] for row in rows) for brand, rows in frames}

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
                execute("DELETE FROM results")
                execute("DELETE FROM hits")
            (first,) = execute("SELECT coalesce(max(number) + 1, 0) FROM results").fetchone()
            file.seek(position)
            for number, line in enumerate(lines_of(file, whole=False, first=first + 1), first):
                self._insert(number, line.start, line.result())
                position = line.end
        self._inode, self._position = inode, position

    def _insert(self, number: int, position: int, result: Result) -> None:
        source, time = result.source, result.time
        until = None if time is None or result.duration is None else round(time + result.duration, 4)
        row = number, position, source, time, until, result.error is not None
        self._database.execute("INSERT INTO results VALUES (?, ?, ?, ?, ?, ?)", row)
        for found in result.at_least(0):
            key = subject_of(result, found)
            hit = number, key, found.brand, found.score, *_counting(self._judged.get(key), found)
            self._database.execute("INSERT INTO hits VALUES (?, ?, ?, ?, ?, ?)", hit)

    def _read_decisions(self, decisions: Decisions) -> None:
        current = decisions.by_subject  # Each change replaces the dictionary.
        if current is self._judged:
            return
        for key in current.keys() | self._judged.keys():
            if (decision := current.get(key)) != self._judged.get(key):
                rows = self._database.execute("SELECT rowid, found_as, score FROM hits WHERE subject = ?", [key])
                changes = [(*_counting(decision, Detection(brand, score, _NO_BOX)), row) for row, brand, score in rows]
                self._database.executemany("UPDATE hits SET counts_as = ?, counting_score = ? WHERE rowid = ?", changes)
        self._judged = current


def _counting(decision: Decision | None, found: Detection) -> tuple[str | None, float]:
    judged = decision.judge(found) if decision else found
    return (judged.brand, judged.score) if judged else (None, found.score)
