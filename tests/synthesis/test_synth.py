"""The `synth` command and the API under it."""

import json
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image
from pycocotools.coco import COCO

from logoscope.core.boxes import mask_box
from logoscope.core.errors import LogoscopeError
from logoscope.datasets.read import has_labels, read_labels
from logoscope.media.discovery import logo_files, photo_files
from logoscope.synthesis.backgrounds import Backgrounds
from logoscope.synthesis.brands import read_brands
from logoscope.synthesis.compose import open_preset, preview_scenes
from logoscope.synthesis.dataset import write_scenes
from logoscope.synthesis.settings import SceneSettings


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def synth(cli, logos, backgrounds, out):
    def run(*options, count=8, out=out):
        return cli("synth", logos, "--backgrounds", backgrounds, "--count", count, "--out", out, *options)

    return run


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.filterwarnings("ignore::DeprecationWarning:pycocotools")
@pytest.mark.parametrize("preset", ["real", "random"])
def test_boxes_masks_and_segmentations_agree(synth, out, preset):
    assert synth("--masks", "--preset", preset).code == 0
    assert sorted(path.name for path in out.iterdir()) == [
        ".written-synth.jsonl",
        "annotations.json",
        "contact-sheet.jpg",
        "images",
        "masks",
    ]
    coco = COCO(out / "annotations.json")
    assert len(coco.imgs) == 8 and [brand["name"] for brand in coco.cats.values()] == ["abc", "xyz"]
    for index, image in enumerate(coco.imgs.values()):
        assert Image.open(out / image["file_name"]).size == (image["width"], image["height"]) == (360, 270)
        instances, own = np.asarray(Image.open(out / f"masks/{index:06d}.png")), coco.imgToAnns[image["id"]]
        assert own[0]["category_id"] == index % 2 + 1 and instances.max() == len(own)
        for number, annotation in enumerate(own, 1):
            left, top, width, height = annotation["bbox"]
            assert mask_box(instances == number) == (left, top, left + width, top + height)
            assert np.array_equal(coco.annToMask(annotation), instances == number)


@pytest.mark.parametrize("layout", ["voc", "yolo"])
def test_other_layouts_read_back_as_the_same_set(synth, tmp_path, out, layout):
    synth()
    synth("--to", layout, "--masks", out=tmp_path / layout)
    expected, written = read_labels(out), read_labels(tmp_path / layout)
    for first, second in zip(expected.samples, written.samples, strict=True):
        assert first.boxes == pytest.approx(second.boxes, abs=0.01)
        assert [expected.brands[at] for at in first.labels] == [written.brands[at] for at in second.labels]


def test_files_depend_on_the_seed_and_not_on_the_workers(synth, backgrounds, tmp_path):
    (backgrounds / "1.jpg").write_bytes(b"no photo")
    runs = {"one": (1, 5), "two": (2, 5), "other": (1, 6)}
    for name, (workers, seed) in runs.items():
        outcome = synth("--workers", workers, "--seed", seed, "--size", 128, count=70, out=tmp_path / name)
        assert outcome.code == 0 and "1.jpg" in outcome.err
    assert contents(tmp_path / "one") == contents(tmp_path / "two") != contents(tmp_path / "other")


@pytest.mark.parametrize(
    ("size", "orientation", "expected"),
    [((6000, 4000), 1, (1024, 683)), ((600, 400), 6, (400, 600)), ((1, 1), 1, (320, 320)), ((900, 3), 1, (320, 160))],
)
@pytest.mark.parametrize("preset", ["real", "random"])
def test_backgrounds_of_any_size_and_orientation(logos, tmp_path, size, orientation, expected, preset):
    (folder := tmp_path / "odd").mkdir()
    exif = Image.Exif()
    exif[0x0112] = orientation
    Image.new("L", size, 150).save(folder / "a.JPG", exif=exif)
    scene = open_preset(logos, folder, SceneSettings(preset)).draw(np.random.default_rng(0))
    assert scene.photo().shape[1::-1] == expected and len(scene.boxes)


def test_backgrounds_are_kept_only_up_to_the_cache_size(backgrounds):
    photos = Backgrounds(sorted(backgrounds.iterdir()), 1024, cache_bytes=400_000)
    first, again = ([photos.draw(np.random.default_rng(0), [path]) for path in photos.paths] for _ in range(2))
    assert [one is other for one, other in zip(first, again, strict=True)] == [True, False, False]


@pytest.mark.parametrize(("broken", "message"), [(False, "no background photos"), (True, "no background can be read")])
def test_no_usable_background_is_an_error_that_leaves_nothing(synth, backgrounds, out, broken, message):
    for path in backgrounds.iterdir():
        path.write_bytes(path.read_bytes()[:900]) if broken else path.unlink()
    outcome = synth()
    assert outcome.code == 2 and message in outcome.err
    assert not list(out.glob("*"))


def test_a_logo_too_faint_to_show_is_named_also_from_a_worker(synth, logos, rgba, out):
    Image.fromarray(np.minimum(rgba, np.uint8([255, 255, 255, 30]))).save(logos / "faint.png")
    outcome = synth("--workers", 2, "--size", 128, count=200)
    assert outcome.code == 2 and "faint.png" in outcome.err
    assert not list(out.glob("*"))


def test_opaque_artwork_is_cut_out_of_a_plain_ground(tmp_path, rgba, mark):
    Image.alpha_composite(Image.new("RGBA", (220, 80), "white"), Image.fromarray(rgba)).convert("RGB").save(
        tmp_path / "abc.jpg", quality=90
    )
    (artwork,) = read_brands(tmp_path / "abc.jpg")["abc"]
    assert artwork.mark.rgba.shape == pytest.approx(mark.rgba.shape, abs=2)
    assert artwork.mark.rgba[..., 3].mean() == pytest.approx(mark.rgba[..., 3].mean(), rel=0.12)


def test_each_ambiguous_file_is_named_unless_its_ground_is_kept(synth, logos, backgrounds):
    for name in ("first.jpg", "second.jpg"):
        (logos / name).write_bytes((backgrounds / "0.jpg").read_bytes())
    outcome = synth()
    assert outcome.code == 2 and all(words in outcome.err for words in ("first.jpg", "second.jpg", "no plain ground"))
    assert synth("--keep-ground").code == 0


def test_a_logo_drawn_in_colours_alone_is_never_printed_as_a_blank(tmp_path, mark):
    flag = np.zeros((100, 130, 4), np.uint8)
    flag[20:80, 20:110] = np.repeat([(0, 150, 0, 255), (255, 255, 255, 255), (220, 0, 0, 255)], 30, axis=0)
    Image.fromarray(flag).save(tmp_path / "flag.png")
    preset, rng = open_preset(tmp_path / "flag.png", None, SceneSettings(per_scene=1)), np.random.default_rng(0)
    assert not mark.needs_colours
    for scene in (preset.draw(rng) for _ in range(20)):
        red, green, _ = scene.exposed[scene.instances() > 0].astype(int).T
        assert np.ptp(np.percentile(red - green, [15, 85])) > 30


def test_an_earlier_set_is_never_overwritten(synth, out):
    synth(count=2)
    before, outcome = contents(out), synth("--seed", 1)
    assert outcome.code == 2 and "not an empty folder" in outcome.err and contents(out) == before


def test_scenes_among_the_logos_are_neither_a_brand_nor_their_labels(logos):
    write_scenes(open_preset(logos, None, SceneSettings(size=96)), 2, logos / "scenes", masks=True)
    assert list(logo_files(logos)) == ["abc", "xyz"]
    assert not has_labels(logos) and has_labels(logos / "scenes")
    assert [path.name for path in photo_files(logos / "scenes")] == ["000000.jpg", "000001.jpg"]


def test_an_interrupted_run_leaves_nothing(logos, out):
    def interrupt(done):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        write_scenes(open_preset(logos, None, SceneSettings(size=96)), 50, out, report=interrupt)
    assert not list(out.iterdir())


@pytest.mark.parametrize("setting", [{"size": 10}, {"per_scene": 0}, {"own_colours": float("nan")}, {"preset": "x"}])
def test_settings_out_of_range_are_refused(setting):
    with pytest.raises(LogoscopeError, match=next(iter(setting))):
        SceneSettings(**setting)


def test_previews_need_no_backgrounds(rgba):
    scenes = preview_scenes(rgba, "abc", count=3, size=200)
    assert [scene.photo().shape for scene in scenes] == [(150, 200, 3)] * 3
    assert all(len(scene.boxes) for scene in scenes) and len({scene.exposed.tobytes() for scene in scenes}) == 3


def test_synth_imports_no_pytorch(logos, out):
    code = "import sys; sys.modules['torch'] = None; from logoscope.cli.main import main; main()"
    subprocess.run([sys.executable, "-c", code, "synth", logos, "--count", "1", "--out", out], check=True)
    assert len(json.loads((out / "annotations.json").read_bytes())["images"]) == 1


def test_distractors_change_the_scene_and_get_no_label(logos, backgrounds):
    bare, busy = (
        open_preset(logos, backgrounds, SceneSettings(distractors=count)).draw(np.random.default_rng(0))
        for count in (0, 30)
    )
    assert np.array_equal(bare.boxes, busy.boxes)
    assert not np.array_equal(bare.photo(), busy.photo())
