"""Trains the shipped generator: python recipes/generator.py DATA OUT

It learns from all the band logos and is then tuned on the metal wordmarks. A run that is cut off goes on where it
stopped. OUT/metal then holds the three `generator.*` files of src/logoscope/weights, and samples.png for the docs.
"""

import argparse
from pathlib import Path

from PIL import Image

from logoscope.cli.training_progress import training_progress
from logoscope.generator.config import PRESETS, customised
from logoscope.generator.logos import read_logos
from logoscope.generator.sampling import LogoGenerator
from logoscope.media.drawing import contact_sheet
from logoscope.training.generator import train_generator
from logoscope.training.loop import Budget

WORDMARK_ASPECT = 1.5  # Squarer logos are mostly emblems, which this little training does not learn.


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--minutes", type=float, nargs=2, default=(30, 6), help="for all the logos, and for the metal")
    options = parser.parse_args()
    bands, metal = options.out / "bands", options.out / "metal"

    with training_progress("all bands") as report:
        train_generator(
            read_logos(options.data / "bands"),
            bands,
            Budget(minutes=options.minutes[0]),
            report=report,
            from_scratch=True,
        )
    with training_progress("metal") as report:
        logos = [logo for logo in read_logos(options.data / "bands/metal") if logo.look.aspect >= WORDMARK_ASPECT]
        gentle = customised(PRESETS["lite"], rate_factor=0.6)
        train_generator(logos, metal, Budget(minutes=options.minutes[1]), gentle, start=bands, report=report)
    sheet = contact_sheet([sample.pixels for sample in LogoGenerator(metal, 144).samples(64)], cell=144)
    Image.fromarray(sheet).quantize(128).save(metal / "samples.png", optimize=True)


if __name__ == "__main__":
    main()
