"""Running trials as independent jobs, and storing each so that nothing is ever done twice."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import pandas as pd
from joblib import Parallel, delayed, parallel_config
from tqdm.auto import tqdm

from wisense_lite.errors import WisenseError
from wisense_lite.experiments.estimate import estimate
from wisense_lite.experiments.jobs import Job, run_path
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
    with _workers(jobs, cluster):
        announce(estimate(list(to_train.values()), list(to_measure.values())))
        trainings = ((key, trial.to_train()) for key, trial in to_train.items())
        for key, trained in _as_finished(trainings, len(to_train), "Training runs"):
            trained.save(run_path(key, "safetensors"))
            run_path(key, "snapshot").unlink(missing_ok=True)
        measurements = ((key, trial.to_measure()) for key, trial in to_measure.items())
        for key, rows in _as_finished(measurements, len(to_measure), "Evaluations"):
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


def _as_finished(work: Iterable[tuple[str, Callable]], count: int, title: str) -> Iterable[Any]:
    # One job at a time for each worker, since each carries its own copy of the data.
    pool = Parallel(return_as="generator_unordered", pre_dispatch="n_jobs", batch_size=1)
    return tqdm(pool(delayed(_do)(*job) for job in work), title, count, leave=False, delay=1)


def _do(key: str, function: Callable) -> tuple[str, Any]:
    return key, function()


@contextmanager
def _workers(jobs: int, cluster: str | None) -> Iterator[None]:
    if jobs < 1:
        raise WisenseError(f"The number of jobs must be at least 1, not {jobs}.")
    if cluster is None:
        with parallel_config(n_jobs=jobs, max_nbytes=None):
            yield
        return
    try:
        from distributed import Client
    except ImportError as error:
        raise WisenseError("A cluster needs Dask. Run `pip install distributed`.") from error
    with Client(cluster), parallel_config("dask", n_jobs=-1):
        yield
