"""How a report's figures were made, in the words of its page and its workbook."""

from collections.abc import Iterator

from logoscope.core.effort import Effort
from logoscope.exposure.findings import Findings
from logoscope.exposure.settings import Settings

Term = tuple[str, str]


def formula(settings: Settings) -> list[Term]:
    """The factors of a second's weight."""
    weights = settings.weights
    return [
        ("size", f"min(1, percent of the screen / {weights.full_size:g}) ^ {weights.size:g}"),
        ("position", f"1 − {weights.position:g} × distance from the centre (0 in the middle, 1 in a corner)"),
        ("clutter", f"1 / max(brands on screen ^ {weights.clutter:g}, sum of their size × position)"),
        ("duration", f"min(1, seconds of the appearance / {weights.full_seconds:g}) ^ {weights.duration:g}"),
    ]


def _money(amount: float, settings: Settings) -> str:
    return f"{settings.currency} {amount:,.2f}".strip()


def _of_videos(findings: Findings) -> Iterator[Term]:
    settings, price = findings.settings, findings.settings.price
    yield (
        "Appearance",
        f"An unbroken stretch of at least {settings.min_seconds:g} s with one or more of a brand’s logos on screen."
        " Shorter ones count nowhere.",
    )
    yield "Seconds on screen", "The length of a brand’s appearances. Two boards at once count once."
    yield (
        "Share of footage, share of voice",
        "A brand’s seconds, divided by the length of the footage or by the seconds of all brands that were searched"
        " for, listed here or not.",
    )
    yield "Seconds alone", "Time in which no other brand that was searched for appears."
    yield (
        "Size and position",
        "The share of the screen inside the brand’s boxes while it appears, and the ninth of the screen where it shows"
        " most.",
    )
    yield (
        "Weighted seconds",
        "Each second on screen counts as size × position × clutter × duration. All brands together get at most one"
        " second for each second of footage.",
    )
    if price:
        source = (
            f": an audience of {price.audience:,.0f} at a CPM of {_money(price.cpm, settings)}" if price.cpm else ""
        )
        yield (
            "Weighted value",
            f"Weighted seconds, priced like advertising at {_money(price.per_30s, settings)} for 30 seconds{source}.",
        )
        yield (
            "Undiscounted media value",
            "Seconds on screen at that price, however small or crowded the logo. Summed over brands, it can pass the"
            " price of the airtime.",
        )


def definitions(findings: Findings) -> Iterator[Term]:
    manifest = findings.run.manifest
    sampled = (
        f" Frames were sampled at {manifest.fps:g} a second." if findings.videos and manifest.model_version else ""
    )
    if sampled and not (manifest.every_sample or manifest.from_index or manifest.effort == Effort.THOROUGH):
        sampled += " Where a frame showed nothing new, the logos of the frames around it were followed into it."
    yield (
        "Detection",
        f"A model ({manifest.model_version or 'version not recorded'}) looked for the logos, and can miss or misname"
        f" one. A detection counts from a model score of {findings.min_score:g}, on a scale from 0 to 1.{sampled}",
    )
    if findings.unchecked:
        yield (
            "Unchecked",
            f"{findings.unchecked:,} of the best candidates were judged from an index alone, as their originals were"
            " not at hand. Their scores are less sure.",
        )
    if counts := findings.decision_counts():
        yield (
            "Review",
            f"A reviewer’s decisions: {', '.join(f'{count:,} {name}' for name, count in counts.most_common())}."
            " A rejected hit never counts, and the others count whatever their model score.",
        )
    if findings.videos:
        yield from _of_videos(findings)
    if findings.photos.searched:
        unless = ", or a reviewer rejected what did" * ("rejected" in counts)
        yield (
            "No match",
            f"The photo was read and searched, and no listed brand in it reached that score{unless}. evidence.csv"
            " lists every file with its outcome.",
        )
    if findings.photos.pages:
        yield "Pages", "Each page of a file with several counts as a photo, and adds no time or value."
