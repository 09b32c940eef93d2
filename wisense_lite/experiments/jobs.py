"""What the runner needs to know of a trial, whichever paper it comes from."""

import hashlib
import json
from collections.abc import Callable, Hashable
from pathlib import Path
from typing import Any, Protocol

import pandas as pd

from wisense_lite.data.download import cache_folder


class Job(Protocol):
    """A training, then a measurement. Each is stored under a key, and each is a function that
    carries its own data, so that it can run on another machine."""

    @property
    def labels(self) -> dict[str, Any]:
        """Columns that name its rows in the results."""

    @property
    def steps(self) -> int:
        """Of training. With none, there is only the measurement."""

    @property
    def training_key(self) -> str: ...

    @property
    def key(self) -> str: ...

    def to_train(self) -> Callable[[], Any]:
        """What the function returns has a `save(path)`."""

    def to_measure(self) -> Callable[[], pd.DataFrame]: ...

    def trained(self) -> Any:
        """The stored training, with its `history`, `seconds` and `precision`."""

    def settings(self) -> dict[str, Any]: ...

    # The last three serve the forecast of time.

    @property
    def kind_of_step(self) -> Hashable: ...

    def rehearse(self, steps: int) -> None: ...

    def steps_to_measure(self) -> float: ...


def run_path(key: str, suffix: str) -> Path:
    return cache_folder() / "runs" / f"{key}.{suffix}"


def forget_snapshot(key: str) -> None:
    run_path(key, "snapshot").unlink(missing_ok=True)


def key_of(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:20]
