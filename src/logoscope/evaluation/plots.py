"""Pictures of an evaluation. Names are drawn with `parse_math` off, so a `$` stays a `$`."""

import math
import warnings
from collections import Counter
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager
from matplotlib.patches import Rectangle
from matplotlib.text import Text

from logoscope.core.errors import UnreadableFileError
from logoscope.core.files import atomic_path
from logoscope.datasets.labelled import LabelledSet, Sample
from logoscope.media.fonts import fonts_for
from logoscope.media.photos import read_photo
from logoscope.metrics.detection import DetectionScores
from logoscope.metrics.detection_ap import RECALLS
from logoscope.metrics.detection_errors import NOTHING, AtThreshold, Outcome

_CURVES = 10
_CONFUSED_BRANDS = 20
_COLUMNS, _ROWS = 6, 4
_LABELLED, _DETECTED = "#00d0ff", "#ff3030"


def _families(text: str) -> list[str]:
    """matplotlib takes each letter from the first that has it. Its own list of fonts may be older than these."""
    fonts, known = fonts_for(text), fontManager.get_font_names()
    for font in fonts:
        if font.family not in known:
            fontManager.addfont(font.path)
    return [font.family for font in fonts]


def save(figure: Figure, path: Path) -> None:
    with atomic_path(path) as partial, warnings.catch_warnings():
        for text in figure.findobj(Text):
            if not text.get_text().isascii():
                text.set_fontfamily(_families(text.get_text()))
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure.savefig(partial, dpi=110)


def _short(name: str, length: int = 24) -> str:
    name = "".join(filter(str.isprintable, name))
    return name if len(name) <= length else f"{name[: length - 1]}…"


def precision_recall(scores: DetectionScores) -> Figure:
    """The mean curve, and those of the brands with the most boxes."""
    figure = Figure((8.5, 5), layout="constrained")
    axes = figure.add_subplot(xlabel="recall", ylabel="precision", xlim=(0, 1), ylim=(0, 1.02))
    axes.set_title("Precision and recall at IoU 0.5")
    axes.grid(alpha=0.3)
    if scores.curves:
        brands = sorted(scores.by_brand, key=lambda brand: -scores.by_brand[brand].boxes)[:_CURVES]
        lines = axes.plot(RECALLS, np.mean(list(scores.curves.values()), axis=0), "black", linewidth=2.5, zorder=3)
        lines += axes.plot(RECALLS, np.transpose([scores.curves[brand] for brand in brands]), linewidth=1.1)
        names = [f"{_short(brand)}  {100 * scores.by_brand[brand].ap50:.1f}" for brand in brands]
        legend = figure.legend(
            lines, [f"mean  {100 * scores.map50:.1f}", *names], loc="outside right center", title="AP50"
        )
        for text in legend.get_texts():
            text.set_parse_math(False)
    return figure


def confusions(scores: DetectionScores) -> Figure:
    """The confusion matrix, for the brands with the most errors."""
    counts = scores.at_threshold.confusions
    errors: Counter[str] = Counter()
    for pair, count in counts.items():
        errors.update({brand: count * (pair[0] != pair[1]) for brand in pair if brand is not None})
    brands = [*sorted(brand for brand, _ in errors.most_common(_CONFUSED_BRANDS)), None]
    matrix = np.array([[counts[truth, said] for said in brands] for truth in brands])
    side = 3.5 + 0.35 * len(brands)
    figure = Figure((side, side), layout="constrained")
    axes = figure.add_subplot(xlabel="detected as", ylabel="labelled as")
    axes.set_title(f"Boxes, at a score of {scores.at_threshold.min_score:g}")
    shades = np.sqrt(matrix / max(matrix.max(), 1))
    axes.imshow(shades, cmap="Blues", vmin=0, vmax=1)
    names = [_short(brand or NOTHING) for brand in brands]
    axes.set_xticks(range(len(names)), names, rotation=60, ha="right", rotation_mode="anchor", parse_math=False)
    axes.set_yticks(range(len(names)), names, parse_math=False)
    for row, column in np.argwhere(matrix).tolist():
        colour = "white" if shades[row, column] > 0.6 else "black"
        axes.text(column, row, str(matrix[row, column]), ha="center", va="center", color=colour, fontsize=9)
    return figure


def _worst(mistakes: tuple[Outcome, ...]) -> list[Outcome]:
    """The surest wrong detections, then the largest missed logos; half each, and one of each from a photo."""
    wrong: dict[int, Outcome] = {}
    missed: dict[int, Outcome] = {}
    for one in sorted(
        mistakes, key=lambda one: -one.found.score if one.found else -math.dist(one.box[:2], one.box[2:])
    ):
        (wrong if one.found else missed).setdefault(one.sample, one)
    room = _COLUMNS * _ROWS
    return [*list(wrong.values())[: max(room // 2, room - len(missed))], *missed.values()][:room]


def _outline(axes: Axes, box: tuple[float, ...], colour: str, style: str) -> None:
    axes.add_patch(Rectangle((box[0], box[1]), box[2] - box[0], box[3] - box[1], fill=False, ec=colour, ls=style, lw=2))


def _draw_mistake(axes: Axes, sample: Sample, mistake: Outcome) -> None:
    """A square round the box, with room to see what it lies on."""
    left, top, right, bottom = mistake.box
    reach = max(right - left, bottom - top, 64) * 0.75
    x, y = (left + right) / 2, (top + bottom) / 2
    try:
        pixels = read_photo(sample.path, math.ceil(max(sample.width, sample.height) * 128 / reach)).pixels
    except UnreadableFileError as error:
        axes.text(x, y, error.cause, ha="center", fontsize=6, wrap=True)
    else:
        scale = pixels.shape[1] / sample.width
        x0, y0, x1, y1 = (max(round(edge * scale), 0) for edge in (x - reach, y - reach, x + reach, y + reach))
        if (crop := pixels[y0:y1, x0:x1]).size:
            axes.imshow(crop, extent=(x0 / scale, (x0 + crop.shape[1]) / scale, (y0 + len(crop)) / scale, y0 / scale))
    for box in sample.boxes.tolist():
        _outline(axes, box, _LABELLED, "--")
    kind, brands = str(mistake.kind), [mistake.brand]
    if mistake.found:
        _outline(axes, mistake.found.box, _DETECTED, "-")
        kind, brands = f"{kind}, {mistake.found.score:.2f}", [*brands, mistake.found.brand]
    title = kind, " as ".join(_short(brand, 16) for brand in brands if brand), _short(sample.path.name, 32)
    axes.set(xlim=(x - reach, x + reach), ylim=(y + reach, y - reach), aspect="equal")
    axes.set_title("\n".join(title), fontsize=8, parse_math=False)


def worst_errors(labelled: LabelledSet, judged: AtThreshold) -> Figure:
    worst = _worst(judged.mistakes)
    rows = max(math.ceil(len(worst) / _COLUMNS), 1)
    height = 2.75 * rows + 0.6
    figure = Figure((2.3 * _COLUMNS, height))
    figure.subplots_adjust(0.005, 0.005, 0.995, 1 - 0.95 / height, 0.04, 0.27)
    title = "The worst errors (labels dashed blue, detections red)" if worst else "No errors"
    figure.suptitle(f"{title} at a score of {judged.min_score:g}", y=1 - 0.1 / height)
    for position, mistake in enumerate(worst, 1):
        axes = figure.add_subplot(rows, _COLUMNS, position)
        axes.set_axis_off()
        _draw_mistake(axes, labelled.samples[mistake.sample], mistake)
    return figure
