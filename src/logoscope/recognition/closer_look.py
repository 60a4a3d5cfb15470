"""A second look at promising boxes. The finder doesn't know the logo, so it often stops short of a long name's end."""

import math

import numpy as np

from logoscope.core.arrays import Boxes, Floats, Pixels
from logoscope.core.boxes import clip
from logoscope.recognition.calibration import Calibration
from logoscope.recognition.matcher import Candidates, Matcher, Matches
from logoscope.recognition.naming import distinct, match_logits

_PROMISING = -4.8  # A logit: just under 1%.
_FEW_BRANDS = 10  # With more, nearly every picture has a box that passes by chance, so the bar rises.
_ONE_IN = 12  # So many candidates pay for one closer look, which keeps its share of the time even.
_ROUNDS = 3
_STEP = 0.18 * np.diag([-1, -1, 1, 1])  # Each edge outwards, by a share of the box's size.


def match_closely(
    pixels: Pixels, candidates: Candidates, matcher: Matcher, calibration: Calibration
) -> tuple[Boxes, Matches]:
    """Match `candidates`, and add larger versions of the best few wherever those match their brand better."""
    height, width = pixels.shape[:2]
    matches = matcher.match(candidates)
    logits = match_logits(matches, calibration)

    def judge(boxes: Boxes, origin: int) -> tuple[Candidates, Floats]:
        finder_scores = np.full(len(boxes), candidates.finder_scores[origin])
        tried = Candidates.describe(pixels, clip(boxes, width, height), finder_scores, matcher.embedder)
        again = matcher.match(tried)
        return tried, np.where(again.brands == matches.brands[origin], match_logits(again, calibration), -np.inf)

    found = []
    best = distinct(candidates.boxes, matches, logits)[0][: max(2, len(logits) // _ONE_IN)]
    bar = _PROMISING + 0.7 * math.log(max(1, matcher.brand_count / _FEW_BRANDS))
    for origin in best[logits[best] >= bar]:
        box, logit = candidates.boxes[origin], logits[origin]
        moves = _STEP * np.tile(box[2:] - box[:2], 2)
        for _ in range(_ROUNDS):
            tried, gains = judge(box + moves, origin)
            moves = moves[gains > logit]  # An edge that gained nothing is not tried again.
            if not len(moves):
                break
            if len(moves) > 1:
                together, gain = judge(box + moves.sum(axis=0, keepdims=True), origin)
                tried, gains = Candidates.joined([tried, together]), np.append(gains, gain)
            found.append(tried.only(int(gains.argmax())))
            box, logit = found[-1].boxes[0], gains.max()
    if not found:
        return candidates.boxes, matches
    grown = Candidates.joined(found)
    return np.concatenate([candidates.boxes, grown.boxes]), Matches.joined([matches, matcher.match(grown)])
