"""Training a generator on a set of logos."""

import logging
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import numpy as np
import torch
from accelerate import Accelerator

from logoscope.core.errors import LogoscopeError
from logoscope.core.written import Written
from logoscope.generator.card import CARD, ONNX, TRAINABLE, GeneratorCard, detector_digest
from logoscope.generator.config import PRESETS, GanConfig
from logoscope.generator.logos import Logo
from logoscope.generator.sampling import LogoGenerator
from logoscope.generator.style import StyleLoss
from logoscope.media.drawing import contact_sheet, write_picture
from logoscope.runtime.session import SHIPPED
from logoscope.training.detector.weights import TrainedDetector
from logoscope.training.folder import training_folder
from logoscope.training.generator.data import logo_batch, logo_batches, logos_digest
from logoscope.training.generator.objectives import Contest, variety
from logoscope.training.generator.weights import GanState
from logoscope.training.loop import CHECKPOINT, LOG, Budget, Status, Task, fit, make_accelerator, warm_hold_decay

SHEETS = "sheets"
COLLAPSED = 0.4  # variety, as a share of the training logos'

_INK_SAMPLE_SIZE = 256
_SHEET_COUNT = 32
_NORM_BATCHES = 16
_log = logging.getLogger(__name__)


def _new_state(config: GanConfig, start: Path | None, resumed: bool) -> GanState:
    state = GanState(config, pretrained=start is None and not resumed)
    if start and not resumed:
        state.start_from(start)
    return state


def _publish(
    state: GanState, logos: Sequence[Logo], card: GeneratorCard, out: Path, warn: Callable[[str], None], status: Status
) -> dict[str, float]:
    rng, config = np.random.default_rng(0), state.config
    aspects = rng.choice([logo.look.aspect for logo in logos], (_NORM_BATCHES, min(config.batch_size, 16)))
    generator = state.finished_generator(torch.tensor(aspects, dtype=torch.float32))
    state.publish(generator, card, out)
    sheet = contact_sheet([sample.pixels for sample in LogoGenerator(out, 160).samples(_SHEET_COUNT)], cell=160)
    Written(out, "gan-train").record([name := f"{SHEETS}/step-{status.step:07}.png"])
    write_picture(out / name, sheet)

    real = logo_batch([logos[index] for index in rng.permutation(len(logos))[:_SHEET_COUNT]], config.network)
    latents = torch.tensor(rng.standard_normal((len(real.aspects), generator.latent_size)), dtype=torch.float32)
    with torch.no_grad():
        score = float(variety(generator(latents, real.aspects), real.pictures))
    if score < COLLAPSED:
        warn(
            f"at step {status.step:,} the samples are nearly alike ({score:.0%} of your logos' variety). Unless it has"
            " only just begun, the generator has collapsed: train on more logos, or with a lower rate"
        )
    return {"variety": round(score, 3)}


def train_generator(
    logos: Sequence[Logo],
    out: Path,
    budget: Budget,
    config: GanConfig = PRESETS["lite"],
    start: Path | None = None,
    detector: Path | None = None,
    seed: int = 0,
    report: Callable[[Status], None] | None = None,
    warn: Callable[[str], None] = _log.warning,
    accelerator: Accelerator | None = None,
    from_scratch: bool = False,
) -> Status:
    """Train, or go on from the checkpoint in `out`. From the first checkpoint on, `LogoGenerator(out)` samples it.

    `start` is the folder of a generator with the same networks. Without one, `lite` starts from the shipped weights,
    unless `from_scratch` is set. `detector` is the trained detector whose features `config.style` uses.
    """
    if (config.style is None) != (detector is None):
        raise LogoscopeError("the style loss and a detector for it go together: give both or neither")
    if start is None and config.network.architecture == "lite" and not from_scratch:
        start = SHIPPED
    accelerator = accelerator or make_accelerator()
    with training_folder(out, (CARD, ONNX, TRAINABLE, SHEETS, LOG), accelerator):
        torch.manual_seed(seed)
        used = GeneratorCard.load(start).loss_detectors if start else ()
        state = _new_state(config, start, (out / CHECKPOINT).exists())
        style = None
        if config.style and detector:
            style = StyleLoss(TrainedDetector.load(detector).network, config.style)
            used = (*used, detector_digest(detector))
        card = GeneratorCard(
            size=_INK_SAMPLE_SIZE if config.network.draws_ink else config.network.size,
            looks=tuple(logo.look for logo in logos),
            loss_detectors=used,
        )
        publish = partial(_publish, state, logos, card, out, warn)
        task = Task(
            model=state,
            phases=Contest(state.generator, state.discriminator, config, style).phases(),
            batches=partial(logo_batches, logos, config.network, config.batch_size),
            facts={
                "network": config.network.model_dump(),
                "style loss": config.style and config.style.model_dump(),
                "detector": used,
                "set of logos": logos_digest(logos),
                "start": start is not None,
            },
            rate=warm_hold_decay if config.rate_decay else lambda _: 1,
            after_step=state.advance,
            at_checkpoint=publish,
        )
        status = fit(task, budget, out, seed, report, accelerator=accelerator)
        if accelerator.is_main_process and not status.figures:  # It may have been killed before it published.
            publish(status)
    return status
