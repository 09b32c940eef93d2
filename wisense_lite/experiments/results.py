"""A finished experiment: every score, the settings behind it, and its learning curves."""

import json
from dataclasses import asdict, dataclass, field, replace
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from wisense_lite.capc.checkpoints import Checkpoint
from wisense_lite.codec.latent import LatentCodec
from wisense_lite.data.download import cache_folder
from wisense_lite.errors import WisenseError
from wisense_lite.evidence import Source
from wisense_lite.experiments.catalogue import EXPERIMENTS, data_for
from wisense_lite.experiments.intervals import summarise, summarise_compression, with_lead
from wisense_lite.experiments.plan import UNTRAINED
from wisense_lite.experiments.scales import Scale
from wisense_lite.storage import atomically, check_version

RECORDED = Path(__file__).parent / "recorded"
_FORMAT_VERSION = 1


@dataclass(frozen=True, repr=False, eq=False)
class Result:
    experiment: str
    data: str
    scale: Scale
    source: Source
    rows: pd.DataFrame  # one for each seed, draw and person
    runs: list[dict[str, Any]]  # each pre-training: its settings, time and learning curve
    checkpoints: dict[str, Any] = field(default_factory=dict)

    def __repr__(self) -> str:
        return f"<Result {self.name}: {len(self.rows)} rows>"

    @property
    def name(self) -> str:
        return f"{self.experiment}.{self.data}.{self.scale.name}"

    def summary(self, over: str = UNTRAINED) -> pd.DataFrame:
        """Means with 95% margins. Accuracies come with their paired lead over the method `over`."""
        by = list(EXPERIMENTS[self.experiment].by)
        if "share" in self.rows:
            return summarise_compression(self.rows, by)
        if "method" not in self.rows:
            return self.rows.set_index(by)
        if "accuracy" not in self.rows:
            return self.rows.drop(columns=["split", "evaluation", "seed"]).pivot_table(
                index=by, columns="method", sort=False
            )
        groups = ["split", "evaluation", "method", *by]
        return summarise(with_lead(self.rows, over), groups, ["accuracy", "lead"])

    def still_falling(self) -> list[str]:
        """Methods with a run that had not levelled off."""
        return list(dict.fromkeys(run["method"] for run in self.runs if is_falling(run)))

    def save(self, folder: Path) -> Path:
        for method, checkpoint in self.checkpoints.items():
            checkpoint.save(_checkpoint_path(folder / self.name, method), overwrite=True)
        stored = {
            "format_version": _FORMAT_VERSION,
            "experiment": self.experiment,
            "data": self.data,
            "scale": asdict(self.scale),
            "source": asdict(self.source),
            "checkpoints": list(self.checkpoints),
            "runs": self.runs,
            "rows": json.loads(self.rows.to_json(orient="split", index=False, double_precision=15)),
        }
        with atomically(target := folder / f"{self.name}.json") as path:
            path.write_text(json.dumps(stored, separators=(",", ":")) + "\n", "utf-8")
        return target

    @classmethod
    def load(cls, path: str | Path) -> "Result":
        """A saved result. Its stamp says that it was recorded earlier."""
        path = Path(path)
        try:
            stored = json.loads(path.read_bytes())
            check_version(path, stored["format_version"], _FORMAT_VERSION)
        except (json.JSONDecodeError, UnicodeError, KeyError, TypeError) as error:
            raise WisenseError(f"{path} is damaged, or is not one of our results.") from error
        kind = LatentCodec if stored["experiment"].startswith("swinfi") else Checkpoint
        checkpoints = {
            method: kind.load(_checkpoint_path(path.with_suffix(""), method))
            for method in stored["checkpoints"]
        }
        source = replace(Source(**stored["source"]), recorded=True)
        scale = Scale(**stored["scale"])
        scale = replace(scale, walks=tuple(scale.walks))  # JSON has only lists
        about = (stored["experiment"], stored["data"], scale, source)
        return cls(*about, pd.DataFrame(**stored["rows"]), stored["runs"], checkpoints)


def recorded(experiment: str, data: str | None = None, scale: str = "book") -> Result:
    """A result that comes with the package. By default, on the experiment's simulated data."""
    data = data or data_for(experiment)[0]
    if not (path := RECORDED / f"{experiment}.{data}.{scale}.json").is_file():
        raise WisenseError(
            f"{experiment} on {data} has not been recorded. To run it: "
            f"wisense reproduce {experiment} --data {data} --scale {scale}"
        )
    return Result.load(path)


def own_results() -> Path:
    """Where `wisense reproduce` saves by default."""
    return cache_folder() / "results"


@cache
def _opened(path: Path, _changed: float) -> Result:
    return Result.load(path)


def available(experiment: str) -> list[Result]:
    """The package's results and the reader's own, which replace any of the same name.

    `quick` ones are left out, since they are no evidence.
    """
    paths = {
        path.name: path
        for folder in (RECORDED, own_results())
        for data, scale in product(data_for(experiment), ("book", "paper"))
        if (path := folder / f"{experiment}.{data}.{scale}.json").is_file()
    }
    return [_opened(path, path.stat().st_mtime) for path in paths.values()]


def is_falling(run: dict[str, Any]) -> bool:
    """Whether the last third gained over 5% of the loss's whole fall, or half a decibel of NMSE."""
    curve = np.array(run["curves"].get("NMSE", run["curves"]["loss"]))
    sixths = [part.mean() for part in np.array_split(curve, min(len(curve), 6))]
    late, whole = sixths[len(sixths) // 2] - sixths[-1], curve[0] - sixths[-1]
    # A compressor with a PCA start has hardly any fall to take a share of.
    return bool(late > 0.5 if run.get("ratio") else late > 0.05 * whole > 0)


def _checkpoint_path(stem: Path, method: str) -> Path:
    name = method.lower().replace("*", "-star").replace(" ", "-")
    return stem.with_name(f"{stem.name}.{name}.safetensors")
