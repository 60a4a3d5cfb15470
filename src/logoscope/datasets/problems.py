"""What is wrong with a set of labels."""

from collections import defaultdict
from dataclasses import dataclass, field

from logoscope.core.errors import LogoscopeError
from logoscope.datasets.zipped import as_named

_ERRORS_SHOWN = 5


@dataclass(frozen=True, slots=True)
class Problem:
    source: str  # the file, and the place in it
    cause: str

    def __str__(self) -> str:
        return f"{self.source}: {self.cause}"


@dataclass
class Problems:
    """`errors` can't be put right without guessing; `notes` were put right, or are harmless."""

    errors: list[Problem] = field(default_factory=list)
    notes: list[Problem] = field(default_factory=list)

    def error(self, source: object, cause: str) -> None:
        self.errors.append(Problem(as_named(source), as_named(cause)))

    def note(self, source: object, cause: str) -> None:
        self.notes.append(Problem(as_named(source), as_named(cause)))

    def raise_errors(self, rest: str = "`logoscope data check` lists them all") -> None:
        """Raises with the first few errors. `rest` says what to do about the others."""
        if self.errors:
            lines = [str(problem) for problem in self.errors[:_ERRORS_SHOWN]]
            if more := len(self.errors) - len(lines):
                lines.append(f"and {more:,} more; {rest}")
            raise LogoscopeError("\n".join(lines))

    def summary(self) -> tuple[str, ...]:
        """A line for each kind of note, and for each error, whose picture was left out."""
        sources = defaultdict(list)
        for problem in self.notes:
            sources[problem.cause].append(problem.source)
        return (
            *(f"{at[0]}{f' and {len(at) - 1:,} more' if at[1:] else ''}: {cause}" for cause, at in sources.items()),
            *(f"left out {problem}" for problem in self.errors),
        )
