"""Knowing a hit again in another search of the same file."""

from logoscope.core.boxes import as_boxes, iou
from logoscope.core.detections import Detection, Result
from logoscope.runtime.device import Device
from logoscope.search.folder import Run

SAME_PLACE = 0.5  # IoU from which another search's box is the one that was judged


def search_name(run: Run) -> str:
    """Searches of one name give a file the same boxes and track numbers."""
    manifest = run.manifest
    name = f"{manifest.fingerprint}{manifest.edition} at {manifest.fps:g} fps"
    return name + ", carried" * (not manifest.every_sample) + f" on {manifest.device}" * (manifest.device != Device.CPU)


def same_moment(time: float | None, result: Result) -> bool:
    """Whether the result is the photo, or the frame that stands for `time`."""
    if time is None or result.time is None:
        return time is result.time
    return time == result.time or result.time <= time < round(result.time + (result.duration or 0), 4)


def same_hit(time: float | None, found: Detection, result: Result) -> Detection | None:
    """The result's hit of the same brand at the same place and time."""
    if not same_moment(time, result):
        return None
    alike = [one for one in result.at_least(0) if one.brand == found.brand]
    overlaps = iou(as_boxes(found.box), as_boxes([one.box for one in alike]))[0]
    return alike[overlaps.argmax()] if alike and overlaps.max() >= SAME_PLACE else None
