import io
import zipfile

import pytest

from logoscope.core.archives import unpack_zip
from logoscope.core.errors import UnreadableFileError


def zipped(*names, content=b"x" * 100):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as opened:
        for name in names:
            opened.writestr(name, content)
    return archive


def unpack(archive, folder):
    return unpack_zip(archive, folder, name="logos.zip", max_files=4, max_bytes=1000)


def test_files_come_out_under_their_names(tmp_path):
    link = zipfile.ZipInfo("link")
    link.external_attr = 0o120777 << 16
    content = zipped("a/", "a\\b.png", "/c.png", "李宁.svg", "CitroXXn.png", link).getvalue()
    paths = unpack(io.BytesIO(content.replace(b"XXn", "ën".encode())), tmp_path)  # as macOS names it
    assert [path.relative_to(tmp_path).as_posix() for path in paths] == ["a/b.png", "c.png", "李宁.svg", "Citroën.png"]
    assert all(path.read_bytes() == b"x" * 100 for path in paths)


@pytest.mark.parametrize(
    ("archive", "cause"),
    [
        (zipped("a", "../b"), "leads out of the folder"),
        (zipped("a\\..\\..\\b"), "leads out of the folder"),
        (zipped("D:\\b"), "leads out of the folder"),
        (zipped(*"abcde"), "5 files, and the limit is 4"),
        (zipped("a", content=bytes(1001)), "it unpacks to"),
        (io.BytesIO(zipped("a").getvalue()[:-30]), "not a whole zip"),
    ],
)
def test_a_refused_zip_writes_nothing(tmp_path, archive, cause):
    with pytest.raises(UnreadableFileError, match=rf"^logos\.zip: .*{cause}"):
        unpack(archive, tmp_path / "out")
    assert not list(tmp_path.iterdir())


def test_no_file_is_replaced(tmp_path):
    with pytest.raises(UnreadableFileError, match="twice"):
        unpack(zipped("a/b", "a\\b"), tmp_path)
