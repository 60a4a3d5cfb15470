"""The docs' sheets of named logos, and the wordmarks that the second style learns from.

python recipes/named_sheets.py wordmarks DATA/pool FOLDER
python recipes/named_sheets.py samples docs/images/named-samples.png [--model RUN]
python recipes/named_sheets.py wildness docs/images/named-wildness.png
"""

import argparse
import shutil
from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageOps

from logoscope.generator.logos import read_logos
from logoscope.generator.named.sampling import NamedGenerator
from logoscope.generator.sampling import GeneratedLogo

NAMES = "Ashen Tide", "Wolfspire", "Hollow Crown", "Vexmoor"
CELL, RIM = (360, 190), 16
WIDE, EVERY = (3.2, 8), 6


def write_sheet(logos: Sequence[GeneratedLogo], columns: int, path: Path) -> None:
    cells = []
    for logo in logos:
        left, top, width, height = cv2.boundingRect(logo.rgba[..., 3])
        cropped = Image.fromarray(logo.pixels[top : top + height, left : left + width])
        cells.append(ImageOps.expand(ImageOps.pad(cropped, CELL, color=logo.ground), RIM, logo.ground))
    rows = [np.hstack(cells[start : start + columns]) for start in range(0, len(cells), columns)]
    Image.fromarray(np.vstack(rows)).quantize(128).save(path, optimize=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", choices=("wordmarks", "samples", "wildness"))
    parser.add_argument("paths", type=Path, nargs="+")
    parser.add_argument("--model", type=Path)
    options = parser.parse_args()
    out = options.paths[-1]
    if options.what == "wordmarks":
        out.mkdir(parents=True)
        for logo in [logo for logo in read_logos(options.paths[0]) if WIDE[0] < logo.look.aspect < WIDE[1]][::EVERY]:
            shutil.copyfile(options.paths[0] / logo.name, out / logo.name)
    elif options.what == "samples":
        generators = [NamedGenerator(name, options.model) for name in NAMES]
        write_sheet([generators[number % 4].sample(number) for number in range(20)], 4, out)
    else:
        levels = 0, 0.25, 0.5, 1
        logos = [NamedGenerator(name, wildness=level).sample(at) for at, name in enumerate(NAMES) for level in levels]
        write_sheet(logos, len(levels), out)


if __name__ == "__main__":
    main()
