"""From clusters to groups: what kind each is, what it is called, and which sightings show it best."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count

import numpy as np

from logoscope.core.arrays import Floats, Indices
from logoscope.core.boxes import area
from logoscope.index.discover.grouping import Cluster
from logoscope.index.discover.groups import Kind
from logoscope.index.discover.overlays import Screen
from logoscope.index.discover.sightings import Sightings
from logoscope.media.drawing import safe_name
from logoscope.recognition.enrolment.words import name_tokens
from logoscope.search.spotter import Spotter

_WORDMARK_LIKE, _SYMBOL_LIKE = -1.5, -0.9  # the least mean logit of a logo's sightings, with lettering and without
_LETTERED = 0.25  # the share of sightings in which something is read
_FILMED_SYMBOL_LIKE = -0.5
_RIGID = 0.88  # the length of the mean embedding of a thing that keeps its shape
_SHOWN = 5
_SHARP = 100  # pixels a side, from which a larger crop is no better


@dataclass
class Draft:
    kind: Kind
    rows: Indices
    scores: Floats
    word: str
    name: str = ""
    shown: list[int] = field(default_factory=list)  # its best sightings


def _kind(rows: Indices, word: str, sightings: Sightings, in_video: Indices) -> Kind | None:
    """None for clutter. In video everything recurs, players too; and the finder misses many of a stadium's boards."""
    read = [text for text in sightings.words[rows] if text]
    logit, filmed = sightings.logits[rows].mean(), in_video[sightings.pictures[rows]].mean() > 0.5
    if not word and len(read) < _LETTERED * len(rows):
        rigid = np.linalg.norm(sightings.embeddings[rows].mean(axis=0, dtype=np.float32)) > _RIGID
        return Kind.LOGO if (rigid and logit > _FILMED_SYMBOL_LIKE if filmed else logit > _SYMBOL_LIKE) else None
    figures = sum(sum(map(str.isalpha, text)) < 2 for text in read) > len(read) / 2
    if (figures and not (word.isdigit() and len(word) > 2)) or sightings.running[rows].mean() > 0.5:
        return Kind.TEXT
    return Kind.LOGO if logit > _WORDMARK_LIKE or (filmed and len(word) > 3) else Kind.TEXT


def _best(rows: Indices, scores: Floats, sightings: Sightings) -> list[int]:
    """Spread over the better half, so that they differ, and each from another picture."""
    sharpness = np.log(np.sqrt(area(sightings.boxes[rows])).clip(1, _SHARP))
    ranked = rows[np.argsort(-(sightings.logits[rows] + 8 * scores + sharpness / 2), kind="stable")]
    ranked = ranked[np.sort(np.unique(sightings.pictures[ranked], return_index=True)[1])]
    better = ranked[: max(_SHOWN, len(ranked) // 2)]
    return better[np.linspace(0, len(better) - 1, min(_SHOWN, len(better))).astype(int)].tolist()


def drafts_of(clusters: Iterable[Cluster], sightings: Sightings, screen: Screen, least_reach: int) -> Iterator[Draft]:
    """A sponsor that is also on the scoreboard makes two."""
    for rows, scores, word in clusters:
        overlaid = screen.overlaid(sightings.pictures[rows], sightings.boxes[rows])
        overlaid |= overlaid.mean() > 0.7 and np.count_nonzero(~overlaid) < 2 * least_reach
        for is_overlay in (False, True):
            own = overlaid == is_overlay
            if len(set(sightings.pictures[rows[own]])) >= least_reach:
                kind = Kind.OVERLAY if is_overlay else _kind(rows[own], word, sightings, screen.in_video)
                if kind:
                    yield Draft(kind, rows[own], scores[own], word, shown=_best(rows[own], scores[own], sightings))


def known_spellings(known: Spotter) -> dict[str, str]:
    """The brand that each name stands for."""
    spellings = {"".join(name_tokens(brand)): brand for brand in known.brands}
    for brand, words in getattr(getattr(known, "gallery", None), "words", {}).items():
        spellings |= {word.spelling: brand for word in words if word.share == 1}
    return {spelling: brand for spelling, brand in spellings.items() if len(spelling) > 2}


def with_known(drafts: Sequence[Draft], spotted: dict[int, str | None], spellings: dict[str, str]) -> list[Draft]:
    """`spotted` has the known brand, if any, at each sighting that was searched. A brand's drafts become one."""
    kept, by_brand = [], dict[str, Draft]()
    for draft in drafts:
        votes = [spotted[row] for row in draft.shown if row in spotted]
        brand, seen = next(iter(Counter(filter(None, votes)).most_common(1)), (None, 0))
        brand = brand if 2 * seen >= len(votes) > 0 else spellings.get(draft.word.replace(" ", ""))
        if brand is None or draft.kind != Kind.LOGO:
            kept.append(draft)
        elif (first := by_brand.setdefault(brand, draft)) is draft:
            draft.kind, draft.name = Kind.KNOWN, brand
            kept.append(draft)
        else:
            first.rows, first.scores = np.append(first.rows, draft.rows), np.append(first.scores, draft.scores)
    return kept


def give_names(drafts: Sequence[Draft], taken: Iterable[str]) -> None:
    """Each is also a folder's name, on any file system."""
    used, numbers = {name.casefold() for name in taken}, count(1)
    for draft in sorted((draft for draft in drafts if not draft.name), key=lambda draft: draft.kind != Kind.LOGO):
        name = "-".join(draft.word.replace("&", " and ").split())
        if len(name) < 3 or name != safe_name(name) or name in used:
            name = next(one for number in numbers if (one := f"{draft.kind}-{number}") not in used)
        used.add(name)
        draft.name = name
