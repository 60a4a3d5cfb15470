"""What `find` returns, and how it shows itself in a notebook."""

import base64
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from html import escape
from itertools import islice
from typing import Any

from PIL import Image

from logoscope.core.detections import Result
from logoscope.core.hit_table import COLUMNS, table_rows
from logoscope.media.photos import Photo
from logoscope.search.hit_pictures import hit_picture

_SHOWN_ROWS, _SHOWN_PICTURES = 20, 6
_SHOWN_COLUMNS = ("source", "time", "brand", "score", "x0", "y0", "x1", "y1", "mention", "error")


@dataclass(frozen=True)
class SearchOrigin:
    """The `Origin` of a search's results."""

    brands: Sequence[str]
    picture: Callable[[Result], Photo]

    def draw(self, result: Result) -> Image.Image:
        return Image.fromarray(hit_picture(result, self.picture(result)))


class Results(list[Result]):
    """A list with a `Result` for each photo and sampled frame."""

    def table(self) -> list[dict[str, Any]]:
        """The rows of `detections.csv`: one for each hit, mention and unreadable file."""
        return [dict(zip(COLUMNS, row, strict=True)) for result in self for row in table_rows(result)]

    def to_pandas(self) -> Any:
        """The `table` as a `pandas.DataFrame`. pandas is not installed with Logoscope."""
        import pandas

        return pandas.DataFrame(self.table(), columns=list(COLUMNS)).astype({"track": "Int64"})

    def _repr_html_(self) -> str:
        with_hits = [result for result in self if result.detections]
        rows = Results(islice((one for one in self if any(table_rows(one))), _SHOWN_ROWS + 1)).table()
        columns = [name for name in _SHOWN_COLUMNS if any(row[name] is not None for row in rows)]
        lines = [_cells("th", columns), *(_cells("td", [row[name] for name in columns]) for row in rows[:_SHOWN_ROWS])]
        pictures = (jpeg for result in with_hits[:_SHOWN_PICTURES] if (jpeg := result._repr_jpeg_()))
        return (
            f"<p>Results: {len(self):,}; with hits: {len(with_hits):,}."
            + f" The first {_SHOWN_ROWS} rows:" * (len(rows) > _SHOWN_ROWS)
            + f"</p><table>{''.join(lines)}</table>"
            + "".join(
                f'<img width="320" src="data:image/jpeg;base64,{base64.b64encode(one).decode()}">' for one in pictures
            )
        )


def _cells(tag: str, values: Sequence[object]) -> str:
    return f"<tr>{''.join(f'<{tag}>{escape(str(value)) * (value is not None)}</{tag}>' for value in values)}</tr>"
