"""The inputs of width.py. Each is made from DATA when it is first needed, and kept."""

import shutil
import subprocess
from collections.abc import Callable, Sequence
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import av
from http_cost import LOGOSCOPE

from logoscope.datasets.read import read_labels
from logoscope.datasets.write import write_labels
from logoscope.media.discovery import photo_files

_LOOP_SECONDS = 2


def spread(items: Sequence, count: int) -> list:
    return [items[number * len(items) // count] for number in range(count)]


def loop(clip: Path, seconds: int, out: Path) -> None:
    """The clip's start, over and over, without encoding it again."""
    out.mkdir()
    with av.open(out / clip.name, "w") as target:
        for turn in range(seconds // _LOOP_SECONDS):
            with av.open(clip) as source:
                own = source.streams.video[0]
                stream = target.streams.video[0] if turn else target.add_stream_from_template(own)
                packets = list(islice(source.demux(own), round(_LOOP_SECONDS * own.average_rate)))
                shift = turn * max(packet.pts + packet.duration - packets[0].pts for packet in packets)
                for packet in packets:
                    packet.pts, packet.dts, packet.stream = packet.pts + shift, packet.dts + shift, stream
                    target.mux(packet)


class Inputs:
    def __init__(self, data: Path, folder: Path) -> None:
        self.data, self.folder = data, folder
        folder.mkdir(parents=True, exist_ok=True)

    def gallery(self) -> Path:
        return self._from_command("clothes.gallery", "enroll", self.data / "clothes/references")

    def photos(self, count: int) -> Path:
        """A labelled set with the gallery's brands."""
        return self._part(f"clothes-{count}", "clothes/test.json", count)

    def labels(self, count: int) -> Path:
        return self._part(f"sport-{count}", "sport10/train.json", count)

    def run(self, count: int) -> Path:
        return self._from_command(f"run-{count}", "find", self.gallery(), self.photos(count) / "images")

    def model(self) -> Path:
        return self._from_command("model", "train", self.labels(100), "--steps", "2")

    def video(self, seconds: int) -> Path:
        return self._kept(f"video-{seconds}", lambda out: loop(self.data / "video/paris.mp4", seconds, out))

    def logos(self, count: int) -> Path:
        def copy(out: Path) -> None:
            out.mkdir()
            for file in spread(photo_files(self.data / "pool"), count):
                shutil.copyfile(file, out / file.name)

        return self._kept(f"logos-{count}", copy)

    def _part(self, name: str, labels: str, count: int) -> Path:
        def write(out: Path) -> None:
            labelled = read_labels(self.data / labels)
            write_labels(labelled.with_samples(spread(labelled.samples, count)), "coco", out)

        return self._kept(name, write)

    def _from_command(self, name: str, *words: object) -> Path:
        return self._kept(
            name, lambda out: subprocess.run([*LOGOSCOPE, *words, "--out", out], stdout=subprocess.DEVNULL, check=True)
        )

    def _kept(self, name: str, make: Callable[[Path], object]) -> Path:
        if not (path := self.folder / name).exists():
            with TemporaryDirectory(dir=self.folder) as scratch:
                make(Path(scratch) / name)
                (Path(scratch) / name).rename(path)
        return path
