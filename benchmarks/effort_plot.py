"""Accuracy against time: python benchmarks/effort_plot.py OUT PICTURE, after accuracy.py and speed.py wrote to OUT."""

import json
import sys
from pathlib import Path

from matplotlib.figure import Figure

from logoscope.core.effort import Effort

CLOSED_SET = {"YOLO26s": "YOLO26s, OpenVINO INT8", "Faster R-CNN": "Faster R-CNN R50-FPN, OpenVINO INT8"}


def main(out: Path, picture: Path) -> None:
    accuracy, rates = (json.loads((out / name).read_bytes()) for name in ("accuracy.json", "speed.json"))
    figure = Figure((8, 4.6), layout="constrained")
    axes, times = figure.subplots(), [1000 / rates[effort] for effort in Effort]
    for task in accuracy["sift"]:
        (line,) = axes.plot(times, [accuracy[effort][task] for effort in Effort], "o-", label=task)
        axes.plot(1000 / rates["SIFT + RANSAC"], accuracy["sift"][task], "x", color=line.get_color(), markersize=8)
    axes.plot([], [], "kx", label="SIFT + RANSAC")
    for effort, time in zip(Effort, times, strict=True):
        axes.text(time, 94, effort, ha="center")
    for name, system in CLOSED_SET.items():  # They can't be given a new logo, so they have a time and no accuracy.
        axes.axvline(1000 / rates[system], color="grey", linestyle=":")
        axes.text(1000 / rates[system], 2, f" {name}, INT8", rotation=90, ha="right", color="dimgrey")
    axes.set(xscale="log", xlabel="milliseconds a photo on two cores, end to end", ylabel="mAP50", ylim=(0, 100))
    axes.set_xticks(ticks := [5, 10, 20, 50, 100, 200], map(str, ticks))
    figure.legend(loc="outside lower center", ncols=4, frameon=False, fontsize="small")
    figure.savefig(picture, dpi=110)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
