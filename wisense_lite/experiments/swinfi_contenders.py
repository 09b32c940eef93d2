"""Every method in SwinFi's tables: how each is built and trained."""

import time
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import torch
from torch import Tensor, nn

from wisense_lite.signal.containers import Dataset
from wisense_lite.swinfi.compressor import Compressor, OnGrid
from wisense_lite.swinfi.config import SwinFiConfig
from wisense_lite.swinfi.identifiers import SmallViT
from wisense_lite.swinfi.joint import Joint
from wisense_lite.swinfi.rivals import CsiNet, EfficientFi
from wisense_lite.swinfi.training import fit, give_head_start
from wisense_lite.training import best_device, fast_dtype, seeded
from wisense_lite.weights import opened, save_weights

_FORMAT_VERSION = 1
# The peak learning rate of each method that trains. The page of choices says how we chose them.
RATES = {
    "SwinFi": 1e-3,
    "SwinFi, joint": 1e-3,
    "SwinFi, random start": 1e-3,
    "CsiNet": 1e-2,
    "EfficientFi": 3e-3,
    "SimpleViTFi": 1e-3,
}


@dataclass(frozen=True)
class Contender:
    method: str
    ratio: int | None = None  # γ, before empty bins and padding are counted
    config: SwinFiConfig | None = None  # of the SwinFi that it is, or that it is matched with
    steps: int = 0
    batch_size: int = 0
    rate: float = 0.0

    def build(self, clips: Tensor, data: Dataset) -> OnGrid:
        """With random weights, on the CPU. `clips` are the training recordings of `data`."""
        channels, classes, dtype = clips.shape[1], len(data.classes), fast_dtype(best_device())
        if self.method == "SimpleViTFi":
            return SmallViT(clips, data.subcarriers, classes, dtype)
        assert self.ratio
        assert self.config
        network: SwinFiConfig | nn.Module = self.config
        if self.method == "CsiNet":
            network = CsiNet(channels, self.ratio)
        elif self.method == "EfficientFi":  # each stride covers about γ values
            doublings = (self.ratio // channels).bit_length() - 1
            network = EfficientFi(channels, (2 ** ((doublings + 1) // 2), 2 ** (doublings // 2)))
        if self.method in ("SwinFi, joint", "EfficientFi"):
            return Joint(clips, data.subcarriers, network, dtype).add_classifier(clips, classes)
        return Compressor(clips, data.subcarriers, network, dtype)

    def train(self, data: Dataset, snapshot: Path | None = None) -> "Learned":
        start, clips = time.perf_counter(), torch.as_tensor(data.csi, dtype=torch.float32)
        crop = 128 if clips.shape[1] * clips.shape[2] > 256 else 256  # wide bands take longer
        with seeded(0):
            model = self.build(clips, data).to(best_device())
            if self.method in ("SwinFi", "SwinFi, joint"):
                assert isinstance(model, Compressor)
                give_head_start(model, clips)
            if self.method in ("SimpleViTFi", "SwinFi, joint", "EfficientFi"):
                crop = 256  # a classifier should train on what it will be tested on
            settings = (self.steps, self.batch_size, crop, self.rate, snapshot)
            history = fit(model, clips, data.labels, *settings)
        seconds = round(time.perf_counter() - start, 1)
        return Learned(model.cpu().state_dict(), history, seconds, str(model.dtype))


@dataclass(frozen=True)
class Learned:
    """What the runner keeps of a training."""

    weights: dict[str, Tensor]
    history: pd.DataFrame
    seconds: float
    precision: str

    def save(self, path: Path) -> None:
        tensors = self.weights | {"history": torch.tensor(self.history.to_numpy().copy())}
        about = {"losses": list(self.history), "seconds": self.seconds, "precision": self.precision}
        save_weights(path, tensors, about, _FORMAT_VERSION, overwrite=True)

    @classmethod
    def load(cls, path: Path) -> "Learned":
        with opened(path, "one of our runs", _FORMAT_VERSION) as (tensors, about):
            history = pd.DataFrame(tensors.pop("history").numpy(), columns=about["losses"])
            return cls(tensors, history, about["seconds"], about["precision"])
