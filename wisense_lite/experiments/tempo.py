"""Our own few-shot recipe: Tempo's ingredients, chosen without the test person (chapter 9)."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from wisense_lite.experiments.few_shot import score_draws
from wisense_lite.signal.containers import Dataset
from wisense_lite.signal.tempo import ingredients

INGREDIENTS = ("speeds", "order", "place", "shift", "static")
MENU = [("speeds", *extra) for count in range(5) for extra in combinations(INGREDIENTS[1:], count)]


def describe(data: Dataset) -> dict[str, Tensor]:
    """Each ingredient, as `(recording, feature)`."""
    return _stacked(data.amplitude)


def speeds_and_order(recordings: Tensor) -> Tensor:
    """The two ingredients that say nothing of the room, as features for `few_shot`."""
    return tempo_features(recordings, ("speeds", "order"))


def tempo_features(recordings: Tensor, names: Sequence[str]) -> Tensor:
    return mix(_stacked(recordings.numpy()), names)


def _stacked(amplitudes: np.ndarray) -> dict[str, Tensor]:
    rows = [ingredients(amplitude) for amplitude in amplitudes]
    stacked = {name: np.stack([row[name].ravel() for row in rows]) for name in INGREDIENTS}
    return {name: torch.tensor(values, dtype=torch.float32) for name, values in stacked.items()}


def mix(described: dict[str, Tensor], names: Sequence[str]) -> Tensor:
    return torch.cat([described[name] for name in names], dim=1)


def choose(described: dict[str, Tensor], pool: Dataset, shots: int) -> tuple[str, ...]:
    """The mixture that does best when each of the pool's own people is held out in turn."""
    people, labels = pool.groups["person"], pool.labels

    def validate(names: tuple[str, ...]) -> float:
        features = mix(described, names)
        folds = [
            score_draws(features[~out], labels[~out], features[out], labels[out], [shots], draws=2)
            for out in (people == person for person in np.unique(people))
        ]
        return pd.concat(folds)["accuracy"].mean()

    return max(MENU, key=validate)


def tempo(pool: Dataset, test: Dataset, shots: int, draws: int = 5) -> pd.DataFrame:
    """Accuracy on `test` for each draw of labels, and the mixture that was chosen."""
    known, unseen = describe(pool), describe(test)
    names = choose(known, pool, shots)
    inputs = (mix(known, names), pool.labels, mix(unseen, names), test.labels)
    return score_draws(*inputs, [shots], draws).assign(chosen=" + ".join(names))
