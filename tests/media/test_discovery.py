import os
import unicodedata
from pathlib import Path

import pytest

from logoscope.core.errors import LogoscopeError
from logoscope.media.discovery import input_files, is_video, logo_files, photo_files


def make(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(b"\xff\xd8\xff")


def names(folder, paths):
    return [path.relative_to(folder).as_posix() for path in paths]


def test_folders_give_their_photos_and_videos_in_order(tmp_path):
    wanted = ["a/1.jpg", "b/1.JPG", "b/clip.MOV", "bare", "c.jpg?w=640", "写真.webp"]
    strays = [".DS_Store", "a/._1.jpg", "__MACOSX/1.jpg", "Thumbs.db", ".git/x.png", "a/1.xml", "@eaDir/t.jpg"]
    make(tmp_path, *reversed(wanted), *strays)
    (tmp_path / "README").write_text("words")
    assert names(tmp_path, input_files([tmp_path])) == wanted
    assert names(tmp_path, photo_files(tmp_path)) == [name for name in wanted if not is_video(Path(name))]


def test_named_files_are_always_given_and_no_file_twice(tmp_path):
    make(tmp_path, "a/1.jpg", "a/2.jpg", "notes.txt")
    inputs = [tmp_path / name for name in ("a/2.jpg", "notes.txt", "gone.jpg", "a", "a/../a/1.jpg", ".")]
    assert names(tmp_path, input_files(inputs)) == ["a/2.jpg", "notes.txt", "gone.jpg", "a/1.jpg"]


def test_links_are_followed_once_and_broken_ones_reported(tmp_path):
    make(tmp_path, "in/1.jpg", "elsewhere/2.jpg")
    for name, target in {"loop": ".", "more": "../elsewhere", "copy.jpg": "1.jpg", "self.jpg": "self.jpg"}.items():
        (tmp_path / "in" / name).symlink_to(target)
    assert names(tmp_path, input_files([tmp_path / "in"])) == ["in/1.jpg", "in/more/2.jpg", "in/self.jpg"]


def test_a_folder_can_be_skipped(tmp_path):
    make(tmp_path, "1.jpg", "out/hit.jpg")
    assert names(tmp_path, input_files([tmp_path], skip=lambda folder: folder.name == "out")) == ["1.jpg"]


def test_a_folder_that_cannot_be_listed_is_not_passed_over(tmp_path, monkeypatch):
    make(tmp_path, "locked/1.jpg", "z.jpg")
    scandir = os.scandir

    def refuse(folder):
        if Path(folder).name == "locked":
            raise PermissionError(13, "Permission denied")
        return scandir(folder)

    monkeypatch.setattr(os, "scandir", refuse)
    assert names(tmp_path, input_files([tmp_path])) == ["locked", "z.jpg"]
    with pytest.raises(LogoscopeError, match="locked"):
        logo_files(tmp_path)


def test_a_raw_file_is_reported_unless_its_jpeg_is_beside_it(tmp_path):
    make(tmp_path, "1.CR2", "1.JPG", "2.CR2")
    assert names(tmp_path, input_files([tmp_path])) == ["1.JPG", "2.CR2"]


def test_brands_are_stems_and_sub_folders(tmp_path):
    decomposed = unicodedata.normalize("NFD", "Müller")
    make(tmp_path, "acme.svg", "acme/old/2.PNG", "acme/print.eps", "Dr. Fizz.png", f"{decomposed}.jpg", "notes.txt")
    assert {brand: names(tmp_path, files) for brand, files in logo_files(tmp_path).items()} == {
        "Dr. Fizz": ["Dr. Fizz.png"],
        "Müller": [f"{decomposed}.jpg"],
        "acme": ["acme/old/2.PNG", "acme.svg"],
    }
    assert logo_files(tmp_path / "acme.svg") == {"acme": [tmp_path / "acme.svg"]}


@pytest.mark.parametrize("name", ["zeta.eps", "zeta/logo.CDR"])
def test_a_brand_is_never_silently_missing(tmp_path, name):
    make(tmp_path, "acme.png", name)
    with pytest.raises(LogoscopeError, match=r"'zeta'.*export it as SVG, PDF or PNG"):
        logo_files(tmp_path)


def test_no_logos_is_an_error(tmp_path):
    with pytest.raises(LogoscopeError, match="no logo files"):
        logo_files(tmp_path)
    with pytest.raises(LogoscopeError, match="does not exist"):
        logo_files(tmp_path / "gone")
