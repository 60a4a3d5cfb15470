"""Learning a style for named logos, from pictures alone."""

import copy
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import numpy as np
import torch
from accelerate import Accelerator
from torch import nn

from logoscope.core.errors import UnreadableFileError
from logoscope.core.parallel import ordered_map
from logoscope.core.written import Written
from logoscope.generator.card import NAMED
from logoscope.generator.logos import Logo
from logoscope.generator.named.card import CARD, NOISE_MAPS, ONNX, TEXTURE_SIZE, TRAINABLE, Muse, StyleCard
from logoscope.generator.named.eye import muse_of
from logoscope.generator.named.network import Critic, Wear
from logoscope.generator.named.sampling import NamedGenerator
from logoscope.media.drawing import contact_sheet, write_picture
from logoscope.runtime.session import SHIPPED
from logoscope.training.checkpoint import load_tensors, save_tensors, section
from logoscope.training.export import export_onnx
from logoscope.training.folder import training_folder
from logoscope.training.generator import SHEETS
from logoscope.training.generator.data import logos_digest
from logoscope.training.generator.named.data import windows
from logoscope.training.generator.named.features import shipped_features
from logoscope.training.generator.named.objectives import Contest
from logoscope.training.generator.weights import follow
from logoscope.training.loop import CHECKPOINT, LOG, Budget, Status, Task, fit, make_accelerator

BATCH_SIZE = 8

_AVERAGED_STEPS = 300
_MOST_MUSES = 1000
_SHEET_NAMES = "Norvane", "Iron Quay", "Belthar", "Salt & Ember"
_SHEET_ROWS = 4


class _State(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.wear, self.critic = Wear(), Critic()
        self.to(memory_format=torch.channels_last)
        self.average = copy.deepcopy(self.wear).requires_grad_(False)

    def start_from(self, path: Path) -> None:
        tensors = load_tensors(path)[0]
        try:
            for network, name in ((self.wear, "wear."), (self.average, "wear."), (self.critic, "critic.")):
                network.load_state_dict(section(tensors, name))
        except RuntimeError as error:
            raise UnreadableFileError(path, "it does not hold a named style's networks") from error


def _publish(state: _State, muses: Sequence[Muse], out: Path, status: Status) -> dict[str, float]:
    folder, wear = out / NAMED, copy.deepcopy(state.average)
    save_tensors(folder / TRAINABLE, nn.ModuleDict({"wear": wear, "critic": state.critic}).state_dict(), {}, half=True)
    inputs = {
        "distances": torch.zeros(1, 1, 32, 32),
        "noise": torch.zeros(1, NOISE_MAPS, 16, 16),
        "texture": torch.zeros(1, TEXTURE_SIZE),
    }
    free = {"distances": {2: "rows", 3: "columns"}, "noise": {2: "half_rows", 3: "half_columns"}}
    export_onnx(wear, inputs, ["push", "growth"], free, folder / ONNX)
    kept = np.random.default_rng(0).permutation(len(muses))[:_MOST_MUSES]
    StyleCard(muses=tuple(muses[at] for at in sorted(kept))).save(folder / CARD)
    generators = [NamedGenerator(name, out, size=384) for name in _SHEET_NAMES] * _SHEET_ROWS
    pictures = [generator.sample(number).pixels for number, generator in enumerate(generators)]
    Written(folder, "gan-train").record([name := f"{SHEETS}/step-{status.step:07}.png"])
    write_picture(folder / name, contact_sheet(pictures, len(_SHEET_NAMES), 384))
    return {}


def train_named(
    logos: Sequence[Logo],
    out: Path,
    budget: Budget,
    start: Path | None = SHIPPED,
    batch_size: int = BATCH_SIZE,
    rate_factor: float = 1,
    seed: int = 0,
    report: Callable[[Status], None] | None = None,
    accelerator: Accelerator | None = None,
) -> Status:
    """Train in `out/named`, or go on from the checkpoint there. `NamedGenerator(name, out)` then samples it.

    `start` is the folder of another generator with a named style; None starts from random weights.
    """
    folder, accelerator = out / NAMED, accelerator or make_accelerator()
    with training_folder(folder, (CARD, ONNX, TRAINABLE, SHEETS, LOG), accelerator):
        torch.manual_seed(seed)
        state, muses = _State(), list(ordered_map(muse_of, logos))
        if start and not (folder / CHECKPOINT).exists():
            StyleCard.of_generator(start)
            state.start_from(start / NAMED / TRAINABLE)
        features = shipped_features().to(accelerator.device).to(memory_format=torch.channels_last)
        publish = partial(_publish, state, muses, out)
        task = Task(
            model=state,
            phases=Contest(state.wear, state.critic, features).phases(rate_factor),
            batches=partial(windows, logos, muses, batch_size),
            facts={"set of logos": logos_digest(logos), "start": start is not None},
            after_step=partial(follow, state.average, state.wear, _AVERAGED_STEPS),
            at_checkpoint=publish,
        )
        status = fit(task, budget, folder, seed, report, accelerator=accelerator)
        if accelerator.is_main_process and not status.figures:  # It may have been killed before it published.
            publish(status)
    return status
