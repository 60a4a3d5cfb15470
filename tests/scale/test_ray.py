"""One real local Ray for all."""

import contextlib
import ipaddress
import os
import secrets
import subprocess
import sys

import psutil
import pytest

from logoscope import LogoscopeError, Options, Search, find
from logoscope.runtime import cluster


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
