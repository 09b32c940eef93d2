"""Where the runner's jobs are done: on this machine's cores, or on a Dask cluster.

Each worker gets one job at a time, since a job carries its own copy of the data.
"""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import islice
from typing import Any

from joblib import Parallel, delayed

from wisense_lite.errors import WisenseError
from wisense_lite.experiments.jobs import forget_snapshot

Work = Iterator[tuple[str, Callable[[], Any]]]  # each job's key, and its function
Finished = Iterator[tuple[str, Any]]  # each key, and what its function returned


@contextmanager
def workers(jobs: int, cluster: str | None) -> Iterator[Callable[[Work], Finished]]:
    """A function that does some work, and hands back each result as soon as it is ready."""
    if jobs < 1:
        raise WisenseError(f"The number of jobs must be at least 1, not {jobs}.")
    if cluster is None:
        yield partial(_here, jobs)
        return
    try:
        from distributed import Client
    except ImportError as error:
        raise WisenseError("A cluster needs Dask. Run `pip install distributed`.") from error
    with Client(cluster) as client:
        if not client.nthreads():
            raise WisenseError(
                f"The cluster has no workers. Start one with `dask worker {cluster} --nthreads 1`."
            )
        yield partial(_on_cluster, client)


def _here(jobs: int, work: Work) -> Finished:
    one_each = {"pre_dispatch": "n_jobs", "batch_size": 1, "max_nbytes": None}
    pool = Parallel(jobs, return_as="generator_unordered", **one_each)
    return pool(delayed(_do)(*job) for job in work)


def _on_cluster(client: Any, work: Work) -> Finished:
    """Not through joblib, which would ignore a cluster of one worker and do the jobs here."""
    from distributed import as_completed, fire_and_forget

    running = as_completed()

    def fill() -> None:
        idle = max(sum(client.nthreads().values()), 1) - running.count()
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")  # that is the job's data
            for job in islice(work, max(idle, 0)):
                running.add(client.submit(_do, *job, pure=False))

    fill()
    for future in running:
        key, result = future.result()
        yield key, result
        holder = {"workers": client.who_has([future])[future.key], "allow_other_workers": True}
        fire_and_forget(client.submit(forget_snapshot, key, pure=False, **holder))
        fill()


def _do(key: str, function: Callable[[], Any]) -> tuple[str, Any]:
    return key, function()
