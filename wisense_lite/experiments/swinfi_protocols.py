"""For each dataset, which recordings train SwinFi and which test it; and how it fits the band."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from wisense_lite.data.registry import load_dataset
from wisense_lite.experiments import printed
from wisense_lite.experiments.protocols import Selection
from wisense_lite.experiments.scales import Scale
from wisense_lite.signal.amplitude import remove_gain
from wisense_lite.signal.containers import Dataset
from wisense_lite.signal.subcarriers import fft_size
from wisense_lite.swinfi.config import SwinFiConfig
from wisense_lite.swinfi.inputs import as_images

CLIP = 256  # packets, as in the paper


@dataclass(frozen=True, eq=False)
class Images:
    """One kind of input. Training may crop anywhere in a recording; scores are on whole clips."""

    kind: str
    train: Selection
    test: Selection


@dataclass(frozen=True, eq=False)
class Recordings:
    name: str
    scale: Scale

    @cached_property
    def data(self) -> Dataset:
        sizes = dict(zip(("people", "walks", "clips"), self.scale.walks, strict=True))
        data = load_dataset(self.name, **(sizes if self.name == "sim-gait" else {}))
        return data.map(lambda csi: csi[..., : csi.shape[-1] // CLIP * CLIP])

    @cached_property
    def in_test(self) -> np.ndarray:
        groups = self.data.groups
        if self.name == "sim-gait":  # three walks in eight
            return groups["walk"] >= round(self.scale.walks[1] * 5 / 8)
        if "trial" in groups:  # each person's last three trials in ten, of each activity
            trials = pd.Series(groups["trial"]).groupby([groups["person"], self.data.labels])
            return trials.rank(pct=True).to_numpy() > 0.7
        return groups["session"] == "B" if "session" in groups else groups["part"] == "test"

    @cached_property
    def amplitude(self) -> Images:
        images = as_images(self.data)
        if self.name in ("wi-per81", "fition"):  # raw readings, in which the gain jumps about
            images = images.map(remove_gain)
        return self._split("amplitude", images)

    @cached_property
    def phase(self) -> Images:
        return self._split("phase", as_images(self.data, "phase"))

    @cached_property
    def mixed(self) -> Images:
        """Amplitudes get unit power, or the card's units would weigh them against phase."""
        amplitude, phase = self.amplitude.train.data, self.phase.train.data
        level = np.sqrt(np.square(amplitude.csi[~self.in_test]).mean())
        return self._split("mixed", amplitude.map(lambda csi: np.hstack([csi / level, phase.csi])))

    def config(self, ratio: int, mixed: bool = False) -> SwinFiConfig:
        return fitted(ratio, self.data.csi.shape[1], fft_size(self.data.subcarriers), mixed)

    def _split(self, kind: str, data: Dataset) -> Images:
        if "walk" in data.groups:  # the clips of one walk are one recording
            walks = data.labels * self.scale.walks[1] + data.groups["walk"]
            data = replace(data, groups=data.groups | {"recording": walks})
        return Images(kind, Selection(data, ~self.in_test), Selection(data, self.in_test))


def fitted(ratio: int, links: int, bins: int, mixed: bool = False) -> SwinFiConfig:
    """The paper's network for this γ, on a channel that may be smaller than its 4 × 256.

    A patch keeps its number of values: it grows along time for what it lacks in links, and for what
    it must give up in height so that a tile fits the band. If a tile would then outgrow a clip,
    the network loses a stage and three quarters of its width instead.
    """
    more = max(4 // links, 1)
    if ratio in printed.SWINFI_TABLE_4_SQUARE:
        side = 3 * int(more**0.5)
        return replace(printed.SWINFI_TABLE_4_SQUARE[ratio], patch=(side, side))
    config = printed.SWINFI_TABLE_1[8 if mixed else 4][ratio]
    while True:
        height = min(8, bins // 2 ** (len(config.depths) - 1))
        config = replace(config, patch=(height, more * 8 // height))
        if config.tile[1] <= CLIP:
            return config
        config = replace(config, depths=config.depths[1:], dim=config.dim // 4)
