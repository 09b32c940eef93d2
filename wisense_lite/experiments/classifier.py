"""A classifier for your own captures. It keeps its class names and its recipe (chapter 15)."""

import copy
import warnings
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from torch import Tensor, nn

from wisense_lite.capc.checkpoints import Checkpoint
from wisense_lite.capc.encoder import Encoder
from wisense_lite.capc.evaluation import embed, pooled
from wisense_lite.capc.pretraining import Pretrained
from wisense_lite.capc.windows import MinMax
from wisense_lite.data.readers import read_capture
from wisense_lite.data.splits import groups_of
from wisense_lite.errors import WisenseError
from wisense_lite.experiments.tempo import speeds_and_order
from wisense_lite.probe import Probe, accuracy, fit_probe, linear_probe
from wisense_lite.signal.containers import Dataset
from wisense_lite.signal.recipe import Recipe, clean, describe_holes
from wisense_lite.training import apply_frozen
from wisense_lite.weights import opened, restore, save_weights

FEATURES: dict[str, Callable[[Encoder, Tensor], Tensor]] = {
    "speeds and order": lambda _, clips: speeds_and_order(clips),
    "CAPC, pooled": pooled,
    "CAPC": embed,
}
_FORMAT_VERSION = 2  # version 1's recipe has no `thinned_to`, and keeps every packet


@dataclass(frozen=True, repr=False, eq=False)
class Classifier:
    classes: tuple[str, ...]
    recipe: Recipe
    scale: MinMax
    features: str  # which of FEATURES it uses
    validation: dict[str, float]  # each one's accuracy within the training data, or NaN
    encoder: Encoder
    probe: Probe

    def __repr__(self) -> str:
        return f"<Classifier of {', '.join(self.classes)}; on {self.features}>"

    @classmethod
    def fit(
        cls, pretrained: Pretrained | Checkpoint, train: Dataset, by: str = "recording"
    ) -> "Classifier":
        """Use the features that do best when groups of `by` are held out of `train` in turn."""
        if train.recipe is None:
            raise WisenseError(
                "A classifier must be able to repeat its data's cleaning, so give it a dataset "
                "from load_folder that has not been through `map` or `clips`."
            )
        present, labels = np.unique(train.labels, return_inverse=True)
        if len(present) < 2:
            raise WisenseError(f"A classifier needs two classes or more, not {len(present)}.")
        scale, encoder = MinMax.fit(train.csi), copy.deepcopy(pretrained.encoder).cpu()
        clips = scale(train.csi)
        options = {name: f(encoder, clips).flatten(1) for name, f in FEATURES.items()}
        folds = _folds(train, by)
        validation = {name: _validate(x, labels, folds) for name, x in options.items()}
        best = max(validation, key=validation.__getitem__)  # the first, if all are NaN
        classes = tuple(train.classes[label] for label in present)
        probe = fit_probe(options[best], labels).cpu()
        return cls(classes, train.recipe, scale, best, validation, encoder, probe)

    def label(self, path: str | Path, transmitter: str | None = None) -> str:
        """The class of a capture file."""
        return str(self.chances(path, transmitter).mean().idxmax())

    def chances(self, path: str | Path, transmitter: str | None = None) -> pd.DataFrame:
        """The chance of each class in each clip of a capture, by the second at which it starts."""
        capture = clean(read_capture(path, transmitter or self.recipe.transmitter))
        try:
            clips, starts = self.recipe.clips(capture)
        except WisenseError as error:
            raise WisenseError(f"This model cannot label {path}: {error}.") from None
        if holes := describe_holes(capture):
            warnings.warn(f"{path}: {holes}.", stacklevel=2)
        return self._chances(clips).set_axis(pd.Index(starts, name="start"))

    def confusion(self, test: Dataset) -> pd.DataFrame:
        """How many recordings of each true class were given each label."""
        if test.recipe != self.recipe:
            raise WisenseError(
                "These clips were cut differently. Load them with `recipe=` the model's."
            )
        if len(test) == 0:
            raise WisenseError("The test set is empty. Check the split that made it.")
        recordings = test.recordings
        said = self._chances(test.csi).groupby(recordings).mean().idxmax(axis=1)
        truth = pd.Series(np.array(test.classes)[test.labels]).groupby(recordings).first()
        counts = pd.crosstab(truth.rename("true"), said.rename("predicted"))
        names = sorted({*self.classes, *truth})
        return counts.reindex(index=names, columns=names, fill_value=0)

    def save(self, path: str | Path, overwrite: bool = False) -> None:
        about = {
            "classes": self.classes,
            "recipe": asdict(self.recipe),
            "scale": asdict(self.scale),
            "features": self.features,
            "validation": self.validation,
            "encoder": (*self.encoder.window_shape, self.encoder.embed.out_features),
        }
        tensors = nn.ModuleDict({"encoder": self.encoder, "probe": self.probe}).state_dict()
        save_weights(path, tensors, about, _FORMAT_VERSION, overwrite)

    @classmethod
    def load(cls, path: str | Path) -> "Classifier":
        with opened(path, "a saved classifier", _FORMAT_VERSION) as (tensors, about):
            classes, features = tuple(map(str, about["classes"])), about["features"]
            subcarriers = tuple(about["recipe"].pop("subcarriers"))
            recipe = Recipe(subcarriers=subcarriers, **about["recipe"])
            if features not in FEATURES:
                raise KeyError(features)

            def build() -> nn.ModuleDict:
                probe = Probe(len(tensors["probe.mean"]), len(classes))
                return nn.ModuleDict({"encoder": Encoder(*about["encoder"]), "probe": probe})

            parts: Any = restore(build, tensors)
            settings = (classes, recipe, MinMax(**about["scale"]), features, about["validation"])
            return cls(*settings, parts.encoder, parts.probe)

    def _chances(self, clips: np.ndarray) -> pd.DataFrame:
        features = FEATURES[self.features](self.encoder, self.scale(clips))
        chances = apply_frozen(self.probe, features.flatten(1)).softmax(1)
        return pd.DataFrame(chances.numpy(), columns=list(self.classes))


def _folds(train: Dataset, by: str) -> np.ndarray:
    """A fold for each clip. Groups are dealt out class by class, so the folds are balanced."""
    names, first, group = np.unique(groups_of(train, by), return_index=True, return_inverse=True)
    if len(names) < 2:
        raise WisenseError(f"Validating by {by} needs two or more to train on, and there is one.")
    return np.argsort(np.argsort(train.labels[first], kind="stable"))[group] % 4


def _validate(features: Tensor, labels: np.ndarray, folds: np.ndarray) -> float:
    predicted = np.empty_like(labels)
    for out in (folds == fold for fold in np.unique(folds)):
        if not np.isin(labels[out], labels[~out]).all():
            return np.nan  # a class with one recording cannot be both learned and tested
        predicted[out] = linear_probe(features[~out], labels[~out], features[out])
    return accuracy(predicted, labels)
