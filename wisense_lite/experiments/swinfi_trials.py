"""One row of a SwinFi table: a training, if the method has one, and then its scores."""

from collections.abc import Callable, Hashable
from dataclasses import asdict, dataclass, replace
from functools import partial
from typing import Any

import pandas as pd
import torch

from wisense_lite.codec.latent import LatentCodec
from wisense_lite.experiments.jobs import key_of, run_path
from wisense_lite.experiments.swinfi_contenders import Contender, Learned
from wisense_lite.experiments.swinfi_protocols import CLIP, Images
from wisense_lite.experiments.swinfi_scores import Scorer
from wisense_lite.signal.containers import Dataset
from wisense_lite.signal.subcarriers import fft_size
from wisense_lite.swinfi.baselines import PCA
from wisense_lite.swinfi.identifiers import SmallViT, gait_tree, shapelets
from wisense_lite.swinfi.training import Trained
from wisense_lite.training import apply_frozen, best_device, seeded

# Raise one when a change to the code changes its results, so that stored runs are not reused.
_TRAINING_REVISION, _MEASURE_REVISION = 1, 1
_IDENTIFIERS = {"WiWho": gait_tree, "AutoID": shapelets}


@dataclass(frozen=True, eq=False)
class SwinTrial:
    """A `Job` for the runner."""

    images: Images
    contender: Contender

    @property
    def labels(self) -> dict[str, Any]:
        contender = self.contender
        return {"input": self.images.kind, "method": contender.method, "γ": contender.ratio}

    @property
    def steps(self) -> int:
        return self.contender.steps

    @property
    def training_key(self) -> str:
        return key_of("SwinFi", _TRAINING_REVISION, self.settings(), self.images.train.fingerprint)

    @property
    def key(self) -> str:
        return key_of(_MEASURE_REVISION, self.training_key, self.images.test.fingerprint)

    def to_train(self) -> Callable[[], Learned]:
        return partial(_train, self.training_key, self.contender, self.images.train.load())

    def to_measure(self) -> Callable[[], pd.DataFrame]:
        parts = (self.images.train.load(), self.images.test.load())
        return partial(_score, self.contender, self.trained() if self.steps else None, *parts)

    def trained(self) -> Learned:
        return Learned.load(run_path(self.training_key, "safetensors"))

    def codec(self) -> LatentCodec:
        """A trained SwinFi, in the form that `wisense compress --model` takes."""
        train, learned = self.images.train.load().clips(CLIP), self.trained()
        model = _restored(self.contender, learned, train).cpu()
        return LatentCodec.fit(Trained(model, learned.history, train.source), train)

    def settings(self) -> dict[str, Any]:
        return asdict(self.contender)

    @property
    def kind_of_step(self) -> Hashable:
        return self.contender.method.split(",")[0], self.images.kind == "mixed"

    def rehearse(self, steps: int) -> None:
        source = self.images.train
        batch = source.data.take(source.chosen.nonzero()[0][: self.contender.batch_size])
        method = self.contender.method.replace("joint", "random start")
        method = "SwinFi, random start" if method == "SwinFi" else method  # leave out the PCA
        if self.steps:
            replace(self.contender, method=method, steps=steps).train(batch)

    def steps_to_measure(self) -> float:
        return self.images.train.data.csi.shape[-1] / CLIP * len(self.images.train.data) / 4


def _train(key: str, contender: Contender, data: Dataset) -> Learned:
    return contender.train(data, run_path(key, "snapshot"))  # in the worker's own cache


def _restored(contender: Contender, learned: Learned | None, train: Dataset) -> Any:
    with seeded(0):
        model = contender.build(torch.as_tensor(train.csi, dtype=torch.float32), train)
    if learned:
        model.load_state_dict(learned.weights)
    return model.to(best_device()).eval()


def _score(
    contender: Contender, learned: Learned | None, train: Dataset, test: Dataset
) -> pd.DataFrame:
    scorer, method = Scorer(train.clips(CLIP), test.clips(CLIP)), contender.method
    known, unseen = scorer.clips
    if method in ("time average", "original"):
        return scorer.floor() if method == "time average" else scorer.original()
    if method in _IDENTIFIERS:
        return scorer.table({"accuracy": _IDENTIFIERS[method](known, scorer.train.labels, unseen)})
    if method == "PCA":  # blocks as long as a tile, and as many numbers as the tiles of a block
        config = contender.config
        assert config
        rows = -(-fft_size(train.subcarriers) // config.tile[0])
        return scorer.compressor(PCA(known.to(best_device()), config.tile[1], rows * config.dim))
    model = _restored(contender, learned, scorer.train)
    if isinstance(model, SmallViT):
        return scorer.table({"accuracy": apply_frozen(model, unseen).argmax(1).numpy()})
    return scorer.compressor(model)
