"""Measures `find` and `report` on video, at their default settings. See docs/benchmarks/video.md."""

import argparse
import csv
import os
import subprocess
import sys
import time
from collections import Counter, deque
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import av
import footage
import numpy as np

from logoscope.core.detections import DEFAULT_FPS
from logoscope.core.parallel import core_count
from logoscope.exposure.report import write_report
from logoscope.media.crops import resize
from logoscope.media.photos import read_photo
from logoscope.media.video import read_frames
from logoscope.media.video.writing import writing_video
from logoscope.search.folder import Run

# Model-labelled: the brands that are on screen from start to end. FedEx is half hidden in `shanghai`, so not scored.
THROUGHOUT = {
    "monte-carlo": {"rolex", "emirates", "bnpparibas"},
    "paris": {"rolex", "emirates", "fedex"},
    "shanghai": {"rolex", "emirates"},
}
UNSCORED = {("shanghai", "fedex")}

# The generated video: its length, its cuts, and when each logo file is shown.
SECONDS = 20
CUTS = (6.2, 13.4)
SCRIPT = (
    ("fedex.svg", 0.8, 6.2),
    ("emirates.png", 3.3, 9.1),
    ("bnpparibas.svg", 7.4, 13.4),
    ("rolex.png", 11.7, 17.9),
    ("fedex.svg", 13.4, 15.6),
)


class Usage(NamedTuple):
    wall: float  # seconds
    cpu: float
    peak: float  # MiB


def search(data: Path, videos: list[Path], out: Path, *options: str) -> Usage:
    """Runs the command in a new process."""
    command = [sys.executable, "-m", "logoscope", "find", data / "video/logos", *videos, "--out", out, *options]
    started = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit("the search failed")
    return Usage(time.perf_counter() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def reported(out: Path, sheet: str) -> list[dict[str, str]]:
    write_report(out)
    with (out / sheet).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def generate(data: Path, path: Path, width: int, times: list[float], turned: bool = False, start: float = 0) -> Path:
    """Boards on photos that have no logo, with a camera that pans."""
    height, drift = width * 9 // 16, width // 10
    photos = sorted(path for path in (data / "no-logo").rglob("*") if path.suffix.lower() in (".jpg", ".jpeg"))
    scenes = [resize(read_photo(photo).pixels, width + drift, height) for photo in photos[: len(CUTS) + 1]]
    boards = [footage.board(data / "video/logos" / name, width // 6, height // 6) for name, _, _ in SCRIPT]
    with writing_video(
        path, *((height, width) if turned else (width, height)), options={"preset": "veryfast"}
    ) as writer:
        if turned:
            writer.stream.set_display_rotation(-90)
        for now, end in pairwise(times):
            scene = scenes[sum(now >= cut for cut in CUTS)].copy()
            for index, (pixels, (_, first, last)) in enumerate(zip(boards, SCRIPT, strict=True)):
                x, y = drift + index % 3 * width * 3 // 10, height // 8 + index % 2 * height // 2
                if first <= now < last:
                    scene[y : y + pixels.shape[0], x : x + pixels.shape[1]] = pixels
            view = scene[:, round(drift * now / SECONDS) :][:, :width]
            writer.write(np.ascontiguousarray(np.rot90(view) if turned else view), start + now, start + end)
    return path


def repeat(source: Path, target: Path, seconds: float) -> float:
    """Plays a video over and over, without encoding it again, for at least `seconds`. Returns the length."""
    length = 0.0
    with av.open(source) as first, av.open(target, "w") as copy:
        template = first.streams.video[0]
        stream, offset = copy.add_stream_from_template(template), 0
        while length < seconds:
            with av.open(source) as original:
                for packet in original.demux(video=0):
                    if packet.size:
                        packet.pts, packet.dts, packet.stream = packet.pts + offset, packet.dts + offset, stream
                        copy.mux(packet)
            offset += template.duration
            length = float(offset * template.time_base)
    return length


def clips(data: Path, work: Path) -> None:
    paths = {name: data / "video" / f"{name}.mp4" for name in THROUGHOUT}
    search(data, list(paths.values()), work / "run")
    lengths = {name: sum(frame.end - frame.time for frame in read_frames(path, 1)) for name, path in paths.items()}
    print("| clip | brand | true seconds | reported | within 10% |\n|---|---|---|---|---|")
    for row in sorted(reported(work / "run", "videos.csv"), key=lambda row: (row["source"], row["brand"])):
        clip, brand, seconds = Path(row["source"]).stem, row["brand"], float(row["seconds"])
        truth = lengths[clip] * (brand in THROUGHOUT[clip])
        if (clip, brand) in UNSCORED:
            print(f"| {clip} | {brand} | half hidden | {seconds:.1f} | not scored |")
        else:
            verdict = "yes" if abs(seconds - truth) <= truth / 10 else "no"
            print(f"| {clip} | {brand} | {truth:.1f} | {seconds:.1f} | {verdict} |")


def generated(data: Path, work: Path) -> None:
    steady = [index / 15 for index in range(15 * SECONDS + 1)]
    unsteady = np.cumsum([0, *np.random.default_rng(0).choice([1 / 30, 1 / 15, 1 / 4], 30 * SECONDS)])
    videos = [
        generate(data, work / "steady.mp4", 1280, steady),
        generate(data, work / "variable-rate.mkv", 1280, unsteady[unsteady <= SECONDS].tolist()),
        generate(data, work / "rotated.mov", 1280, steady, turned=True),
        generate(data, work / "late-start.ts", 1280, steady, start=600),
    ]
    search(data, videos, work / "run")
    rows = reported(work / "run", "appearances.csv")
    print("| video | true appearances | reported | both ends within one sample | largest error of those, s |")
    print("|---|---|---|---|---|")
    for video in videos:
        own = [row for row in rows if Path(row["source"]).name == video.name]
        errors = [
            max(abs(float(row["start"]) - first), abs(float(row["end"]) - last))
            for name, first, last in SCRIPT
            for row in own
            if row["brand"] == Path(name).stem
        ]
        right = [error for error in errors if error <= 1 / DEFAULT_FPS]
        print(f"| {video.stem} | {len(SCRIPT)} | {len(own)} | {len(right)} | {max(right, default=np.nan):.2f} |")


def _decoding(video: Path) -> Usage:
    started, cpu = time.perf_counter(), time.process_time()
    deque(read_frames(video, DEFAULT_FPS), 0)
    return Usage(time.perf_counter() - started, time.process_time() - cpu, 0)


def _speed_row(name: str, length: float, usage: Usage, out: Path | None = None) -> None:
    frames = [not result.carried for result in Run.open(out).results()] if out else []
    searched, peak = (f"{np.mean(frames):.0%}", f"{usage.peak:.0f}") if out else ("", "")
    figures = f"{length:.0f} | {searched} | {length / usage.wall:.1f} | {usage.cpu / length:.3f} | {peak}"
    print(f"| {name} | {figures} |", flush=True)


def speed(data: Path, work: Path, minutes: float = 2) -> None:
    logos, photos = sorted((data / "video/logos").iterdir()), sorted((data / "backgrounds").iterdir())[::30]
    short, long, tennis = footage.film(work / "short.mp4", logos, photos), work / "long.mp4", work / "tennis.mp4"
    lengths = {
        short: footage.SECONDS,
        long: repeat(short, long, 60 * minutes),
        tennis: repeat(data / "video/monte-carlo.mp4", tennis, 15 * minutes),
    }
    print(f"On {core_count()} cores, with start-up:\n")
    print("| run | video, s | samples searched in full | times real time | CPU s a second | peak MiB |")
    print("|---|--:|--:|--:|--:|--:|")
    usages = {}
    for name, video, *options in (
        ("cuts and pans, `--every-sample`", short, "--every-sample"),
        ("cuts and pans", short),
        ("cuts and pans, repeated", long),
        ("`monte-carlo`, repeated", tennis),
    ):
        out = work / "".join([video.stem, *options])
        usages[out.name] = search(data, [video], out, *options)
        _speed_row(name, lengths[video], usages[out.name], out)
    if more := lengths[long] - lengths[short]:
        wall, cpu, _ = np.subtract(usages["long"], usages["short"])
        _speed_row("the repeats alone, and so without start-up", more, Usage(wall, cpu, 0))
    for name, video in (("cuts and pans", short), ("`monte-carlo`", tennis)):
        _speed_row(f"decoding alone: {name}", lengths[video], _decoding(video))

    _print_seconds(work / "short--every-sample", work / "short")


def _print_seconds(*runs: Path) -> None:
    full, quick = (Counter({one.brand: one.seconds for one in write_report(out).brands}) for out in runs)
    print("\n| brand | seconds with `--every-sample` | by default | within 5% |\n|---|--:|--:|---|")
    for brand in sorted(full | quick):
        verdict = "yes" if abs(quick[brand] - full[brand]) <= full[brand] / 20 else "no"
        print(f"| {brand} | {full[brand]:.1f} | {quick[brand]:.1f} | {verdict} |")


def memory(data: Path, work: Path, minutes: float = 60) -> None:
    piece = generate(data, work / "piece.mp4", 320, [index / 5 for index in range(5 * SECONDS + 1)])
    peaks = []
    for name, seconds in (("short", 6 * minutes), ("long", 60 * minutes)):
        length = repeat(piece, work / f"{name}.mp4", seconds)
        peaks.append(search(data, [work / f"{name}.mp4"], work / name).peak)
        print(f"{length / 60:.1f} minutes: at most {peaks[-1]:.0f} MiB")
    print(f"growth: {peaks[1] / peaks[0] - 1:+.1%}")


def main() -> None:
    measures = {measure.__name__: measure for measure in (clips, generated, speed, memory)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measures", nargs="+", choices=measures)
    parser.add_argument("data", type=Path, metavar="DATA")
    parser.add_argument("--minutes", type=float, help="the length of the (longer) video, for speed and memory")
    arguments = parser.parse_args()
    if arguments.minutes and not {"speed", "memory"}.issuperset(arguments.measures):
        parser.error("--minutes is for speed and memory")
    for name in arguments.measures:
        with TemporaryDirectory() as work:
            measures[name](arguments.data, Path(work), *filter(None, [arguments.minutes]))
        print()


if __name__ == "__main__":
    main()
