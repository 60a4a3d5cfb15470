import pytest

from logoscope import LogoscopeError
from logoscope.core.files import visible_files, write_files, write_text
from logoscope.core.written import Written
from logoscope.media.discovery import input_files, logo_files


def test_a_command_removes_what_it_wrote_and_nothing_else(tmp_path):
    write_files(tmp_path, {"hits/mine.jpg": b"1", "hits/.0123456789ab.partial.jpg": b""})
    write_text(Written(tmp_path, "report").claim("report.html"), "")
    for name in ("hits/a.jpg", "deep/er/b.jpg", "run.json"):
        write_text(Written(tmp_path, "find").claim(name), "")
    with pytest.raises(LogoscopeError, match=r"mine\.jpg is in the way"):
        Written(tmp_path, "find").claim("hits/mine.jpg")
    Written(tmp_path, "find").remove()
    left = {path.relative_to(tmp_path).as_posix() for path in tmp_path.rglob("*")}
    assert left == {"hits", "hits/mine.jpg", "report.html", ".written-report.jsonl"}


def test_a_damaged_list_costs_no_other_file(tmp_path):
    write_files(tmp_path, {"beside.jpg": b"", "out/a.jpg": b""})
    lines = '{"version": 1}', '{"file": "../beside.jpg"}', f'{{"file": "{tmp_path}/beside.jpg"}}', '{"file": "a.jp'
    write_text(tmp_path / "out/.written-find.jsonl", "\n".join(lines))
    write_text(Written(tmp_path / "out", "find").claim("b.jpg"), "")
    Written(tmp_path / "out", "find").remove()
    assert visible_files(tmp_path) == ["beside.jpg", "out/a.jpg"]


def test_output_is_no_input_except_material_that_is_asked_for(tmp_path):
    write_files(tmp_path, {"acme.png": b"", "set/mine.png": b""})
    written = Written(tmp_path / "set", "synth")
    write_text(written.claim("images/1.jpg", material=True), "")
    write_text(written.claim("images/sheet.jpg"), "")

    def found(folder):
        return [path.name for path in input_files([tmp_path / folder])]

    assert found(".") == ["acme.png", "mine.png"]
    assert found("set") == ["1.jpg", "mine.png"]
    assert found("set/images") == ["1.jpg"]
    (tmp_path / "set/mine.png").unlink()
    assert list(logo_files(tmp_path)) == ["acme"]
