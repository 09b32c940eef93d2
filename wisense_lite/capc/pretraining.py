"""Self-supervised pre-training. It never looks at a label (chapters 6 and 8)."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from wisense_lite.capc.augment import two_views
from wisense_lite.capc.baselines import CPC, ReleasedCAPC, Twins
from wisense_lite.capc.config import METHODS, CAPCConfig
from wisense_lite.capc.encoder import Encoder
from wisense_lite.capc.lars import LARS
from wisense_lite.capc.memory import reusing_memory
from wisense_lite.capc.model import CAPC
from wisense_lite.capc.windows import MinMax, segment
from wisense_lite.errors import WisenseError
from wisense_lite.evidence import Source
from wisense_lite.signal.amplitude import amplitude_of
from wisense_lite.signal.containers import Dataset
from wisense_lite.snapshots import Snapshots
from wisense_lite.training import batches, best_device, describe_run, fast_dtype, optimise, seeded

QUICK_STEPS = 150
Model = CAPC | CPC | Twins | ReleasedCAPC


@dataclass(frozen=True)
class Pretrained:
    """A trained model, with its losses at every step."""

    model: Model
    history: pd.DataFrame
    source: Source

    @property
    def encoder(self) -> Encoder:
        """Branch A's encoder: the only part that is used after pre-training."""
        return self.model.a.encoder


def pretrain(
    data: Dataset,
    config: CAPCConfig = METHODS["CAPC"],
    steps: int = QUICK_STEPS,
    batch_size: int = 128,
    seed: int = 0,
    dtype: torch.dtype | None = None,
    snapshot: Path | None = None,
) -> Pretrained:
    """Train CAPC or a baseline on unlabelled recordings. The paper takes 12,900 steps.

    `dtype` is the precision of the encoder's activations: by default the fastest that the hardware
    has. Weights, contexts and losses are always float32. Given a `snapshot` file, the run
    saves its progress there, and the same call carries on from it after an interruption.
    """
    _check_size(data, config, steps, batch_size)
    device = best_device()
    dtype = dtype or fast_dtype(device)
    windows = _scaled_windows(data, config.window, dtype).to(device)
    if "dual_view" not in config.augmentations:  # each direction counts as a recording of its own
        windows = windows.flatten(0, 1)[None]
    directions, recordings, length, links, subcarriers, _ = windows.shape
    with seeded(seed), reusing_memory():
        model = _kind(config)(links, subcarriers, config).to(device)
        indices = batches(recordings, batch_size, device)

        def next_views() -> list[Tensor]:
            batch = windows.index_select(1, next(indices))
            uplink = batch[1] if directions == 2 else None
            end = length  # with prediction, algorithm 1 stops at window t + T
            if config.horizon and not config.as_released:
                end = int(torch.randint(config.horizon + 1, length + 1, ()))
            views = two_views(config.augmentations, batch[0], uplink, end, config.as_released)
            return [view.to(dtype) for view in views]

        epoch = max(recordings // batch_size, 1)
        rate = batch_size / 256 if config.as_released else 1  # the code applies it twice to weights
        history = optimise(
            lambda: model(*next_views()),
            LARS(model.parameters(), weight_rate=0.2 * rate**2, bias_rate=0.0048 * rate),
            steps,
            warmup=steps // 30,  # the paper's 10 epochs of 300
            clip=0.8,
            title="Pre-training",
            snapshots=Snapshots(snapshot, model, epoch) if snapshot else None,
        )
    method = describe_run(steps, QUICK_STEPS, min(batch_size, recordings))
    return Pretrained(model.eval(), history, data.source.using(method))


def _kind(config: CAPCConfig) -> type[Model]:
    if config.horizon == 0:
        return Twins
    if config.consistency is None:
        return CPC
    return ReleasedCAPC if config.as_released else CAPC


def _scaled_windows(data: Dataset, window: int, dtype: torch.dtype) -> Tensor:
    """`(direction, recording, window, link, subcarrier, time)`, filled in place to spare memory."""
    directions = [csi for csi in (data.csi, data.uplink) if csi is not None]
    amplitudes = (amplitude_of(recording) for csi in directions for recording in csi)
    scale = MinMax.fit(np.array([(amplitude.min(), amplitude.max()) for amplitude in amplitudes]))
    shape = segment(scale(amplitude_of(data.csi[0])), window).shape
    windows = torch.empty(len(directions), len(data), *shape, dtype=dtype)
    for direction, row in np.ndindex(len(directions), len(data)):
        windows[direction, row] = segment(scale(amplitude_of(directions[direction][row])), window)
    return windows


def _check_size(data: Dataset, config: CAPCConfig, steps: int, batch_size: int) -> None:
    packets = data.csi.shape[-1]
    if config.window < 1 or config.horizon >= packets // config.window:
        raise WisenseError(
            f"Predicting {config.horizon} windows of {config.window} packets from at least one "
            f"more needs {(config.horizon + 1) * config.window} packets, and these recordings "
            f"have {packets}. Choose a shorter horizon or window."
        )
    if min(len(data), batch_size) < 2 or steps < 1:
        raise WisenseError(
            "Pre-training needs one step or more and two recordings or more in a batch; "
            f"got {steps} steps and {min(len(data), batch_size)} recordings."
        )
