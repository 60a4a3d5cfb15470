"""The Python side of width.py, which runs it as: width_python.py FUNCTION OUT ARGUMENT...

Each function imports what it needs and returns the call to be timed. The script prints a line, and waits for one,
before and after that call.
"""

import sys
from pathlib import Path


def find(out, gallery, inputs):
    from logoscope import find

    return lambda: find(gallery, inputs, out)


def enroll(out, logos):
    from logoscope import enroll

    return lambda: enroll(logos, out)


def report(out, run, _):
    from logoscope.exposure.report import write_report

    return lambda: write_report(run, out=out)


def synth(out, logos, count):
    from logoscope.core.parallel import core_count
    from logoscope.synthesis.compose import open_preset
    from logoscope.synthesis.dataset import write_scenes
    from logoscope.synthesis.settings import SceneSettings

    return lambda: write_scenes(open_preset(logos, None, SceneSettings(size=512)), count, out, workers=core_count())


def train(out, labels, steps):
    """Without the export that ends the command, which has a row of its own."""
    from logoscope.datasets.read import read_labels
    from logoscope.training.detector import train_on_labels
    from logoscope.training.loop import Budget

    return lambda: train_on_labels(read_labels(labels, decode_pictures=True), out, Budget(steps), export=False)


def export(out, model):
    from logoscope.training.detector.export import export_detector

    return lambda: export_detector(model, out)


def evaluate(out, gallery, labels):
    from logoscope.evaluation.evaluate import evaluate

    return lambda: evaluate(gallery, labels, out)


def label(out, gallery, photos):
    from logoscope.search.label import label_photos

    return lambda: label_photos(gallery, [photos], out)


def stats(_, labels):
    from logoscope.datasets.read import read_labels
    from logoscope.datasets.stats import describe

    return lambda: describe(read_labels(labels, open_pictures=False))


def check(_, labels):
    from logoscope.datasets.check import check_labels

    return lambda: check_labels(labels)


def convert(out, labels):
    from logoscope.datasets.convert import convert_labels

    return lambda: convert_labels(labels, "yolo", out)


def gan_sample(out, count):
    from logoscope.generator.sampling import LogoGenerator, save_samples

    return lambda: save_samples(LogoGenerator().samples(count), out)


def gan_train(out, logos, steps):
    from logoscope.generator.logos import read_logos
    from logoscope.training.generator import train_generator
    from logoscope.training.loop import Budget

    return lambda: train_generator(read_logos(logos), out, Budget(steps))


def gan_evaluate(_, logos, count):
    from logoscope.evaluation.generation import Judge
    from logoscope.generator.logos import read_logos
    from logoscope.generator.sampling import LogoGenerator
    from logoscope.metrics.generation_features import FeatureNetworks
    from logoscope.training.loop import make_accelerator

    return lambda: Judge(read_logos(logos), FeatureNetworks(make_accelerator())).score(LogoGenerator(), count)


def pause():
    print(flush=True)
    sys.stdin.readline()


if __name__ == "__main__":
    call = globals()[sys.argv[1]](*(int(word) if word.isdecimal() else Path(word) for word in sys.argv[2:]))
    pause()
    call()
    pause()
