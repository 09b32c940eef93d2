"""The scores in SwinFi's tables. Each is taken on five shares of the test set, for its margin."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import torch
from torch import Tensor, nn

from wisense_lite.experiments.few_shot import spectrum_features
from wisense_lite.probe import accuracy, linear_probe
from wisense_lite.signal.containers import Dataset
from wisense_lite.swinfi.baselines import time_average
from wisense_lite.swinfi.identify import over_time
from wisense_lite.swinfi.metrics import moving_nmse, nmse
from wisense_lite.swinfi.rivals import EfficientFi
from wisense_lite.training import apply_frozen

SHARES = 5


def describe(clips: Tensor) -> Tensor:
    """What the classifier of reconstructions sees: levels, and the speeds at which they change."""
    levels = torch.nn.functional.adaptive_avg_pool1d(clips.mean(-1), 52).flatten(1)
    return torch.cat([levels, spectrum_features(clips)], dim=1)


@dataclass(frozen=True, eq=False)
class Scorer:
    train: Dataset
    test: Dataset

    @cached_property
    def clips(self) -> tuple[Tensor, Tensor]:
        known, unseen = (
            torch.as_tensor(d.csi, dtype=torch.float32) for d in (self.train, self.test)
        )
        return known, unseen

    def compressor(self, model: nn.Module) -> pd.DataFrame:
        """For SwinFi, its rivals, and PCA."""
        encode: Callable[[Tensor], Tensor] = model.encode  # type: ignore[assignment]
        rebuilt = [apply_frozen(model, clips) for clips in self.clips]
        usual = self.clips[0].mean((0, -1))[..., None]
        moving = [clips - time_average(clips) + usual for clips in self.clips]
        latent = apply_frozen(model, self.clips[0][:1], encode)
        is_coded = isinstance(getattr(model, "network", None), EfficientFi)
        floats = latent[..., 0].numel() * EfficientFi.BITS / 32 if is_coded else latent.numel()

        def features(clips: Tensor) -> Tensor:
            kept = EfficientFi.SIZE if is_coded else None  # its classifier does not see the choices
            return apply_frozen(model, clips, lambda some: over_time(encode(some)[..., :kept]))

        guesses = {
            "accuracy": self.probe(*map(features, self.clips)),
            "accuracy, static removed": self.probe(*map(features, moving)),
            "accuracy, rebuilt": self.probe(*map(describe, rebuilt)),
        }
        return self.table(guesses, rebuilt[1], self.clips[0][0].numel() / floats)

    def floor(self) -> pd.DataFrame:
        """For the time average."""
        guesses = {"accuracy": self.probe(*(clips.mean(-1) for clips in self.clips))}
        return self.table(guesses, time_average(self.clips[1]), self.clips[1].shape[-1])

    def original(self) -> pd.DataFrame:
        return self.table({"accuracy, rebuilt": self.probe(*map(describe, self.clips))})

    def probe(self, known: Tensor, unseen: Tensor) -> np.ndarray:
        return linear_probe(known, self.train.labels, unseen)

    def table(
        self, guesses: dict[str, np.ndarray], rebuilt: Tensor | None = None, ratio: float = 1
    ) -> pd.DataFrame:
        # Whole recordings are dealt out in order of class, so that the shares are alike.
        keys = np.c_[self.test.labels, self.test.recordings]
        shares = np.unique(keys, axis=0, return_inverse=True)[1].ravel() % SHARES
        rows = []
        for share in np.unique(shares):
            mine = shares == share
            row = {"share": int(share), "ratio": ratio}
            if rebuilt is not None:
                pair = [clips[torch.tensor(mine)] for clips in (self.clips[1], rebuilt)]
                row["NMSE (dB)"] = float(nmse(*pair))
                row["moving NMSE (dB)"] = float(moving_nmse(*pair))
            truth = self.test.labels[mine]
            rows.append(row | {name: accuracy(got[mine], truth) for name, got in guesses.items()})
        return pd.DataFrame(rows)
