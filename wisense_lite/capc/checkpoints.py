"""What is kept of a pre-training run: the encoder, its settings and its learning curve."""

from dataclasses import asdict, dataclass
from pathlib import Path

import pandas as pd
import torch

from wisense_lite.capc.config import CAPCConfig
from wisense_lite.capc.encoder import Encoder
from wisense_lite.evidence import Source
from wisense_lite.weights import opened, restore, save_weights

_FORMAT_VERSION = 1


@dataclass(frozen=True)
class Checkpoint:
    encoder: Encoder
    config: CAPCConfig
    history: pd.DataFrame
    source: Source
    seconds: float
    precision: str

    def save(self, path: str | Path, overwrite: bool = True) -> None:
        tensors = self.encoder.state_dict() | {
            "history": torch.tensor(self.history.to_numpy().copy())
        }
        about = {
            "window_shape": self.encoder.window_shape,
            "config": asdict(self.config),
            "losses": list(self.history),
            "source": asdict(self.source),
            "seconds": self.seconds,
            "precision": self.precision,
        }
        save_weights(path, tensors, about, _FORMAT_VERSION, overwrite)

    @classmethod
    def load(cls, path: str | Path) -> "Checkpoint":
        with opened(path, "one of our checkpoints", _FORMAT_VERSION) as (tensors, about):
            augmentations = tuple(about["config"].pop("augmentations"))
            config = CAPCConfig(augmentations, **about["config"])
            history = pd.DataFrame(tensors.pop("history").numpy(), columns=about["losses"])
            links, subcarriers, window = about["window_shape"]
            encoder = restore(lambda: Encoder(links, subcarriers, window, config.size), tensors)
            details = (Source(**about["source"]), about["seconds"], about["precision"])
            return cls(encoder, config, history.rename_axis("step"), *details)
