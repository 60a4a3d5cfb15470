import io
import os
import struct
import sys
import zlib
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageCms

from logoscope.core.errors import UnreadableFileError
from logoscope.media import decoding
from logoscope.media.photos import photo_size, read_photo

COLOURS = np.array([[(200, 30, 30), (30, 180, 60)], [(40, 60, 210), (230, 220, 90)]], np.uint8)
UPRIGHT = COLOURS.repeat(32, 0).repeat(48, 1)
NOISY = np.random.default_rng(0).integers(0, 256, (64, 96, 3), np.uint8)
STORED = {
    1: UPRIGHT,
    2: UPRIGHT[:, ::-1],
    3: UPRIGHT[::-1, ::-1],
    4: UPRIGHT[::-1],
    5: UPRIGHT.swapaxes(0, 1),
    6: np.rot90(UPRIGHT),
    7: UPRIGHT[::-1, ::-1].swapaxes(0, 1),
    8: np.rot90(UPRIGHT, -1),
}


def saved(picture, encoding, **options):
    buffer = io.BytesIO()
    (picture if isinstance(picture, Image.Image) else Image.fromarray(picture)).save(buffer, encoding, **options)
    return buffer.getvalue()


def png(width, height, depth, colour_type, rows, transparent=None):
    return (
        b"\x89PNG\r\n\x1a\n"
        + chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, depth, colour_type, 0, 0, 0))
        + (chunk(b"tRNS", transparent) if transparent else b"")
        + chunk(b"IDAT", zlib.compress(b"".join(b"\0" + row for row in rows)))
        + chunk(b"IEND", b"")
    )


def assert_upright(data, long_side=None):
    photo = read_photo(data, long_side)
    rows, columns = photo.pixels.shape[:2]
    assert (photo.width, photo.height) == photo_size(data) == (96, 64)
    assert photo.pixels.dtype == np.uint8 and photo.pixels.flags.writeable and photo.pixels.flags.c_contiguous
    np.testing.assert_allclose(photo.pixels[rows // 4 :: rows // 2, columns // 4 :: columns // 2], COLOURS, atol=12)


def cause(source):
    with pytest.raises(UnreadableFileError) as caught:
        read_photo(source)
    return caught.value.cause


@pytest.mark.parametrize(
    ("encoding", "mode"),
    [
        *[(name, "RGB") for name in ("JPEG", "PNG", "WEBP", "AVIF", "TIFF", "BMP", "JPEG2000", "PPM", "TGA", "QOI")],
        *[(name, "CMYK") for name in ("JPEG", "TIFF")],
        *[(name, "P") for name in ("PNG", "GIF", "BMP", "TIFF")],
        *[(name, "RGBA") for name in ("PNG", "WEBP", "TIFF")],
        ("TIFF", "LAB"),
    ],
)
@pytest.mark.parametrize("long_side", [None, 48])
def test_every_form_gives_the_same_picture(encoding, mode, long_side):
    image = Image.fromarray(UPRIGHT)
    assert_upright(saved(image.quantize(4) if mode == "P" else image.convert(mode), encoding), long_side)


@pytest.mark.parametrize("encoding", ["JPEG", "PNG", "WEBP", "TIFF", "AVIF", "HEIF"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_orientation_is_applied_once(encoding, orientation):
    if encoding == "HEIF":
        pytest.importorskip("pillow_heif").register_heif_opener()
    exif = Image.Exif()
    exif[0x0112] = orientation
    data = saved(STORED[orientation], encoding, exif=exif.tobytes())
    assert_upright(data)
    assert_upright(data, long_side=48)


def test_progressive_jpegs_and_ones_with_a_trailer_are_read():
    assert_upright(saved(UPRIGHT, "JPEG", progressive=True), long_side=24)
    assert_upright(saved(UPRIGHT, "JPEG") + b"a motion photo's video", long_side=24)


def chunk(kind, body, flaw=0):
    return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body) ^ flaw)


LONG_TEXT = chunk(b"zTXt", b"XMP\0\0" + zlib.compress(bytes(3 << 20)))
FLAWS = {
    "no end marker": ("JPEG", {}, lambda data: data[:-2]),
    "half an end marker": ("JPEG", {}, lambda data: data[:-1]),
    "progressive, no end marker": ("JPEG", {"progressive": True}, lambda data: data[:-2]),
    "a stump of a profile": ("JPEG", {}, lambda data: data[:2] + b"\xff\xe2\0\x0eICC_PROFILE\0" + data[2:]),
    "a note's checksum": ("PNG", {}, lambda data: data[:33] + chunk(b"tEXt", b"a\0b", 1) + data[33:]),
    "a long note first": ("PNG", {}, lambda data: data[:33] + LONG_TEXT + data[33:]),
    "a long note last": ("PNG", {}, lambda data: data[:-12] + LONG_TEXT + data[-12:]),
    "a damaged profile": ("PNG", {}, lambda data: data[:33] + chunk(b"iCCP", b"a\0\1xx") + data[33:]),
    "cut in the last note": ("PNG", {}, lambda data: data[:-12] + LONG_TEXT[:20]),
    "cut in the metadata": ("WEBP", {"xmp": b"x" * 100}, lambda data: data[:-50]),
}


@pytest.mark.parametrize("flaw", FLAWS)
def test_a_flaw_outside_the_pixels_does_no_harm(flaw):
    encoding, options, spoil = FLAWS[flaw]
    whole = saved(NOISY, encoding, **options)
    assert photo_size(spoil(whole)) == (96, 64)
    np.testing.assert_allclose(read_photo(spoil(whole)).pixels, read_photo(whole).pixels, atol=2)


@given(st.sampled_from([{}, {"progressive": True}, {"restart_marker_rows": 1}]), st.floats(0.2, 0.99))
def test_a_jpeg_that_lacks_pixels_is_never_filled_in(options, share):
    whole = saved(NOISY, "JPEG", **options)
    assert "cut short" in cause(whole[: int(share * len(whole))])


def test_damaged_exif_is_ignored():
    assert_upright(saved(UPRIGHT, "JPEG", exif=b"Exif\0\0nonsense"))


@pytest.mark.parametrize("encoding", ["GIF", "TIFF", "MPO", "PNG", "WEBP"])
def test_the_first_of_several_pictures_is_read(encoding):
    assert_upright(saved(UPRIGHT, encoding, save_all=True, append_images=[Image.fromarray(NOISY)]))


@pytest.mark.parametrize("name", ["a.png", "b.JPG", "größe 写真.jpeg", "bare"])
def test_the_name_does_not_matter(tmp_path, name):
    (tmp_path / name).write_bytes(saved(UPRIGHT, "JPEG"))
    assert_upright(tmp_path / name)


@pytest.mark.parametrize(
    ("encoding", "value"),
    [
        ("JPEG", np.uint8(100)),
        ("PNG", np.uint16(100 * 257)),
        ("TIFF", np.uint16(100 * 257)),
        ("PPM", np.uint16(100 * 257)),
        ("TIFF", np.float32(100 / 255)),
    ],
)
def test_grey_of_any_depth_is_scaled(encoding, value):
    assert read_photo(saved(np.full((8, 8), value), encoding)).pixels[0, 0].tolist() == [100] * 3


@pytest.mark.parametrize(
    ("depth", "colour_type", "row", "transparent"),
    [
        (4, 0, b"\x63", b"\0\x03"),
        (16, 0, b"\x66\x66\x33\x33", b"\x33\x33"),
        (16, 2, b"\x66" * 6 + b"\x33" * 6, b"\x33" * 6),
    ],
)
def test_a_transparent_colour_works_at_every_depth(depth, colour_type, row, transparent):
    assert read_photo(png(2, 1, depth, colour_type, [row], transparent)).pixels.tolist() == [[[102] * 3, [255] * 3]]


@pytest.mark.parametrize(("left", "right", "ground"), [(0, 0, 255), (255, 255, 0), (0, 255, 128)])
def test_a_logo_on_transparency_stays_visible(left, right, ground):
    grey_alpha = np.zeros((40, 40, 2), np.uint8)
    grey_alpha[10:30, 5:15], grey_alpha[10:30, 25:35] = (left, 255), (right, 255)
    assert read_photo(saved(grey_alpha, "PNG")).pixels[20, [0, 10, 30], 0].tolist() == [ground, left, right]


def test_a_colour_profile_is_applied_and_a_damaged_one_ignored():
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = srgb.replace(b"rXYZ", b"....").replace(b"bXYZ", b"rXYZ").replace(b"....", b"bXYZ")
    assert_upright(saved(UPRIGHT[..., ::-1], "PNG", icc_profile=swapped))
    assert_upright(saved(UPRIGHT[..., ::-1], "JPEG", icc_profile=swapped))
    assert_upright(saved(UPRIGHT, "JPEG", icc_profile=b"nonsense"))
    assert_upright(saved(Image.fromarray(UPRIGHT).convert("CMYK"), "JPEG", icc_profile=srgb))


def display_p3():
    profile = bytearray(ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes())
    colorants = {
        b"rXYZ": (0.5151, 0.2412, -0.0011),
        b"gXYZ": (0.292, 0.6922, 0.0419),
        b"bXYZ": (0.1571, 0.0666, 0.7841),
    }
    for tag, xyz in colorants.items():
        at = int.from_bytes(profile[profile.index(tag) + 4 :][:4]) + 8
        profile[at : at + 12] = (np.array(xyz) * 65536).round().astype(">i4").tobytes()
    return bytes(profile)


@pytest.mark.parametrize("trailer", [b"", b"\0\0\0\x18ftypmp42 a clip"])
def test_a_phones_jpeg_takes_the_quick_way_to_the_same_colours(trailer, monkeypatch):
    colours = np.random.default_rng(1).integers(0, 256, (40, 30, 3), np.uint8).repeat(8, 0).repeat(8, 1)
    data = saved(colours, "JPEG", icc_profile=display_p3())
    exact = ImageCms.profileToProfile(
        Image.open(io.BytesIO(data)), io.BytesIO(display_p3()), ImageCms.createProfile("sRGB")
    )
    monkeypatch.delattr("logoscope.media.colour._any_picture")
    error = np.abs(read_photo(data + trailer).pixels - np.asarray(exact, int))
    assert error.max() <= 3 and error.mean() < 0.5


def test_a_thumbnails_end_is_not_taken_for_the_photos():
    data = saved(NOISY, "JPEG", comment=saved(UPRIGHT, "JPEG"))
    with pytest.raises(UnreadableFileError, match="cut short"):
        read_photo(data[:-500])


@given(st.integers(1, 400), st.integers(1, 400), st.integers(1, 300), st.sampled_from(["JPEG", "PNG"]))
def test_a_reduced_photo_keeps_enough_pixels_and_its_full_size(width, height, long_side, encoding):
    photo = read_photo(saved(Image.new("RGB", (width, height)), encoding), long_side)
    assert (photo.width, photo.height) == (width, height)
    needed = round(long_side * max(1, width / height / 2, height / width / 2))  # A long picture needs it in each tile.
    assert min(needed, max(width, height)) <= max(photo.pixels.shape[:2]) <= 2 * needed


def test_a_large_picture_is_copied_exactly():
    large = np.tile(NOISY, (17, 13, 1))
    np.testing.assert_array_equal(read_photo(saved(large, "BMP")).pixels, large)


@pytest.mark.parametrize("encoding", ["JPEG", "PNG", "WEBP", "GIF", "BMP", "TIFF"])
def test_a_cut_file_says_where_it_ends(tmp_path, encoding):
    (tmp_path / "cut").write_bytes(saved(NOISY, encoding)[:2000])
    assert cause(tmp_path / "cut") == "the file is cut short after 2,000 bytes"


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (b"", "empty"),
        (b"hello", "not a picture"),
        (b"<!DOCTYPE html><p>404", "web page"),
        (b"%!PS-Adobe-3.0 EPSF-3.0\n%%BoundingBox: 0 0 9 9\n", "PostScript"),
        (b"%PDF-1.5", "PDF"),
        (b"\xff\xd8\xff", "cut short"),
        (png(20_000, 15_000, 8, 2, []), "20,000 × 15,000 pixels; the limit is 250 million"),
        (png(90_000, 90_000, 8, 2, []), "limit of 250 million"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
def test_bad_content_is_named(data, words):
    assert words in cause(data)


def test_the_largest_phone_photos_are_within_the_limit():
    assert photo_size(png(16_320, 12_240, 8, 2, [])) == (16_320, 12_240)


def test_bad_paths_are_named(tmp_path):
    (tmp_path / "raw.NEF").write_bytes(saved(UPRIGHT, "TIFF"))
    os.mkfifo(tmp_path / "pipe.jpg")
    assert "does not exist" in cause(tmp_path / "gone.jpg")
    assert "folder" in cause(tmp_path)
    assert "raw" in cause(tmp_path / "raw.NEF")
    assert "regular file" in cause(tmp_path / "pipe.jpg")


def test_heic_without_its_extra_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "pillow_heif", None)
    monkeypatch.setattr(decoding, "_enable_heif", decoding._enable_heif.__wrapped__)
    assert "pip install pillow-heif" in cause(b"\0\0\0\x18ftypheic\0\0\0\0mif1heic")


@given(st.sampled_from(["JPEG", "PNG", "GIF", "WEBP"]), st.integers(12, 10**4), st.binary(min_size=1, max_size=4))
def test_a_damaged_file_is_read_or_refused_cleanly(encoding, at, junk):
    data = bytearray(saved(UPRIGHT, encoding))
    at %= len(data)
    data[at : at + len(junk)] = junk
    try:
        assert read_photo(bytes(data), 96).pixels.shape[2] == 3
    except UnreadableFileError as error:
        assert error.cause.startswith(("the ", "it "))


def test_threads_get_the_same_pixels():
    files = [saved(NOISY, encoding) for encoding in ("JPEG", "PNG", "WEBP", "TIFF")] * 8
    with ThreadPoolExecutor(4) as pool:
        for data, photo in zip(files, pool.map(read_photo, files), strict=True):
            np.testing.assert_array_equal(photo.pixels, read_photo(data).pixels)
