import pytest
from PIL import Image

from logoscope import Search, find


@pytest.mark.parametrize(("name", "time"), [("a.gif", 0.1), ("a.png", 0.1), ("a.webp", 0.1), ("a.tif", 1)])
def test_a_logo_in_one_frame_or_page_is_found(bright, memory, put, tmp_path, name, time):
    (folder := tmp_path / "in").mkdir()
    first, *rest = (Image.new("L", (40, 30), grey) for grey in (0, 255, 9))
    first.save(folder / name, save_all=True, append_images=rest, duration=100)
    first.save(folder / "b.gif")
    for place in (folder, put(folder, memory)):
        found = [(result.time, len(result.detections)) for result in find(bright(), place)]
        assert found == [(0, 0), (time, 1), (2 * time, 0), (None, 0)]
    find(bright(), folder, tmp_path / "out", annotate_video=True)
    assert len(find(again := bright(), folder, tmp_path / "out", annotate_video=True)) == 4 and not again.seen


def test_a_video_is_searched_whatever_its_name_and_other_files_are_counted(bright, make_clip, memory, put, tmp_path):
    make_clip(tmp_path / "clip.mp4")
    videos = ["bare", "clip.mp4", "disc.VOB", "export.xyz", "wrong.jpg"]
    for name in (*videos, "preview.lrv"):
        (tmp_path / name).write_bytes((tmp_path / "clip.mp4").read_bytes())
    for name in ("a.txt", "b.TXT", "c.nfo", "README", ".DS_Store"):
        (tmp_path / name).write_text("words\n" * 999)
    search = Search(bright(), tmp_path)
    assert [result.source for result in search.run() if result.time == 0] == [f"{tmp_path}/{name}" for name in videos]
    assert search.passed_over == {".txt": 2, ".nfo": 1, ".lrv": 1, "": 1}
    assert Search(bright(), put(tmp_path, memory)).passed_over[".txt"] == 2


def test_the_summary_counts_what_was_passed_over(cli, examples, make_photos, tmp_path):
    photos = make_photos(1)
    (photos / "notes.docx").write_text("words")
    outcome = cli("find", examples / "logos/velquo.svg", photos, "--out", tmp_path / "out")
    assert "Files passed over, as neither photos nor videos: 1 (1 .docx)." in outcome.out
