"""A training's log as a picture."""

import json
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

from matplotlib.figure import Figure

from logoscope.core.files import atomic_path

CURVES = "curves.png"


def draw_curves(log: Path, picture: Path) -> None:
    """A panel for the losses and, where there are any, one for the validation scores."""
    panels: dict[str, dict[str, list[tuple[int, float]]]] = defaultdict(lambda: defaultdict(list))
    for line in log.read_bytes().splitlines() if log.exists() else ():
        with suppress(ValueError):  # A killed run may leave half a line.
            record = json.loads(line)
            for panel in ("losses", "scores"):
                for name, value in record[panel].items():
                    panels[panel][name].append((record["step"], value))
    figure = Figure(figsize=(5.5 * max(len(panels), 1), 4), layout="constrained")
    for index, (panel, curves) in enumerate(panels.items(), 1):
        axes = figure.add_subplot(1, len(panels), index, title=panel, xlabel="step")
        for name, points in curves.items():
            axes.plot(*zip(*points, strict=True), marker=".", label=name)
        axes.set_ylim(bottom=min(0, axes.get_ylim()[0]))
        axes.grid(alpha=0.3)
        axes.legend()
    with atomic_path(picture) as partial:
        figure.savefig(partial)
