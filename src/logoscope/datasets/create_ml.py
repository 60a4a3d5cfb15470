"""Reading Create ML's JSON, as labelImg and Roboflow write it. A box is its centre and size, in pixels."""

from pathlib import Path

from logoscope.datasets.documents import objects_in, read_json
from logoscope.datasets.draft import Draft, DraftBox, Drafts, brand_name, number
from logoscope.datasets.labelled import Split
from logoscope.datasets.locate import locator, picture_name
from logoscope.datasets.outlines import centred
from logoscope.datasets.problems import Problems


def create_ml_drafts(path: Path, split: Split | None, problems: Problems) -> Drafts:
    entries = objects_in(read_json(path), "images")
    names = [picture_name(entry.get("image")) for entry in entries]
    locate, drafts = locator(path, names), []
    for entry, name in zip(entries, names, strict=True):
        draft = Draft(f"{path}, {name}", locate(name), split=split)
        for position, box in enumerate(objects_in(entry.get("annotations"), "annotations"), 1):
            with draft.reading(problems, place := f"annotation {position}"):
                if not isinstance(stated := box.get("coordinates"), dict):
                    raise ValueError('it has no "coordinates"')
                corners = centred(*(number(stated.get(key), key) for key in ("x", "y", "width", "height")))
                draft.boxes.append(DraftBox(place, brand_name(box.get("label")), corners))
        drafts.append(draft)
    return [], drafts
