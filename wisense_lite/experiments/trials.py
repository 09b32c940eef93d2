"""One row of a CAPC experiment: a pre-training, then a measurement."""

import time
from collections.abc import Callable, Hashable
from dataclasses import asdict, dataclass
from functools import partial
from typing import Any

import pandas as pd

from wisense_lite.capc.checkpoints import Checkpoint
from wisense_lite.capc.config import CAPCConfig
from wisense_lite.capc.encoder import Encoder
from wisense_lite.capc.pretraining import pretrain
from wisense_lite.experiments.jobs import key_of, run_path
from wisense_lite.experiments.measures import MEASURES, Bench
from wisense_lite.experiments.protocols import Split
from wisense_lite.signal.containers import Dataset
from wisense_lite.training import best_device, fast_dtype, seeded

# Raise one when a change to the code changes its results, so that stored runs are not reused.
_TRAINING_REVISION, _MEASURE_REVISION = 1, 1
_PASSES = {"semi-supervised": 20, "supervised": 100}  # over each shot; a probe costs about three


@dataclass(frozen=True)
class Training:
    config: CAPCConfig
    steps: int  # 0 leaves the encoder untrained
    batch_size: int
    seed: int


@dataclass(frozen=True, eq=False)
class Trial:
    """A `Job` for the runner."""

    labels: dict[str, Any]
    split: Split
    training: Training
    measure: str
    shots: tuple[int, ...]
    draws: int

    @property
    def steps(self) -> int:
        return self.training.steps

    @property
    def training_key(self) -> str:
        settings = self.settings()
        settings["config"]["augmentations"] = sorted(self.training.config.augmentations)
        data = self.split.unlabelled.fingerprint if self.steps else None
        return key_of(_TRAINING_REVISION, settings, data)

    @property
    def key(self) -> str:
        data = (self.split.pool.fingerprint, self.split.test.fingerprint)
        asked = (self.measure, self.shots, self.draws)
        return key_of(_MEASURE_REVISION, self.training_key, data, asked)

    def to_train(self) -> Callable[[], Checkpoint]:
        return partial(_train, self.training_key, self.training, self.split.unlabelled.load())

    def to_measure(self) -> Callable[[], pd.DataFrame]:
        pool, test = (part.load().both_directions() for part in (self.split.pool, self.split.test))
        encoder = self.trained().encoder if self.steps else untrained(self.training, pool)
        return partial(_measure, self.measure, Bench(encoder, pool, test, self.shots, self.draws))

    def trained(self) -> Checkpoint:
        return Checkpoint.load(run_path(self.training_key, "safetensors"))

    def settings(self) -> dict[str, Any]:
        return asdict(self.training)

    @property
    def kind_of_step(self) -> Hashable:
        config = self.training.config
        return config.consistency, config.horizon > 0, config.window, self.training.batch_size

    def rehearse(self, steps: int) -> None:
        source, size = self.split.unlabelled, self.training.batch_size
        batch = source.data.take(source.chosen.nonzero()[0][:size])
        pretrain(batch, self.training.config, steps, size)

    def steps_to_measure(self) -> float:
        pool, test = self.split.pool, self.split.test
        shots = len(pool.data.classes) * sum(self.shots) * self.draws
        every = pool.directions * (pool.chosen.sum() + test.chosen.sum())
        # A step takes about two batches through the encoder.
        return (every + shots * _PASSES.get(self.measure, 3)) / (2 * self.training.batch_size)


def untrained(training: Training, data: Dataset) -> Encoder:
    """The very weights that pre-training with this seed starts from."""
    links, subcarriers = data.csi.shape[1:3]
    with seeded(training.seed):
        return Encoder(links, subcarriers, training.config.window, training.config.size)


def _train(key: str, training: Training, data: Dataset) -> Checkpoint:
    start, dtype = time.perf_counter(), fast_dtype(best_device())
    settings = (training.config, training.steps, training.batch_size, training.seed)
    done = pretrain(data, *settings, dtype=dtype, snapshot=run_path(key, "snapshot"))
    details = (done.history, done.source, round(time.perf_counter() - start, 1), str(dtype))
    return Checkpoint(done.encoder.cpu(), training.config, *details)


def _measure(name: str, bench: Bench) -> pd.DataFrame:
    bench.encoder.to(best_device())
    return MEASURES[name](bench)
