"""The matcher and the calibration, on made-up vectors."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from logoscope.core.boxes import as_boxes
from logoscope.recognition.describe import Regions
from logoscope.recognition.enrolment import Appearance, Form
from logoscope.recognition.name import calibration as models
from logoscope.recognition.name.matcher import ANY_BRAND, Matcher
from logoscope.recognition.name.mistakes import Mistakes

AXES = np.eye(32, dtype=np.float32)
COHORT = AXES[16:28]


def appearance(*axes):
    """The whole logo upright, the whole mirrored, and its symbol; as far as there are axes."""
    forms, poses = [Form.WHOLE, Form.WHOLE, Form.SYMBOL], [0, 8, 0]
    count = len(axes)
    return Appearance(AXES[[*axes]], np.array(forms[:count]), np.array(poses[:count]), np.zeros(count), AXES[[axes[0]]])


def regions(*vectors):
    count, vectors = len(vectors), np.array(vectors) / np.linalg.norm(vectors, axis=1, keepdims=True)
    return Regions(as_boxes([[0, 0, 50, 50]] * count), np.full(count, 0.5), vectors.astype(np.float32), np.zeros(count))


@pytest.fixture(scope="module")
def matcher():
    """The second brand has only a name."""
    return Matcher([[appearance(0, 1, 2)], [], [appearance(3), appearance(4)]], AXES[[30]], (COHORT, COHORT))


def match(matcher, described, brands):
    return matcher.match(described, brands, as_boxes([]))


def evidence(matches):
    return models.ShapeEvidence(*matches.evidence.T)


def test_a_box_gets_the_brand_pose_and_form_of_its_nearest_view(matcher):
    matches = match(matcher, regions(*AXES[[0, 1, 2, 4]]), np.full(4, ANY_BRAND))
    assert matches.brands.tolist() == [0, 0, 0, 2]
    assert evidence(matches).unusual_pose.tolist() == [0, 1, 0, 0]
    assert evidence(matches).part.tolist() == [0, 0, 1, 0]


def test_a_brand_can_be_asked_for(matcher):
    matches = match(matcher, regions(AXES[0] * 4 + AXES[3] * 3), np.array([2]))
    assert (matches.brands[0], evidence(matches).nearest[0]) == (2, pytest.approx(0.6))


def test_references_that_agree_raise_the_consensus(matcher):
    found = evidence(match(matcher, regions(AXES[3] + AXES[4], AXES[3] + AXES[9]), np.full(2, ANY_BRAND)))
    assert found.nearest[0] == pytest.approx(found.nearest[1])
    assert found.consensus[0] > found.consensus[1] + 0.04


def test_clutter_and_plain_shapes_are_noticed(matcher):
    found = evidence(match(matcher, regions(AXES[0], AXES[0] + COHORT.sum(0), AXES[0] + 2 * AXES[30]), np.full(3, 0)))
    assert (found.box_cohort > 0.2).tolist() == [False, True, False]
    assert (found.plain > 0.2).tolist() == [False, False, True]


def test_the_verifier_says_how_far_a_brand_leads(matcher):
    vectors = regions(*[AXES[0] * 4 + AXES[4] * 3] * 2).embeddings
    brands, found = matcher.likeness(vectors)(np.array([ANY_BRAND, 2]))
    assert brands.tolist() == [0, 2]
    np.testing.assert_allclose(found.lead, [0.2, -0.2], atol=1e-6)


@given(st.floats(0, 1))
def test_a_rejected_thing_falls_under_the_threshold_however_like_a_reference_it_is(nearest):
    mistakes = Mistakes([[appearance(5)], []])
    assert mistakes.share_kept(0, AXES[5], nearest) < 0.1
    assert mistakes.share_kept(0, AXES[0], nearest) == 1
    assert mistakes.concern(np.array([1, 0])).tolist() == [1]


@pytest.mark.parametrize(
    ("model", "kind", "raising", "lowering"),
    [
        ("shape", models.ShapeEvidence, ["nearest", "finder"], ["box_cohort", "plain", "unusual_pose"]),
        ("verified", models.VerifierEvidence, ["shape", "nearest", "lead"], ["box_cohort"]),
        ("named", models.NameEvidence, ["shape", "letters"], ["cost", "missing"]),
        ("misspelt", models.MisspellingEvidence, ["both"], []),
    ],
)
def test_the_shipped_models_weigh_evidence_the_right_way(model, kind, raising, lowering):
    weights = kind(*getattr(models.Calibration.load(), model)[:-1])._asdict()
    assert all(weights[name] > 0 for name in raising) and all(weights[name] < 0 for name in lowering)


def test_a_calibration_is_stored_whole_and_a_large_gallery_lowers_the_odds(tmp_path):
    shipped = models.Calibration.load()
    shipped.save(tmp_path / "copy.safetensors")
    assert models.Calibration.load(tmp_path / "copy.safetensors").digest == shipped.digest
    assert shipped.prior(1) == shipped.prior(8) == 0 > shipped.prior(500) > shipped.prior(5000)
