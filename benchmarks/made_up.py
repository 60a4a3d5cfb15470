"""Brands that no model can know, and words one letter away from theirs: python benchmarks/made_up.py DATA

It uses only what release 0.2.0 has too, so that the two can be compared.
"""

import argparse
import json
import string
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

import logoscope
from logoscope.evaluation.evaluate import evaluate
from logoscope.media.photos import read_photo
from logoscope.synthesis import invent
from logoscope.synthesis.camera import photograph
from logoscope.synthesis.chance import log_uniform, pick
from logoscope.synthesis.grounds import any_ground
from logoscope.synthesis.scene import Scene

BRANDS, SCENES, LOOK_ALIKES = 24, 150, 4
FONTS = Path("/usr/share/fonts/truetype")


def wordmark(text: str, number: int, fonts: list[Path]) -> invent.Mark:
    rng = np.random.default_rng([99, number])
    return invent.Mark.from_mask(invent.lettering(rng, pick(rng, (str.upper, str.title))(text), pick(rng, fonts)))


def write_scenes(work: Path, rng, grounds: list, names: list[str], marks: dict[int, invent.Mark], sides: tuple) -> Path:
    """Returns their labels. `marks` are by their brands' places in `names`."""
    images, boxes = [], []
    for number in range(SCENES):
        scene = Scene(any_ground(rng, grounds, 384, 512, 0.8), rng, strict=True)
        for brand in rng.permutation(list(marks))[:3].tolist():
            if placed := scene.add(marks[brand], log_uniform(rng, *sides)):
                left, top, right, bottom = placed.box.tolist()
                box = [left, top, right - left, bottom - top]
                boxes.append({"id": len(boxes), "image_id": number, "category_id": brand, "bbox": box})
        Image.fromarray(photograph(scene.picture, rng)).save(work / f"{number}.png")
        images.append({"id": number, "file_name": f"{number}.png", "width": 512, "height": 384})
    brands = [{"id": number, "name": names[number]} for number in marks]
    (work / "labels.json").write_text(json.dumps({"images": images, "annotations": boxes, "categories": brands}))
    return work / "labels.json"


def main(data: Path, work: Path) -> None:
    rng = np.random.default_rng(2027)
    fonts = sorted(
        path for family in ("dejavu", "liberation", "open-sans") for path in FONTS.glob(f"{family}/*Bold*.ttf")
    )
    grounds = [read_photo(path).pixels for path in sorted(data.glob("no-logo/*"))]
    words = (word for word in iter(lambda: invent.word(rng), None) if 4 < len(word) < 11 and word.islower())
    names, marks = [next(words) for _ in range(BRANDS)], []
    for folder in ("logos", "look-alikes"):
        (work / folder).mkdir()
    for number, name in enumerate(names):
        symbol, letters = invent.Mark.from_mask(invent.symbol(rng)), wordmark(name, number, fonts)
        marks.append((letters, invent.lockup(rng, symbol, letters), symbol)[number % 3])
        Image.fromarray(marks[-1].rgba).save(work / f"logos/{name}.png")
        for copy in range(LOOK_ALIKES * (number % 3 == 0)):
            at = rng.integers(len(name))
            other = name[:at] + pick(rng, string.ascii_lowercase.replace(name[at], "")) + name[at + 1 :]
            rgba = np.pad(wordmark(other, number, fonts).rgba, ((80, 80), (80, 80), (0, 0)))
            Image.fromarray(rgba).save(work / f"look-alikes/{name}-{copy}-{other}.png")
    gallery = logoscope.enroll(work / "logos")
    reset = {at: wordmark(name, BRANDS + at, fonts) for at, name in enumerate(names) if at % 3 < 2}
    for label, shown, sides in (
        ("as enrolled, 40 to 200 px", dict(enumerate(marks)), (40, 200)),
        ("as enrolled, 24 to 60 px", dict(enumerate(marks)), (24, 60)),
        ("the name alone, set anew, 60 to 200 px", reset, (60, 200)),
    ):
        scores = evaluate(gallery, write_scenes(work, rng, grounds, names, shown, sides)).scores
        default = scores.at_threshold
        print(f"{label}: mAP50 {scores.map50:.1%}, recall {default.recall:.1%}, precision {default.precision:.1%}")
    results = logoscope.find(gallery, work / "look-alikes")
    hits = [Path(result.source).stem for result in results if result.detections]
    print(f"look-alike words that are hits: {len(hits)} of {len(results)}", *hits)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    with tempfile.TemporaryDirectory() as scratch:
        main(parser.parse_args().data, Path(scratch))
