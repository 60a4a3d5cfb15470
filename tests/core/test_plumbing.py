import csv
import itertools
from pathlib import Path

import pytest

from logoscope.core import files
from logoscope.core.errors import LogoscopeError
from logoscope.core.files import atomic_path
from logoscope.core.parallel import ordered_map
from logoscope.core.tables import write_csv


def test_a_failed_write_keeps_the_old_file(tmp_path):
    path = tmp_path / "a.txt"
    path.write_text("old")
    with pytest.raises(KeyError), atomic_path(path) as partial:
        partial.write_text("half")
        raise KeyError
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_names_stay_text_in_a_spreadsheet(tmp_path):
    write_csv(tmp_path / "a.csv", ["name", "number"], [["=1+1", -2], ["@x", 0.5], ['a,"b"', None], ["Zoë", 1]])
    with (tmp_path / "a.csv").open(encoding="utf-8", newline="") as file:
        assert list(csv.reader(file))[1:] == [["'=1+1", "-2"], ["'@x", "0.5"], ['a,"b"', ""], ["Zoë", "1"]]


@pytest.mark.parametrize(("name", "start"), [("Zoe", b"name\r\nZoe"), ("Zoë", b"\xef\xbb\xbfname\r\nZo\xc3\xab")])
def test_a_table_has_a_byte_order_mark_where_excel_needs_one(tmp_path, name, start):
    write_csv(tmp_path / "a.csv", ["name"], [[name]])
    assert (tmp_path / "a.csv").read_bytes() == start + b"\r\n"


def test_ordered_map_keeps_order_and_reads_little_ahead():
    endless = itertools.count()
    assert list(itertools.islice(ordered_map(lambda n: n * n, endless, ahead=4), 20)) == [n * n for n in range(20)]
    assert next(endless) <= 25


def test_a_file_that_is_being_read_is_replaced_when_the_reader_is_done(tmp_path, monkeypatch):
    replace, readers = Path.replace, [1, 2, 3]

    def as_on_windows(source, target):
        if readers and readers.pop():
            raise PermissionError(13, "Access is denied")
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", as_on_windows)
    monkeypatch.setattr(files, "_READERS_BLOCK", True)
    files.write_text(tmp_path / "a", "new")
    readers.append(1)
    monkeypatch.setattr(files, "_PATIENCE_SECONDS", -1)
    with pytest.raises(LogoscopeError, match="open in another program"):
        files.write_text(tmp_path / "a", "newer")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["new"]
