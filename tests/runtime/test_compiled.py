"""The compiled networks that are kept between runs."""

import os
import pickle
import shutil

import numpy as np
import pytest

from logoscope.runtime import compiled, session
from logoscope.runtime.session import SHIPPED, Session, SmallSession


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv(compiled.VARIABLE, str(tmp_path / "cache"))
    return tmp_path / "cache/networks"


@pytest.fixture
def compilations(monkeypatch):
    calls, original = [], session._compile
    monkeypatch.setattr(session, "_compile", lambda model: calls.append(1) or original(model))
    return calls


@pytest.fixture
def packaged(tmp_path, monkeypatch):
    monkeypatch.setattr(session, "SHIPPED", tmp_path)
    return shutil.copyfile(SHIPPED / "reader.onnx", tmp_path / "reader.onnx")


def outputs(network):
    shape = [side or 128 for side in network.input_shape()[1:]]
    rows = np.random.default_rng(0).integers(0, 256, (1, *shape), np.uint8)
    return network.run(rows.astype(network._model.input().element_type.to_dtype()))


@pytest.mark.parametrize(
    "path", sorted(set(SHIPPED.glob("*.onnx")) - {SHIPPED / "generator.onnx"}), ids=lambda one: one.stem
)
def test_a_kept_network_gives_the_very_same(path, folder, compilations):
    first, second = Session(path), Session(path)
    assert len(compilations) == 1
    np.testing.assert_equal(outputs(first), outputs(second))
    assert second._model.get_property("NUM_STREAMS") == first._model.get_property("NUM_STREAMS")


def test_a_kept_network_is_copied_for_a_size_that_recurs(packaged, folder, compilations):
    expected, kept = outputs(Session(packaged)), SmallSession(packaged)
    for _ in range(session._USES_FOR_A_COPY + 2):
        np.testing.assert_equal(outputs(kept), expected)
    assert len(compilations) == 1


def test_other_weights_or_another_processor_are_compiled_anew(packaged, folder, compilations, monkeypatch):
    Session(packaged)
    packaged.write_bytes(packaged.read_bytes() + b"\x32\x01x")  # a `doc_string`
    assert pickle.loads(pickle.dumps(Session(packaged))).digest == session.file_model_digest(packaged)
    monkeypatch.setenv("ONEDNN_MAX_CPU_ISA", "AVX2")
    Session(packaged)
    assert len(list(folder.iterdir())) == 3


@pytest.mark.parametrize("damage", [lambda own: own[:-9], lambda own: own[:900] + b"\0\1" + own[902:], lambda own: b""])
def test_a_damaged_file_is_made_again(damage, packaged, folder, compilations):
    expected = outputs(Session(packaged))
    (file,) = folder.iterdir()
    file.write_bytes(damage(file.read_bytes()))
    for _ in range(2):
        np.testing.assert_equal(outputs(Session(packaged)), expected)
    assert len(compilations) == 2


@pytest.mark.skipif(os.name != "posix", reason="needs its permissions")
def test_a_folder_that_others_can_write_to_is_not_used(packaged, folder, compilations):
    Session(packaged)
    folder.chmod(0o777)
    Session(packaged)
    assert len(compilations) == 2


def test_it_works_with_no_folder_and_keeps_no_model_of_a_user(packaged, folder, monkeypatch, tmp_path):
    expected = outputs(Session(SHIPPED / "reader.onnx"))
    for place in ("", packaged / "under-a-file"):
        monkeypatch.setenv(compiled.VARIABLE, str(place))
        np.testing.assert_equal(outputs(Session(packaged)), expected)
    assert list(tmp_path.iterdir()) == [packaged]


def test_what_was_used_longest_ago_makes_room(folder, monkeypatch):
    monkeypatch.setattr(compiled, "_MOST_BYTES", 250)
    first, second, third = map(compiled.place_for, range(3))
    (folder / "notes.txt").write_bytes(bytes(300))
    for age, place in ((1, first), (2, second)):
        compiled.keep(place, bytes(100))
        os.utime(place, (age, age))
    assert compiled.recall(first) == bytes(100)
    compiled.keep(third, bytes(100))
    assert set(folder.iterdir()) == {first, third, folder / "notes.txt"}


def test_only_so_many_sizes_get_a_copy_and_each_gives_the_same_results():
    small, plain = (kind(SHIPPED / "reader.onnx") for kind in (SmallSession, Session))
    for width in range(32, 288, 32):
        row = np.random.default_rng(0).integers(0, 255, (1, 32, width, 3), np.uint8)
        for _ in range(session._USES_FOR_A_COPY + 1):
            np.testing.assert_array_equal(small.run(row)[0], plain.run(row)[0])
    assert len(small._copies) == session._MOST_COPIES < 8
