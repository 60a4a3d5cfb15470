"""One real local Ray for all."""

import contextlib
import ipaddress
import os
import secrets
import subprocess
import sys

import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st

from logoscope import LogoscopeError, Options, Search, find
from logoscope.runtime import cluster
from logoscope.search import on_ray


@pytest.fixture(scope="module")
def local_ray():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("RAY_AUTH_TOKEN", secrets.token_hex())
        patch.setattr(cluster, "core_count", lambda: 2)
        with cluster.connected("local"):
            yield sys.modules["ray"].get_runtime_context().gcs_address


def test_a_killed_worker_loses_and_repeats_nothing(local_ray, bright, make_photos, make_clip, contents, tmp_path):
    photos, marker = make_photos(40), tmp_path / "killed"
    make_clip(photos / "2/clip.mp4")
    (photos / "empty.png").touch()
    stopped = Search(bright(), photos, tmp_path / "ray").run()
    next(stopped), stopped.close()
    find(bright(fatal=50, marker=marker), photos, tmp_path / "ray", ray="local")
    assert marker.exists()
    find(bright(), photos, tmp_path / "alone")
    assert contents(tmp_path / "ray") == contents(tmp_path / "alone")


def test_failures_end_the_work_only_when_they_follow_each_other(monkeypatch):
    from ray.exceptions import RayError

    def two_then_fail(job, items, ahead):
        yield from map(job, items[:2])
        raise RayError("a node is gone")

    monkeypatch.setattr(cluster, "connected", contextlib.nullcontext)
    monkeypatch.setattr(cluster, "_outputs", two_then_fail)
    assert list(cluster.map_on_ray(str, range(11), "local")) == [str(number) for number in range(11)]
    monkeypatch.setattr(cluster, "_outputs", lambda job, items, ahead: two_then_fail(job, [], ahead))
    with pytest.raises(LogoscopeError, match="a node is gone"):
        list(cluster.map_on_ray(str, range(11), "local"))


@given(st.lists(st.tuples(st.sampled_from(["jpg", "mp4"]), st.integers(1, 300)), max_size=5), st.integers(1, 9))
def test_tasks_hold_each_input_once_and_a_video_alone(groups, workers):
    inputs = [f"{at}-{number}.{kind}" for at, (kind, count) in enumerate(groups) for number in range(count)]
    tasks = list(on_ray._tasks(inputs, workers))
    assert [one for task in tasks for one in task] == inputs
    assert all(len(task) == 1 for task in tasks if any(one.endswith("mp4") for one in task))


def test_most_tasks_outlast_rays_scheduling_but_not_the_first_and_last():
    sizes = [len(task) for task in on_ray._tasks(["a.jpg"] * 10_000, 2)]
    assert max(sizes[0], sizes[-1]) <= 8 and len(sizes) < 150


def test_find_writes_what_one_process_does(local_ray, cli, examples, contents, tmp_path):
    assert cli("find", examples / "logos", "--ray", examples / "photos", "--out", tmp_path / "ray").code == 0
    cli("find", examples / "logos", examples / "photos", "--out", tmp_path / "alone")
    assert contents(tmp_path / "ray") == contents(tmp_path / "alone")


def test_index_writes_what_one_process_does(local_ray, cli, examples, contents, tmp_path):
    assert cli("index", "--ray", examples / "photos", "--out", tmp_path / "ray").code == 0
    cli("index", examples / "photos", "--out", tmp_path / "alone")
    assert contents(tmp_path / "ray") == contents(tmp_path / "alone")


def test_synth_joins_a_ray_by_address_and_writes_what_one_process_does(local_ray, cli, examples, contents, tmp_path):
    command = "synth", examples / "logos", "--backgrounds", examples / "photos", "--count=10", "--size=256", "--masks"
    joined = [sys.executable, "-m", "logoscope", *command, "--ray", local_ray, "--out", tmp_path / "ray"]
    # Without the first setting, Ray would look up this machine's outward address.
    settings = {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0", "RAY_AUTH_MODE": "token"}
    subprocess.run(joined, env=os.environ | settings, check=True)
    cli(*command, "--out", tmp_path / "alone")
    assert contents(tmp_path / "ray") == contents(tmp_path / "alone")


def test_a_local_ray_keeps_to_loopback(local_ray):
    addresses, commands = [], []
    for process in psutil.Process().children(recursive=True):
        with contextlib.suppress(psutil.NoSuchProcess):
            commands.append(" ".join(process.cmdline()))
            addresses += [end.ip for one in process.net_connections() for end in (one.laddr, one.raddr) if end]
    assert addresses
    assert [one for one in addresses if not ipaddress.ip_address(one.removeprefix("::ffff:")).is_loopback] == []
    assert not any("dashboard/dashboard.py" in command for command in commands)


def test_what_cannot_work_is_refused_before_anything_is_written(cli, examples, tmp_path, monkeypatch):
    command = "find", examples / "logos", examples / "photos", "--out", tmp_path / "out", "--ray"
    assert "through ray://" in cli(*command, "ray://127.0.0.1:10001").err
    monkeypatch.setattr(cluster, "find_spec", lambda name: None)
    assert "needs the 'ray' extra" in cli(*command).err
    assert not (tmp_path / "out").exists()
    with pytest.raises(LogoscopeError, match="several GPUs"):
        Options(device="cuda", ray="local")
