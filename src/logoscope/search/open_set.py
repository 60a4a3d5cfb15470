"""Finding enrolled brands with no training: finder, embedder, gallery."""

from importlib.metadata import version

from logoscope.core.detections import Detection
from logoscope.core.effort import DEFAULT_EFFORT, Effort
from logoscope.media.photos import Photo
from logoscope.recognition.calibration import Calibration, probability
from logoscope.recognition.closer_look import match_closely
from logoscope.recognition.finder import Finder, shipped_finder
from logoscope.recognition.gallery import Gallery
from logoscope.recognition.matcher import Candidates, Matcher
from logoscope.recognition.naming import distinct, match_logits
from logoscope.recognition.plans import PLANS
from logoscope.runtime.device import Device


class GallerySpotter:
    """The `Spotter` of a gallery."""

    # Crops are cut at this size. Halving a 24-megapixel JPEG while decoding costs little more than quartering it.
    decode_side = 2000

    def __init__(
        self,
        gallery: Gallery,
        effort: Effort = DEFAULT_EFFORT,
        finder: Finder | None = None,
        calibration: Calibration | None = None,
        device: Device = Device.CPU,
    ) -> None:
        self.device, self._plan, self._embedder = device, PLANS[effort], gallery.embedder.on(device)
        self._finder = finder or (shipped_finder() if device == Device.CPU else Finder(device=device))
        self._calibration = calibration or Calibration.load()
        self._matcher = Matcher(Gallery(gallery.entries, self._embedder), self._calibration.crowd)
        self.brands = gallery.brands
        self.model_version = (
            f"logoscope {version('logoscope')}, finder {self._finder.digest}, embedder {self._embedder.digest}"
        )
        digests = self._finder.digest, self._embedder.digest, self._calibration.digest, gallery.fingerprint
        self.fingerprint = "-".join([*digests, effort])

    def spot(self, photo: Photo) -> list[Detection]:
        boxes, scores = self._finder.propose(photo.pixels, max(photo.width, photo.height), self._plan)
        if not len(boxes):
            return []
        candidates = Candidates.describe(photo.pixels, boxes, scores, self._embedder)
        if self._plan.second_looks:
            boxes, matches = match_closely(photo.pixels, candidates, self._matcher, self._calibration)
        else:
            matches = self._matcher.match(candidates)
        logits = match_logits(matches, self._calibration)
        kept, witnesses = distinct(boxes, matches, logits)
        height, width = photo.pixels.shape[:2]
        full_size = boxes[kept] * ([photo.width / width, photo.height / height] * 2)
        return [
            Detection(self.brands[brand], round(score, 7), tuple(box))
            for brand, score, box in zip(
                matches.brands[kept], probability(logits[witnesses]).tolist(), full_size.round(1).tolist(), strict=True
            )
        ]
