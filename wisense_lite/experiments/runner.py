"""Running trials as independent jobs, and storing each so that nothing is ever done twice."""

import json
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import pandas as pd
from tqdm.auto import tqdm

from wisense_lite.errors import WisenseError
from wisense_lite.experiments.estimate import estimate
from wisense_lite.experiments.jobs import Job, forget_snapshot, run_path
from wisense_lite.experiments.workers import workers
from wisense_lite.storage import atomically, check_version

_FORMAT_VERSION = 1


def run(
    trials: Sequence[Job],
    jobs: int = 1,
    cluster: str | None = None,
    announce: Callable[[str], object] = print,
) -> pd.DataFrame:
    """Every trial's rows. `cluster` is the address of a Dask scheduler."""
    to_measure = {t.key: t for t in trials if not run_path(t.key, "json").exists()}
    to_train = {
        t.training_key: t
        for t in trials
        if t.steps and not run_path(t.training_key, "safetensors").exists()
    }
    with workers(jobs, cluster) as as_finished:
        progress = partial(tqdm, leave=False, delay=1)
        announce(estimate(list(to_train.values()), list(to_measure.values())))
        trainings = ((key, trial.to_train()) for key, trial in to_train.items())
        for key, trained in progress(as_finished(trainings), "Training runs", len(to_train)):
            trained.save(run_path(key, "safetensors"))
            forget_snapshot(key)
        measurements = ((key, trial.to_measure()) for key, trial in to_measure.items())
        for key, rows in progress(as_finished(measurements), "Evaluations", len(to_measure)):
            store_rows(key, rows)
    return pd.DataFrame(trial.labels | row for trial in trials for row in _stored_rows(trial.key))


def store_rows(key: str, rows: pd.DataFrame) -> None:
    with atomically(run_path(key, "json")) as path:
        stored = {"format_version": _FORMAT_VERSION, "rows": rows.to_dict("list")}
        path.write_text(json.dumps(stored), "utf-8")


def _stored_rows(key: str) -> list[dict[str, Any]]:
    path = run_path(key, "json")
    try:
        stored = json.loads(path.read_text("utf-8"))
    except ValueError as error:
        raise WisenseError(f"{path} is damaged. Delete it, and it will be run again.") from error
    check_version(path, stored["format_version"], _FORMAT_VERSION)
    return pd.DataFrame(stored["rows"]).to_dict("records")
