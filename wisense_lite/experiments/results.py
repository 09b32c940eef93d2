"""A finished experiment: every score, the settings behind it, and its learning curves."""

import json
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from wisense_lite.capc.checkpoints import Checkpoint
from wisense_lite.codec.latent import LatentCodec
from wisense_lite.errors import WisenseError
from wisense_lite.evidence import Source
from wisense_lite.experiments.catalogue import EXPERIMENTS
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
        """Methods with a run whose loss made over 5% of its whole fall in the last third."""
        return list(dict.fromkeys(run["method"] for run in self.runs if late_fall(run) > 0.05))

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
        sizes = stored["scale"].items()
        scale = Scale(**{k: tuple(size) if isinstance(size, list) else size for k, size in sizes})
        about = (stored["experiment"], stored["data"], scale, source)
        return cls(*about, pd.DataFrame(**stored["rows"]), stored["runs"], checkpoints)


def recorded(experiment: str, data: str = "sim-signs") -> Result:
    """A result at `book` scale that comes with the package."""
    if not (path := RECORDED / f"{experiment}.{data}.book.json").is_file():
        raise WisenseError(
            f"{experiment} on {data} has not been recorded. To run it: "
            f"wisense reproduce {experiment} --data {data} --scale book"
        )
    return Result.load(path)


def late_fall(run: dict[str, Any]) -> float:
    """The share of a run's fall in loss that came in its last third."""
    curve = np.array(run["curves"]["loss"])
    sixths = [part.mean() for part in np.array_split(curve, min(len(curve), 6))]
    fall = curve[0] - sixths[-1]
    return float((sixths[len(sixths) // 2] - sixths[-1]) / fall) if fall > 0 else 0.0


def _checkpoint_path(stem: Path, method: str) -> Path:
    name = method.lower().replace("*", "-star").replace(" ", "-")
    return stem.with_name(f"{stem.name}.{name}.safetensors")
