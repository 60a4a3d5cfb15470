"""Measures `find` and `report` on video, at their default settings. See docs/benchmarks/video.md."""

import argparse
import csv
import os
import subprocess
import sys
import time
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

import av
import numpy as np

from logoscope.core.detections import DEFAULT_FPS
from logoscope.core.parallel import core_count
from logoscope.exposure.report import write_report
from logoscope.media.artwork import read_artwork
from logoscope.media.crops import resize
from logoscope.media.photos import flatten, read_photo
from logoscope.media.video import read_frames
from logoscope.media.video.writing import writing_video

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


def search(data: Path, videos: list[Path], out: Path) -> tuple[float, float, float]:
    """Runs the command in a new process: seconds on the clock, seconds of CPU, and peak memory in MiB."""
    command = [sys.executable, "-m", "logoscope", "find", data / "video/logos", *videos, "--out", out]
    started = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit("the search failed")
    return time.perf_counter() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def reported(out: Path, sheet: str) -> list[dict[str, str]]:
    write_report(out)
    with (out / sheet).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def board(logo: Path, width: int, height: int) -> np.ndarray:
    artwork = read_artwork(logo)
    scale = min(width / artwork.shape[1], height / artwork.shape[0])
    artwork = resize(artwork, round(artwork.shape[1] * scale), round(artwork.shape[0] * scale))
    margin = (height // 6, height // 6)
    return flatten(np.pad(artwork, (margin, margin, (0, 0))))


def generate(data: Path, path: Path, width: int, times: list[float], turned: bool = False, start: float = 0) -> Path:
    """Boards on photos that have no logo, with a camera that pans."""
    height, drift = width * 9 // 16, width // 10
    photos = sorted(path for path in (data / "no-logo").rglob("*") if path.suffix.lower() in (".jpg", ".jpeg"))
    scenes = [resize(read_photo(photo).pixels, width + drift, height) for photo in photos[: len(CUTS) + 1]]
    boards = [board(data / "video/logos" / name, width // 6, height // 6) for name, _, _ in SCRIPT]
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


def speed(data: Path, work: Path, minutes: float = 2) -> None:
    length = repeat(data / "video/monte-carlo.mp4", work / "long.mp4", 60 * minutes)
    wall, cpu, _ = search(data, [work / "long.mp4"], work / "run")
    print(f"{length:.0f} s of 1080p30 in {wall:.1f} s ({cpu:.1f} s of CPU, {core_count()} cores), start-up included:")
    print(f"{length / wall:.2f} times real time")


def memory(data: Path, work: Path, minutes: float = 60) -> None:
    piece = generate(data, work / "piece.mp4", 320, [index / 5 for index in range(5 * SECONDS + 1)])
    peaks = []
    for name, seconds in (("short", 6 * minutes), ("long", 60 * minutes)):
        length = repeat(piece, work / f"{name}.mp4", seconds)
        peaks.append(search(data, [work / f"{name}.mp4"], work / name)[2])
        print(f"{length / 60:.1f} minutes: at most {peaks[-1]:.0f} MiB")
    print(f"growth: {peaks[1] / peaks[0] - 1:+.1%}")


def main() -> None:
    measures = {measure.__name__: measure for measure in (clips, generated, speed, memory)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=measures)
    parser.add_argument("data", type=Path, metavar="DATA")
    parser.add_argument("--minutes", type=float, help="the length of the (longer) video, for speed and memory")
    arguments = parser.parse_args()
    if arguments.minutes and arguments.measure not in ("speed", "memory"):
        parser.error("--minutes is for speed and memory")
    with TemporaryDirectory() as work:
        measures[arguments.measure](arguments.data, Path(work), *filter(None, [arguments.minutes]))


if __name__ == "__main__":
    main()
