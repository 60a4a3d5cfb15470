import re
import shutil


def test_enroll_then_find_with_a_bad_file(cli, examples, tmp_path):
    assert "3 brands" in cli("enroll", examples / "logos", "--out", tmp_path / "g.gallery").out
    photos = shutil.copytree(examples / "photos", tmp_path / "photos")
    (photos / "[bold]notes.jpg").write_text("not a picture")
    outcome = cli("find", tmp_path / "g.gallery", photos, "--out", tmp_path / "out")
    assert outcome.code == 1
    assert "[bold]notes.jpg: " in outcome.err
    assert re.search(r"zumbrik +[1-9]", outcome.out)
    assert "Photos searched: 6; unreadable: 1" in outcome.out


def test_explain_names_the_nearest_candidates_of_a_miss(cli, examples, tmp_path):
    arguments = examples / "logos", examples / "photos/wall.jpg", "--out", tmp_path, "--min-score", 1, "--explain"
    outcome = cli("find", *arguments)
    assert outcome.code == 0
    assert re.search(r"wall.jpg: no hit; the nearest:\n  \w+  [01]\S*  at \[", outcome.out)


def test_bad_arguments_get_a_message_and_write_nothing(cli, examples, tmp_path):
    outcome = cli("find", tmp_path / "gone.svg", examples / "photos", "--out", tmp_path / "out")
    assert (outcome.code, "gone.svg does not exist" in outcome.err) == (2, True)
    outcome = cli("find", examples / "logos", examples / "photos", "--out", tmp_path / "out", "--min-score", 50)
    assert (outcome.code, "from 0 to 1" in outcome.err) == (2, True)
    assert not (tmp_path / "out").exists()
