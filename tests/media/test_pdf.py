import pytest

from logoscope.core.boxes import mask_box
from logoscope.core.errors import UnreadableFileError
from logoscope.media.artwork import cut_out, isolation, read_artwork
from logoscope.media.discovery import logo_files

BAR = "1 0 0 rg 100 500 80 40 re f"


def pdf(*pages, extra=""):
    font = "<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
    kids = " ".join(f"{3 + 2 * index} 0 R" for index in range(len(pages)))
    objects = ["<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]>>"]
    for drawing in pages:
        contents = f"/Contents {len(objects) + 2} 0 R/Resources{font}{extra}"
        objects.append(f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]{contents}>>")
        objects.append(f"<</Length {len(drawing)}>>\nstream\n{drawing}\nendstream")
    body = "".join(f"{number} 0 obj\n{text}\nendobj\n" for number, text in enumerate(objects, 1))
    return f"%PDF-1.5\n{body}trailer\n<</Root 1 0 R>>\n%%EOF".encode()


def words(text):
    return f"BT /F 3 Tf 9 400 Td ({text}) Tj ET"


@pytest.mark.parametrize(
    ("data", "colour", "shape"),
    [
        (pdf(BAR), [255, 0, 0], 2),
        (pdf("1 g 100 500 80 40 re f"), [255, 255, 255], 2),
        (pdf(f"1 g 0 0 595 842 re f {BAR}"), [255, 0, 0], 2),
        (pdf("", BAR, "0 0 9 9 re f"), [255, 0, 0], 2),
        (pdf(BAR, extra="/Rotate 90"), [255, 0, 0], 0.5),
    ],
    ids=["plain", "white ink", "white page", "artboards", "turned"],
)
def test_a_small_logo_on_a_page_is_drawn_large(data, colour, shape):
    logo = cut_out(read_artwork(data))
    left, top, right, bottom = mask_box(logo[..., 3] > 127)
    assert max(right - left, bottom - top) > 350
    assert (right - left) / (bottom - top) == pytest.approx(shape, rel=0.02)
    assert logo[(top + bottom) // 2, (left + right) // 2].tolist() == [*colour, 255]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (pdf(*[BAR] * 17), "17 pages"),
        (pdf(words("letters " * 40)), "page of text"),
        (pdf(words("An Illustrator file, saved without PDF content")), "PDF Compatible"),
        (pdf(""), "blank"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_pdf_that_is_no_logo_is_refused(data, cause):
    with pytest.raises(UnreadableFileError, match=cause):
        read_artwork(data)


def test_the_limits_of_svg_hold(monkeypatch):
    with pytest.raises(UnreadableFileError, match="32 MB"):
        read_artwork(pdf(BAR) + bytes(isolation.MAX_BYTES))
    monkeypatch.setattr(isolation, "MAX_SECONDS", 0.001)
    with pytest.raises(UnreadableFileError, match="longer to draw"):
        read_artwork(pdf(BAR))


def test_a_brand_kit_gives_its_logos_but_not_its_documents(tmp_path):
    files = {"kit/a.svg": b"<svg/>", "kit/a.pdf": pdf(BAR), "kit/b.AI": pdf(BAR), "zeta.pdf": pdf(BAR)}
    files |= {"kit/manual.pdf": pdf(*[BAR] * 20), "kit/old.ai": b"%!PS-Adobe-3.0", "zeta.eps": b"%!PS"}
    (tmp_path / "kit").mkdir()
    for name, data in files.items():
        (tmp_path / name).write_bytes(data)
    found = {brand: [path.name for path in paths] for brand, paths in logo_files(tmp_path).items()}
    assert found == {"kit": ["a.svg", "b.AI"], "zeta": ["zeta.pdf"]}
