"""Reading the CSV of TensorFlow's object detection, a row for each box, as Roboflow exports it."""

import csv
import io
from pathlib import Path

from logoscope.datasets.documents import read_text
from logoscope.datasets.draft import Draft, DraftBox, Drafts, brand_name, number, stated_size
from logoscope.datasets.labelled import Split
from logoscope.datasets.locate import locator, picture_name
from logoscope.datasets.problems import Problems

_CORNERS = ("xmin", "ymin", "xmax", "ymax")
TABLE_MARK = r"\A" + "".join(rf"(?=.*\b{column}\b)" for column in ("filename", "class", *_CORNERS))


def table_drafts(path: Path, split: Split | None, problems: Problems) -> Drafts:
    text = read_text(path)
    try:
        dialect = csv.Sniffer().sniff(text.partition("\n")[0], ",;\t")
        table = csv.DictReader(io.StringIO(text, newline=""), delimiter=dialect.delimiter, skipinitialspace=True)
        rows = [(table.line_num, row) for row in table if any(row.values())]
    except csv.Error as error:
        raise ValueError(f"it is not valid CSV ({error})") from error
    locate = locator(path, list(dict.fromkeys(picture_name(row.get("filename")) for _, row in rows)))
    drafts: dict[str, Draft] = {}
    for line, row in rows:
        if (name := row["filename"]) not in drafts:
            size = stated_size(row.get("width"), row.get("height"))
            drafts[name] = Draft(f"{path}, {name}", locate(name), size, split)
        with drafts[name].reading(problems, place := f"line {line}"):
            left, top, right, bottom = (number(row.get(column), column) for column in _CORNERS)
            drafts[name].boxes.append(DraftBox(place, brand_name(row.get("class")), (left, top, right, bottom)))
    return [], list(drafts.values())
