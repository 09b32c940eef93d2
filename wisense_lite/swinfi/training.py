"""Training SwinFi to minimise NMSE (chapter 12)."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from wisense_lite.errors import WisenseError
from wisense_lite.evidence import Source
from wisense_lite.signal.containers import Dataset
from wisense_lite.snapshots import Snapshots
from wisense_lite.swinfi.compressor import Compressor, OnGrid
from wisense_lite.swinfi.config import SwinFiConfig
from wisense_lite.swinfi.initialise import start_from_pca
from wisense_lite.training import batches, best_device, describe_run, fast_dtype, optimise, seeded

QUICK_STEPS = 100


@dataclass(frozen=True)
class Trained:
    """A trained model, with its NMSE on each training batch."""

    model: Compressor
    history: pd.DataFrame
    source: Source


def train_swinfi(
    data: Dataset,
    config: SwinFiConfig = SwinFiConfig(),  # noqa: B008 (frozen, so safe to share)
    steps: int = QUICK_STEPS,
    batch_size: int = 4,
    crop: int = 64,
    rate: float = 1e-3,
    start: Literal["pca", "random"] = "pca",
    seed: int = 0,
    dtype: torch.dtype | None = None,
) -> Trained:
    """Train with Adam on random crops of `crop` packets. The model then takes any length.

    Complex data is reduced to amplitude; `as_images` makes the other inputs. `dtype` is the
    precision inside the network: by default the fastest that the hardware has.
    """
    if min(steps, batch_size, crop) < 1 or start not in ("pca", "random"):
        raise WisenseError(
            'steps, batch_size and crop must be at least 1, and start "pca" or "random"; '
            f"got {steps}, {batch_size}, {crop} and {start!r}."
        )
    dtype = dtype or fast_dtype(best_device())
    clips = torch.as_tensor(data.amplitude, dtype=torch.float32)
    with seeded(seed):
        model = Compressor(clips, data.subcarriers, config, dtype).to(best_device())
        if start == "pca":
            give_head_start(model, clips)
        history = fit(model, clips, data.labels, steps, batch_size, crop, rate)
    method = describe_run(steps, QUICK_STEPS, min(batch_size, len(clips)))
    return Trained(model.eval(), history, data.source.using(method))


def give_head_start(model: Compressor, clips: Tensor) -> None:
    # Some eight million values fix the directions well enough, however large the dataset.
    sample = clips[torch.randperm(len(clips))[: 1 + 2**23 // clips[0].numel()]]
    start_from_pca(model.network, model.to_grid(sample.to(model.mean.device)))


def fit(
    model: OnGrid,
    clips: Tensor,
    labels: np.ndarray,
    steps: int,
    batch_size: int,
    crop: int,
    rate: float,
    snapshot: Path | None = None,
) -> pd.DataFrame:
    """The loop that trains SwinFi and each of its rivals, on the model's own `losses`."""
    device, crop = model.mean.device, min(crop, clips.shape[-1])
    clips, targets = clips.to(device), torch.tensor(labels, device=device)
    indices = batches(len(clips), batch_size, device)

    def next_losses() -> dict[str, Tensor]:
        first, rows = int(torch.randint(clips.shape[-1] - crop + 1, ())), next(indices)
        return model.losses(clips[rows, ..., first : first + crop], targets[rows])

    epoch = max(len(clips) // batch_size, 1)
    return optimise(
        next_losses,
        torch.optim.Adam(model.parameters(), rate, betas=(0.9, 0.95), fused=True),
        steps,
        warmup=steps // 10,
        title="Training",
        snapshots=Snapshots(snapshot, model, epoch) if snapshot else None,
    )
