import runpy
from pathlib import Path

import pytest
from PIL import Image

from logoscope.datasets.split import own_split
from logoscope.datasets.write import write_labels

RECIPE = runpy.run_path(str(Path(__file__).parents[2] / "recipes/dsfp_ga.py"))


@pytest.fixture
def flickrlogos(tmp_path):
    for brand, count in (("HP", 6), ("adidas", 3), ("no-logo", 2)):
        (photos := tmp_path / "classes/jpg" / brand).mkdir(parents=True)
        (masks := tmp_path / "classes/masks" / brand.lower()).mkdir(parents=True)
        for index in range(count):
            Image.new("RGB", (60, 40)).save(photos / f"{index}.jpg")
            (masks / f"{index}.jpg.bboxes.txt").write_text("x y width height\r\n" + "5 6 20 10\r\n" * (1 + index % 2))
    return RECIPE["load"]("flickrlogos-32", tmp_path)


def test_flickrlogos_is_read_and_split_as_in_the_paper(flickrlogos):
    assert flickrlogos.brands == ("HP", "adidas")
    assert [len(own_split(flickrlogos, split).samples) for split in ("train", "test")] == [6, 3]
    assert [box for sample in flickrlogos.samples for box in sample.boxes.tolist()] == [[5, 6, 25, 16]] * 13


def test_a_sets_own_split_is_kept(flickrlogos, tmp_path):
    write_labels(flickrlogos, "voc", tmp_path / "voc")
    assert len(own_split(RECIPE["load"]("logodet-3k", tmp_path / "voc"), "test").samples) == 3


def test_the_subset_has_the_commonest_brands(flickrlogos):
    subset = RECIPE["commonest"](flickrlogos, 1)
    assert (subset.brands, len(subset.samples)) == (("HP",), 6)
