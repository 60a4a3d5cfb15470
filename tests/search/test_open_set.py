"""The shipped weights on the examples."""

import io
from dataclasses import replace

import cv2
import numpy as np
import pytest
from PIL import Image

from logoscope import find
from logoscope.core.boxes import as_boxes, iou
from logoscope.evaluation.evaluate import evaluate
from logoscope.media.artwork import read_artwork
from logoscope.media.crops import fit
from logoscope.media.photos import read_photo
from logoscope.recognition.name.calibration import Calibration
from logoscope.search.open_set import GallerySpotter


def test_the_example_logos_are_found_once_each_and_nothing_else(example_gallery, examples):
    scores = evaluate(example_gallery, examples / "labels.json").scores.at_threshold
    assert scores.precision == 1
    assert scores.recall == 1


@pytest.mark.parametrize("form", ["white.png", "black.png", "on-white.jpg", "on-navy.jpg"])
def test_any_form_of_the_artwork_finds_the_logo(examples, example_gallery, tmp_path, form):
    alpha = Image.fromarray(np.pad(read_artwork(examples / "logos/velquo.svg")[..., 3], 300))
    artwork = Image.new("RGB", alpha.size, "white" if form in ("white.png", "on-navy.jpg") else "black")
    if form.endswith("png"):
        artwork.putalpha(alpha)
    else:
        artwork = Image.composite(artwork, Image.new("RGB", alpha.size, form[3:-4]), alpha)
    artwork.save(tmp_path / form)
    expected = [
        sum(hit.brand == "velquo" for hit in one.detections) for one in find(example_gallery, examples / "photos")
    ]
    assert [len(result.detections) for result in find(tmp_path / form, examples / "photos")] == expected
    assert sum(expected) > 0


def test_a_small_logo_in_a_24_megapixel_photo_is_found_in_upright_pixels(examples, example_gallery, tmp_path):
    photo = Image.fromarray(cv2.resize(read_photo(examples / "photos/launch.jpg").pixels[:150, :225], (6000, 4000)))
    alpha = Image.fromarray(fit(read_artwork(examples / "logos/zumbrik.svg")[..., 3], 100))
    photo.paste("white", (4500, 900), alpha)
    exif = Image.Exif()
    exif[0x0112] = 6
    photo.transpose(Image.Transpose.ROTATE_90).save(tmp_path / "large.jpg", exif=exif)
    (result,) = find(example_gallery, tmp_path / "large.jpg")
    assert (result.width, result.height) == (6000, 4000)
    truth = as_boxes([4500, 900, 4500 + alpha.width, 900 + alpha.height])
    assert [hit.brand for hit in result.detections if iou(as_boxes(hit.box), truth) > 0.6] == ["zumbrik"]


def test_boxes_are_steady_between_a_picture_and_its_jpeg(example_gallery, examples):
    overlaps = []
    for path in sorted((examples / "photos").iterdir()):
        Image.open(path).save(copy := io.BytesIO(), "JPEG", quality=80)
        results = find(example_gallery, [path, copy.getvalue()])
        first, second = (as_boxes([hit.box for hit in result.detections]) for result in results)
        overlaps += iou(first, second).max(axis=1, initial=0).tolist()
    # The bird on the wall, with mortar showing through it, is near the threshold and may be lost.
    assert overlaps.count(0) <= 1 and min(filter(None, overlaps)) > 0.8 and np.median(overlaps) > 0.93


def test_thorough_keeps_every_hit_of_the_default(example_gallery, examples):
    default, thorough = (
        find(example_gallery, examples / "photos", effort=effort) for effort in ("balanced", "thorough")
    )
    for less, more in zip(default, thorough, strict=True):
        for hit in less.detections:
            assert any(own.brand == hit.brand and own.score >= hit.score for own in more.detections)


def test_the_fingerprint_covers_the_calibration(example_gallery):
    shipped = Calibration.load()
    spotters = (
        GallerySpotter(example_gallery, calibration=one) for one in (shipped, replace(shipped, shape=shipped.shape + 1))
    )
    assert len({spotter.fingerprint for spotter in spotters}) == 2
