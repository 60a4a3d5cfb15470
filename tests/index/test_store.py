"""The index while its inputs change, with a stand-in for the networks."""

import errno
import json
import os
import shutil
from itertools import count, islice
from pathlib import Path

import fsspec
import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from PIL import Image

from logoscope import Index, LogoscopeError, Result, build_index
from logoscope.index.build import Indexing, fill
from logoscope.index.described import Described
from logoscope.index.query.scan import near_spellings, vector_search
from logoscope.index.store import CATALOGUE
from logoscope.index.store.codes import decode_readings, decode_vectors, encode_reading, encode_vectors
from logoscope.index.store.shard import Item, Shard, pack, shard_bytes
from logoscope.media.video.writing import writing_video
from logoscope.recognition.describe import Description, Regions
from logoscope.recognition.describe.embedder import DIMENSIONS
from logoscope.recognition.describe.reader import Reading
from logoscope.recognition.plans import DEFAULT_PLAN
from logoscope.recognition.spelling import CLASSES
from logoscope.search.open_set import Look

IN, OUT = Path("in"), Path("pile")
_TICKS = count(10**18, 10**9)


def made_up(seed, regions=3, lines=1):
    rng = np.random.default_rng(seed)
    vectors = rng.normal(size=(regions, DIMENSIONS)).astype(np.float32)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    boxes = np.sort(rng.uniform(0, 32, (regions, 2, 2)), axis=1).reshape(-1, 4).astype(np.float32)
    logits = rng.normal(0, 6, (lines, 30, CLASSES)).astype(np.float32)
    frames = logits - np.logaddexp.reduce(logits, axis=2, keepdims=True)
    readings = [Reading.of(np.array([1, 9, 30, 9, 6], np.float32), own) for own in frames]
    return Description(Regions(boxes, np.linspace(0.9, 0.2, regions), vectors, rng.normal(size=regions)), readings)


@pytest.fixture(autouse=True)
def looked_at(monkeypatch, tmp_path):
    """The grey levels of the pictures that were described. Shards are tiny."""
    greys = []

    def looks(photo, *_):
        greys.append(grey := int(photo.pixels[0, 0, 0]))
        yield Look((0, 0, 32, 32), DEFAULT_PLAN, made_up(grey))

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("logoscope.index.described.looks", looks)
    monkeypatch.setattr("logoscope.index.store.writer.SHARD_PICTURES", 3)
    return greys


def put(path, grey):
    path.parent.mkdir(parents=True, exist_ok=True)
    pixels = np.full((32, 32, 3), grey, np.uint8)
    if path.suffix == ".mp4":
        with writing_video(path, 32, 32) as writer:
            for tenth in range(20):
                writer.write(pixels, tenth / 10, (tenth + 1) / 10)
    else:
        Image.fromarray(pixels).save(path)
    os.utime(path, ns=(tick := next(_TICKS), tick))
    return path


def put_some(number=7):
    return [put(IN / f"{grey}.bmp", grey).as_posix() for grey in range(number)]


def held(place=OUT):
    """Each record's source, time and first vector."""
    return sorted(
        (one.result.source, one.result.time or 0, one.description and one.description.regions.embeddings[0].tobytes())
        for one in Index(place).described()
    )


def sources(place=OUT):
    return sorted({source for source, *_ in held(place)})


@given(st.integers(0, 1000), st.integers(0, 200), st.integers(0, 60))
def test_a_photo_takes_at_most_4_kb_and_keeps_its_best_regions(seed, regions, lines):
    description = made_up(seed, regions, lines)
    packed = pack(Described(Result("a.jpg", 32, 32), description))
    item = Item("listings/2027/spring/" + "a" * 40 + ".jpg", "123456-1798890000000000000-1234567", "f" * 64, None, 1)
    assert sum(array.nbytes for array in packed) + len(json.dumps(item)) <= 4000
    stored = Shard(shard_bytes([item], [packed])).described(item, 0)
    kept, lines_kept = len(stored.description.regions.boxes), len(stored.description.readings)
    assert kept >= min(regions, 18) and lines_kept >= min(lines, 6)
    assert np.allclose(stored.description.regions.boxes, description.regions.boxes[:kept], atol=0.01)
    assert ((stored.description.regions.embeddings * description.regions.embeddings[:kept]).sum(axis=1) > 0.98).all()


@given(st.integers(0, 1000))
def test_a_reading_keeps_the_odds_of_its_likely_letters(seed):
    readings = made_up(seed, lines=3).readings
    for before, after in zip(readings, decode_readings(b"".join(map(encode_reading, readings))), strict=True):
        likely = before.frames > np.log(0.21)
        assert np.allclose(after.frames[likely], before.frames[likely], atol=0.04)
        assert (after.line == before.line).all()


def test_faiss_reads_the_codes_as_they_are_written():
    vectors = made_up(0, 500).regions.embeddings
    codes = encode_vectors(vectors)
    similarities, nearest = vector_search(codes).search(vectors[:9], 3)
    assert nearest[:, 0].tolist() == list(range(9))
    assert np.allclose(similarities, np.take_along_axis(vectors[:9] @ decode_vectors(codes).T, nearest, 1), atol=0.08)


@given(
    st.text("xyz", max_size=9), st.text("xyz", max_size=9), st.sampled_from(["puma", "velquo", "tolmivo"]), st.data()
)
def test_a_name_is_noticed_with_any_one_letter_misread(before, after, name, data):
    def noticed(text):
        return len(near_spellings(np.frombuffer(text.encode(), np.uint8), name)) > 0

    wrong = data.draw(st.integers(0, len(name) - 1))
    assert noticed(before + name[:wrong] + "w" + name[wrong + 1 :] + after)
    assert noticed(before + name[:3] + after) and not noticed(before + name[:2] + after)


_NAMES = st.sampled_from(["a.bmp", "b.bmp", "sub/a.bmp", "sub/c.bmp", "d.bmp"])


@settings(max_examples=15, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.lists(st.tuples(_NAMES, st.none() | st.integers(1, 4) | _NAMES), max_size=4), max_size=4))
def test_an_index_that_has_followed_any_changes_is_like_a_new_one(rounds):
    for folder in (IN, OUT, "new"):
        shutil.rmtree(folder, ignore_errors=True)
    put(IN / "stays.bmp", 0), put(IN / "sub/c.bmp", 9)
    for changes in [[], *rounds]:
        for name, change in changes:
            if isinstance(change, int):
                put(IN / name, change)
            elif (IN / name).exists():
                (IN / name).replace(IN / change) if change else (IN / name).unlink()
        build_index(IN, OUT)
    build_index(IN, "new")
    assert held() == held("new")
    assert {path.name for path in OUT.glob("*.npz")} == set(Index(OUT).catalogue.shards)


def test_only_new_and_changed_files_are_described(cli, looked_at):
    put_some()
    build_index(IN, OUT)
    looked_at.clear()
    (IN / "0.bmp").rename(IN / "renamed.bmp"), (IN / "1.bmp").unlink(), put(IN / "2.bmp", 20), put(IN / "new.bmp", 30)
    printed = cli("index", "--out", OUT).out
    assert sorted(looked_at) == [20, 30]
    assert "Photos described: 2; frames: 0; gone or changed: 2" in printed and "holds 7 photos" in printed


def test_a_stopped_run_goes_on(looked_at):
    every = put_some()
    job = Indexing(IN, OUT)
    with pytest.raises(KeyboardInterrupt), job.open() as writer:
        list(islice(fill(writer, job.listing, job.options), 4))
        raise KeyboardInterrupt
    assert (sources(), Index(OUT).catalogue.finished) == (every[:4], False)
    looked_at.clear()
    assert build_index(IN, OUT).catalogue.finished
    assert (sorted(looked_at), sources()) == ([4, 5, 6], every)


def test_other_inputs_are_added_and_what_is_out_of_reach_stays(cli, monkeypatch):
    every = put_some(2)
    build_index(IN, OUT)
    copy = put(Path("more/copy.bmp"), 0).as_posix()
    build_index("more", OUT)
    assert sources() == [*every, copy]
    shutil.move(IN, "unplugged")
    assert cli("index", IN, "more", "--out", OUT).code == 1
    assert {*every, copy} <= set(sources())
    shutil.move("unplugged", IN)
    pile, there = OUT.resolve(), [Path(source).resolve().as_posix() for source in (*every, copy)]
    put(Path("elsewhere/in/0.bmp"), 50)
    monkeypatch.chdir("elsewhere")
    build_index(IN, pile)
    assert {*there, "in/0.bmp"} <= set(sources(pile))
    build_index(IN, pile, overwrite=True)
    assert sources(pile) == ["in/0.bmp"]


def test_a_file_that_has_gone_from_a_pattern_is_dropped():
    every = put_some(3)
    build_index(every, OUT)
    Path(every[0]).unlink()
    build_index(every[1:], OUT)
    build_index(None, OUT)
    assert sources() == every[1:]


def test_an_unreadable_file_is_on_record_and_is_tried_again(cli):
    put_some(1), (IN / "bad.bmp").write_bytes(b"BM")
    assert cli("index", IN, "--out", OUT).code == 1
    build_index(put(Path("more/a.bmp"), 5), OUT)
    assert [one.result.source for one in Index(OUT).described() if one.result.error] == ["in/bad.bmp"]
    put(IN / "bad.bmp", 7)
    assert cli("index", IN, "--out", OUT).code == 0
    assert [one.result.error for one in Index(OUT).described()] == [None] * 3


def test_another_rate_describes_only_the_videos_again(looked_at):
    put_some(1), put(IN / "clip.mp4", 200)
    assert build_index(IN, OUT, fps=1).frames == build_index(IN, OUT).frames == 2
    looked_at.clear()
    index = build_index(IN, OUT, fps=2)
    assert (index.photos, index.frames, len(looked_at)) == (1, 4, 4)
    assert [one.shift for one in index.described() if one.result.time is not None] == [None, *[(0, 0)] * 3]


def test_other_weights_are_never_mixed_in(cli, looked_at):
    every = put_some(4)
    build_index(IN, OUT)
    catalogue = json.loads((OUT / CATALOGUE).read_text())
    (OUT / CATALOGUE).write_text(json.dumps(catalogue | {"recipe": "earlier"}))
    with pytest.raises(LogoscopeError, match="other weights; `logoscope index --out pile` brings it up to date"):
        Index(OUT)
    assert "in/0.bmp is not at hand" in cli("index", put(Path("more/a.bmp"), 5), "--out", OUT).err
    looked_at.clear()
    assert cli("index", "--out", OUT).code == 0
    assert (len(looked_at), sources()) == (4, every)


def _flip(path):
    content = bytearray(path.read_bytes())
    content[len(content) // 2 : len(content) // 2 + 400] = b"\xff" * 400
    path.write_bytes(content)


@pytest.mark.parametrize("damage", [Path.unlink, _flip, lambda path: path.write_bytes(path.read_bytes()[:50])])
@pytest.mark.parametrize(("name", "lost"), [("shard-*", 3), (CATALOGUE, 0)])
def test_damage_is_named_and_only_what_it_took_is_described_again(looked_at, damage, name, lost):
    put_some(6)
    build_index(IN, OUT)
    before = held()
    damage(next(OUT.glob(name)))
    with pytest.raises(LogoscopeError, match="the index pile is damaged"):
        held()
    looked_at.clear()
    build_index(IN, OUT)
    assert (len(looked_at), held()) == (lost, before)


@pytest.mark.parametrize("writes", range(7))
def test_a_full_disk_loses_nothing(cli, monkeypatch, writes):
    every = put_some(4)
    build_index(IN, OUT)
    (IN / "0.bmp").unlink()
    more = [put(IN / f"new{grey}.bmp", grey).as_posix() for grey in range(10, 14)]
    left = iter(range(writes))

    def fsync(_):
        if next(left, None) is None:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", fsync)
        refusal = cli("index", IN, "--out", OUT)
    assert refusal.code == 2 and os.strerror(errno.ENOSPC) in refusal.err
    assert set(every[1:]) <= set(sources())
    build_index(IN, OUT)
    assert sources() == every[1:] + more


def test_what_is_no_index_is_refused(cli):
    put(IN / "a.bmp", 1), Path("bad.jpg").write_bytes(b"no")
    assert "holds other files" in cli("index", IN, "--out", IN).err
    assert "is a file" in cli("index", IN, "--out", "bad.jpg").err
    assert "give the photos" in cli("index", "--out", OUT).err
    assert "is empty" in cli("index", "bad.jpg", "--out", OUT).err
    assert "is empty" in cli("find", "logos", OUT, "--out", "hits").err
    assert "the only input" in cli("find", "logos", OUT, IN, "--out", "hits").err
    assert "needs an index" in cli("find", "logos", IN, "--out", "hits", "--expand").err
    with pytest.raises(LogoscopeError, match="in memory"):
        build_index(Image.new("RGB", (9, 9)), OUT)
    (OUT / CATALOGUE).write_text('{"version": 2}')
    assert "a newer Logoscope" in cli("index", IN, "--out", OUT).err


def test_inputs_and_the_index_may_lie_behind_urls(looked_at):
    memory = fsspec.filesystem("memory")
    for source in put_some(4):
        memory.pipe_file(f"/bucket/{source}", Path(source).read_bytes())
    try:
        build_index("memory://bucket/in", "memory://bucket/pile")
        memory.rm_file("/bucket/in/0.bmp")
        index = build_index("memory://bucket/in", "memory://bucket/pile")
        assert (len(looked_at), len(index)) == (4, 3)
        assert sorted(index.picture(one.result).pixels.max() for one in index.described()) == [1, 2, 3]
    finally:
        memory.store.clear()
