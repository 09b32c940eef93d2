"""A rough forecast of how long the runner will take, from a few timed steps on this machine."""

import time
from collections.abc import Hashable, Sequence

from wisense_lite.experiments.jobs import Job

_TIMED_STEPS = 3


def estimate(to_train: Sequence[Job], to_measure: Sequence[Job]) -> str:
    if not to_train and not to_measure:
        return "Every run is already stored."
    timed: dict[Hashable, float] = {}

    def step_seconds(job: Job) -> float:
        if job.kind_of_step not in timed:
            job.rehearse(1)  # a warm-up
            start = time.perf_counter()
            job.rehearse(_TIMED_STEPS)
            timed[job.kind_of_step] = (time.perf_counter() - start) / _TIMED_STEPS
        return timed[job.kind_of_step]

    seconds = sum(job.steps * step_seconds(job) for job in to_train)
    seconds += sum(job.steps_to_measure() * step_seconds(to_measure[0]) for job in to_measure)
    taken = f"{seconds / 3600:.1f} hours" if seconds > 5400 else f"{seconds / 60:.1f} minutes"
    return (
        f"{len(to_train)} training runs and {len(to_measure)} evaluations to do: "
        f"roughly {taken} on this machine. You can stop at any time, and carry on later."
    )
