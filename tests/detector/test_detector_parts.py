"""Each part against an independent reference: torchvision, brute force, or values worked out on paper."""

import math

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torchvision import ops

from logoscope.core.boxes import as_boxes
from logoscope.detector.adaption import deformable_conv
from logoscope.detector.config import LITE, DetectorConfig
from logoscope.detector.framing import GREY, Framing, detect, select, stack_padded
from logoscope.detector.geometry import around, centres, decode, encode, iou, sizes
from logoscope.detector.losses import bounded_iou_loss
from logoscope.detector.proposals import ProposalHead, Proposals
from logoscope.detector.pyramid import Pyramid, dense_top_down
from logoscope.detector.roi_align import roi_align
from logoscope.detector.roi_head import BACKGROUND, RoiHead, Rois, sample_rois
from logoscope.detector.sampled_matching import anchor_losses, best_possible_iou, location_targets, sampled_losses
from logoscope.detector.sampling import Thresholds
from logoscope.media.photos import Photo
from logoscope.runtime.session import SHIPPED
from logoscope.training.checkpoint import load_tensors, section

boxes = st.tuples(st.floats(0, 200), st.floats(0, 200), st.floats(2, 150), st.floats(2, 150)).map(
    lambda box: torch.tensor([[box[0], box[1], box[0] + box[2], box[1] + box[3]]])
)
SAMPLED = DetectorConfig(matching="sampled", channels=8)


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def blank_proposals(config, side=128):
    return ProposalHead(config)([torch.zeros(1, config.channels, side // s, side // s) for s in config.strides])


@given(boxes, boxes)
def test_decode_undoes_encode(anchor, gt):
    if (sizes(gt) / sizes(anchor)).max() < 60:
        torch.testing.assert_close(decode(anchor, encode(anchor, gt)), gt, atol=1e-2, rtol=0)
    torch.testing.assert_close(decode(anchor, torch.zeros(1, 4)), anchor, atol=1e-3, rtol=0)


def test_bounded_iou_on_paper():
    # Shortfalls of 0.5 and 0.1: 0.5 - 0.2 / 2, and 0.1² / (2 · 0.2).
    assert bounded_iou_loss(torch.tensor([20.0, 9]), torch.tensor([10.0, 10])) == pytest.approx(0.4 + 0.025)


def test_the_plain_pyramid_is_torchvisions_fpn():
    ours, theirs = Pyramid([3, 4, 5], 6, dense=False), ops.FeaturePyramidNetwork([3, 4, 5], 6)
    for own, other in zip([*ours.lateral, *ours.output], [*theirs.inner_blocks, *theirs.layer_blocks], strict=True):
        other[0].load_state_dict(own.state_dict())
    maps = [torch.randn(2, channels, side, 2 * side) for channels, side in ((3, 8), (4, 4), (5, 2))]
    torch.testing.assert_close(ours(maps), list(theirs(dict(zip("abc", maps, strict=True))).values()))


def test_the_dense_pass_weighs_higher_levels_1_1_2_4():
    maps = [torch.full((1, 1, side, side), value) for side, value in ((8, 1.0), (4, 10.0), (2, 100.0), (1, 1000.0))]
    assert [level.unique().item() for level in dense_top_down(maps)] == [4211, 2110, 1100, 1000]


def test_dsfp_starts_as_fpn_with_the_same_laterals_and_smooths_its_top_once():
    plain, dense = (Pyramid([3, 4, 5, 6], 6, dense) for dense in (False, True))
    for output in plain.output:
        output.bias.data.zero_()
    dense.load_state_dict(plain.state_dict())
    maps = [torch.randn(1, channels, side, side) for channels, side in ((3, 16), (4, 8), (5, 4), (6, 2))]
    torch.testing.assert_close(dense(maps), plain(maps))
    dense.output[-1].weight.data *= 3
    torch.testing.assert_close(dense(maps)[-1], 3 * plain(maps)[-1])


def test_a_pyramid_of_release_0_2_0_gives_the_maps_that_it_learnt():
    tensors = section(load_tensors(SHIPPED / "detector-start.safetensors")[0], "first_stage.pyramid.")
    del tensors["balanced"]
    ours, again, raw = (Pyramid([128, 256, 512], 64, dense) for dense in (True, True, False))
    ours.load_state_dict(tensors)
    raw.load_state_dict(tensors)
    again.load_state_dict(ours.state_dict())
    maps = [torch.rand(1, channels, side, side) for channels, side in ((128, 8), (256, 4), (512, 2))]
    expected = [conv(level) for conv, level in zip(raw.output, dense_top_down(raw(maps)), strict=True)]
    torch.testing.assert_close(ours(maps), expected)
    torch.testing.assert_close(again(maps), expected)


def test_guided_anchors_are_corrected_in_the_authors_units():
    head = ProposalHead(SAMPLED)
    head.refine.weight.data.zero_()
    head.refine.bias.data[1:] = 1
    proposals = head([torch.zeros(1, 8, side, side) for side in (4, 2, 1)])
    assert proposals.deltas[0, 0].tolist() == pytest.approx([0.07, 0.07, 0.11, 0.11])
    one = Proposals(*(field[:1] for field in proposals[:2]), *(field[:, :1] for field in proposals[2:]))
    # Each of the four is off by one unit, which costs a half at beta 1.
    assert sampled_losses(one, [one.anchors_xyxy()[0]], SAMPLED)["proposal_box"].item() == pytest.approx(2)


@pytest.mark.parametrize("order", [("dense", "sampled"), ("sampled", "dense"), ("sampled", "sampled")])
def test_a_head_gives_the_same_boxes_with_weights_of_other_units(order):
    """Dense matching's weights are also what 0.2.0 stored for sampled matching."""
    source, target = (ProposalHead(SAMPLED.model_copy(update={"matching": matching})) for matching in order)
    source.refine.bias.data += 0.3
    target.load_state_dict(source.state_dict())
    levels = [torch.randn(1, 8, side, side) for side in (4, 2, 1)]
    torch.testing.assert_close(target(levels).deltas, source(levels).deltas)


def test_strict_thresholds_leave_out_what_lies_between():
    strict, config = Thresholds(0.9, 0.1), LITE.model_copy(update={"roi_jitter": 0})
    gt, proposals = torch.tensor([[0.0, 0, 100, 10]]), torch.tensor([[0.0, 0, right, 10] for right in (95, 80, 20, 5)])
    rois = sample_rois(proposals, gt, torch.tensor([0]), config, strict)
    taught = sorted(zip(rois.boxes_xyxy[:, 2].tolist(), rois.gt_labels.tolist(), strict=True))
    assert taught == [(5, BACKGROUND), (95, 0), (100, 0)]
    logits, deltas = torch.zeros(1, 4, requires_grad=True), torch.zeros(1, 4, 4)
    anchors = Proposals(torch.ones(4), centres(proposals), logits, sizes(proposals)[None], logits, deltas)
    (slope,) = torch.autograd.grad(anchor_losses(anchors, [gt], config, strict)["proposal_score"], logits)
    assert slope.sign().tolist() == [[-1, 0, 0, 1]]


def test_the_deformable_convolution_is_torchvisions():
    features, offsets, weight = torch.randn(2, 8, 5, 7), torch.randn(2, 72, 5, 7) * 2, torch.randn(6, 8, 3, 3)
    expected = ops.deform_conv2d(features, offsets, weight, padding=1)
    torch.testing.assert_close(deformable_conv(features, offsets, weight), expected, atol=1e-4, rtol=0)


@pytest.mark.parametrize("share", [0, 0.2, 1])
def test_its_gradients_are_torchvisions_however_few_cells_have_one(share):
    torch.manual_seed(0)
    inputs = [torch.randn(shape, requires_grad=True) for shape in ((2, 8, 5, 7), (2, 72, 5, 7), (6, 8, 3, 3))]
    gradient = torch.randn(2, 6, 5, 7) * (torch.rand(2, 1, 5, 7) < share)
    ours, theirs = deformable_conv(*inputs), ops.deform_conv2d(*inputs, padding=1)
    torch.testing.assert_close(
        *(torch.autograd.grad(own, inputs, gradient) for own in (ours, theirs)), atol=1e-4, rtol=0
    )


@pytest.mark.parametrize("points", [1, 2])
def test_roi_align_is_torchvisions_on_the_level_that_fpn_prescribes(points):
    strides = (4, 8, 16)
    levels = [torch.randn(2, 3, 256 // stride, 320 // stride, requires_grad=True) for stride in strides]
    rois = [torch.tensor([[0, 0, 30.5, 9], [10, 20, 130, 140]]), torch.tensor([[3.3, 4, 320, 256], [200, 9, 311, 120]])]
    ours = roi_align(levels, strides, rois, 7, points)
    theirs = torch.cat(
        [
            ops.roi_align(levels[level][picture, None], [rois[picture][row, None]], 7, 1 / strides[level], points, True)
            for picture, row, level in ((0, 0, 0), (0, 1, 1), (1, 0, 2), (1, 1, 0))
        ]
    )
    torch.testing.assert_close(ours, theirs, atol=1e-4, rtol=0)
    gradients = [torch.autograd.grad(pooled.square().sum(), levels) for pooled in (ours, theirs)]
    torch.testing.assert_close(*gradients, atol=1e-3, rtol=0)


@given(boxes, st.floats(-0.7, 0.7), st.floats(-0.7, 0.7))
def test_no_shape_beats_the_best_possible_iou(gt, across, down):
    centre = (gt[:, :2] + gt[:, 2:]) / 2 + sizes(gt) * torch.tensor([across, down])
    shapes = torch.cartesian_prod(*[torch.linspace(0.01, 2.5, 250)] * 2) * sizes(gt)
    assert best_possible_iou(centre, gt).item() == pytest.approx(iou(around(centre, shapes), gt).max().item(), abs=0.01)


def test_a_guided_anchor_has_the_side_scale_times_stride_times_exp():
    head = ProposalHead(SAMPLED.model_copy(update={"anchor_scale": 8}))
    head.guide.weight.data.zero_()
    head.guide.bias.data[1:] = torch.tensor([2.0, -1])
    proposals = head([torch.zeros(1, 8, side, side) for side in (4, 2, 1)])
    assert proposals.anchor_wh[0, -1].tolist() == pytest.approx([256 * math.exp(0.28), 256 * math.exp(-0.14)])
    assert proposals.centres_xy[[0, 1, 4, -1]].tolist() == [[4, 4], [12, 4], [4, 12], [16, 16]]


def test_fixed_anchors_have_three_shapes_of_one_area():
    proposals = blank_proposals(SAMPLED.model_copy(update={"anchors": "fixed"}))
    width, height = proposals.anchor_wh[0, :3].T
    assert (width / height).tolist() == pytest.approx([0.5, 1, 2])
    assert (width * height).tolist() == pytest.approx([32**2] * 3)
    assert proposals.centres_xy[:4].tolist() == [[4, 4]] * 3 + [[12, 4]]


def test_location_targets_lie_at_the_centre_on_the_boxs_level():
    proposals = blank_proposals(SAMPLED)
    central, ignored = location_targets(proposals, torch.tensor([[24.0, 24, 88, 88]]), anchor_scale=4)
    assert proposals.centres_xy[central].tolist() == [[56, 56]] and proposals.strides[central].tolist() == [16]
    assert (ignored & (proposals.strides == 16)).sum() == 8
    assert (ignored & (proposals.strides == 8)).any()


def test_a_very_wide_box_still_teaches_its_shape():
    proposals = blank_proposals(SAMPLED)
    loss = sampled_losses(proposals, [torch.tensor([[2.0, 51, 122, 61]])], SAMPLED)["shape"]
    (gradient,) = torch.autograd.grad(loss, proposals.anchor_wh)
    assert gradient[..., 0].sum() < 0 < gradient[..., 1].sum()


def test_rois_are_sampled_with_the_true_box_and_a_limit_on_positives():
    config, gt = LITE.model_copy(update={"roi_jitter": 0}), torch.tensor([[10.0, 10, 50, 50]])
    proposals = torch.cat([gt + torch.rand(40, 4), gt + 100 + torch.rand(40, 4)])
    assert sample_rois(proposals, gt, torch.tensor([3]), config).gt_labels.tolist() == [3] * 16 + [BACKGROUND] * 16
    assert sample_rois(proposals[40:], gt, torch.tensor([3]), config).boxes_xyxy[0].equal(gt[0])
    assert (sample_rois(proposals, gt[:0], torch.zeros(0, dtype=torch.long), config).gt_labels == BACKGROUND).all()


@pytest.mark.parametrize(("box_loss", "expected"), [("smooth_l1", 2.0), ("ciou", 4 * (1 - 0.6 + 100 / 4100))])
def test_the_roi_losses_on_paper(box_loss, expected):
    head = RoiHead(SAMPLED.model_copy(update={"box_loss": box_loss}), brand_count=3)
    for layer in (head.classify, head.regress):
        layer.weight.data.zero_()
    rois = torch.tensor([[0.0, 0, 40, 40]] * 2)
    targets = Rois(rois, rois + torch.tensor([10, 0, 10, 0]), torch.tensor([1, BACKGROUND]))
    losses = head.losses(torch.randn(2, 8, 7, 7), [targets])
    assert (losses["brand"].item(), losses["box"].item()) == pytest.approx((math.log(4), expected / 2))


@pytest.mark.parametrize("switches", [{"strides": (8, 32)}, {"anchors": "fixed"}, {"pyramid": "pan"}])
def test_impossible_switches_are_refused(switches):
    with pytest.raises(ValueError, match=next(iter(switches))):
        DetectorConfig(**switches)


def test_framing_keeps_both_limits_and_pads_with_grey():
    framing = Framing(long_side=1000, short_side=600)
    assert framing.fit(np.zeros((300, 400, 3), np.uint8)).shape == (600, 800, 3)
    assert framing.fit(np.zeros((4000, 1, 3), np.uint8)).shape == (1000, 1, 3)
    batch = stack_padded([np.zeros((33, 5, 3), np.uint8), np.zeros((1, 64, 3), np.uint8)])
    assert batch.shape == (2, 64, 64, 3) and batch[0, 32, 4:6, 0].tolist() == [0, GREY]


def test_selection_suppresses_within_a_brand_only():
    candidates = as_boxes([[0, 0, 10, 10], [1, 0, 11, 10], [5, 5, 5, 9]])
    found = select(candidates, np.array([[0.6, 0], [0.7, 0.2], [0.9, 0.9]]), ("a", "b"))
    assert [(one.brand, one.score, one.box[0]) for one in found] == [("a", 0.7, 1), ("b", 0.2, 1)]


def test_detections_are_clipped_and_in_full_size_pixels():
    photo = Photo(np.zeros((100, 200, 3), np.uint8), width=2000, height=1000)
    (found,) = detect(lambda _: (as_boxes([10, 20, 30, 60]), np.ones((1, 1))), Framing(long_side=100), ("a",), photo)
    assert found.box == (200, 400, 600, 1000)


def test_a_coarse_look_adds_only_large_boxes_and_is_stored_only_where_on():
    def network(pictures):
        coarse = pictures.shape[2] < 300
        return as_boxes([[0, 0, 40, 40], [50, 0, 80, 30]]), np.array([[0.9], [0.8]]) * (1 if coarse else 0.5)

    photo, plain = Photo(np.zeros((300, 600, 3), np.uint8), width=1200, height=600), Framing(long_side=300)
    both = Framing.model_validate_json(Framing(long_side=300, coarse_look=True).model_dump_json())
    found = detect(network, both, ("a",), photo)
    assert found[0].box == (0, 0, 480, 480) and found[1:] == detect(network, plain, ("a",), photo)
    assert plain.model_dump_json() == '{"long_side":300,"short_side":null}'
