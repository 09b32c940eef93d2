"""Running an experiment by its name: the function behind `wisense reproduce`."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from wisense_lite.errors import one_of
from wisense_lite.evidence import Source, calculated
from wisense_lite.experiments import protocols
from wisense_lite.experiments.catalogue import EXPERIMENTS, data_for
from wisense_lite.experiments.jobs import Job, run_path
from wisense_lite.experiments.plan import Plan
from wisense_lite.experiments.results import Result
from wisense_lite.experiments.runner import run
from wisense_lite.experiments.scales import SCALES, Scale
from wisense_lite.experiments.swinfi_protocols import Recordings
from wisense_lite.experiments.swinfi_trials import SwinTrial

_CURVE_POINTS = 60
_UNTRAINED_FIGURES = ("swinfi-table1", "swinfi-eq1", "swinfi-fig3", "swinfi-fig4")


def reproduce(
    experiment: str,
    data: str | None = None,
    scale: str | Scale = "quick",
    jobs: int = 1,
    cluster: str | None = None,
    announce: Callable[[str], object] = print,
) -> Result:
    """Run whatever part of an experiment is not yet stored, and return all of it."""
    suitable = data_for(experiment)
    data = one_of(suitable, data or suitable[0], f"data for {experiment}")
    scale = scale if isinstance(scale, Scale) else SCALES[one_of(SCALES, scale, "scale")]
    if experiment in _UNTRAINED_FIGURES:
        rows = pd.DataFrame(EXPERIMENTS[experiment].trials(plan := Recordings(data, scale)))
        source = calculated("our SwinFi") if data == "none" else plan.data.source
        return Result(experiment, data, scale, source, rows, [])
    trials = plan_trials(experiment, data, scale)
    stored = all(run_path(trial.key, "json").exists() for trial in trials)
    result = gather(experiment, data, scale, trials, run(trials, jobs, cluster, announce))
    return replace(result, source=replace(result.source, recorded=stored))


def gather(experiment: str, data: str, scale: Scale, trials: list, rows: pd.DataFrame) -> Result:
    """The result of trials that have all been run."""
    trained = list({trial.training_key: trial for trial in trials if trial.steps}.values())
    kept = {}
    if experiment == "capc-fig8":
        kept = {trial.labels["method"]: trial.trained() for trial in trained}
    elif experiment == "swinfi-table2":
        own = [trial for trial in trained if trial.labels["method"] == "SwinFi"]
        kept = {f"SwinFi {trial.labels['γ']}": trial.codec() for trial in own}
    runs = [_describe(trial) for trial in trained]
    return Result(experiment, data, scale, _stamp(trained, scale), rows, runs, kept)


def plan_trials(experiment: str, data: str, scale: Scale) -> list[Any]:
    kind, trials_of = EXPERIMENTS[experiment].kind, EXPERIMENTS[experiment].trials
    if kind in ("amplitude", "complex"):
        return list(trials_of(Recordings(data, scale)))
    splits = (protocols.transfer_splits if kind == "transfer" else protocols.splits)(data, scale)
    if kind in ("ablation", "look"):
        splits = splits[:1]
    elif kind == "people":
        splits = [split for split in splits if split.person is not None]

    def seeds(split: protocols.Split) -> Sequence[int]:
        if split.person is not None and kind != "transfer":  # each is a pre-training of its own
            return [split.person - 1]
        return range(scale.seeds if kind in ("table", "transfer") else 1)

    steps = scale.ablation_steps if kind == "ablation" else scale.steps
    plans = [Plan(split, scale, seeds(split), steps) for split in splits]
    return [trial for plan in plans for trial in trials_of(plan)]


def _describe(trial: Job) -> dict[str, Any]:
    done = trial.trained()
    stretch = np.arange(len(done.history)) * _CURVE_POINTS // len(done.history)
    curves = done.history.astype(float).groupby(stretch).mean().round(4).to_dict("list")
    labels = {name: value for name, value in trial.labels.items() if name != "evaluation"}
    cost = {"seconds": done.seconds, "precision": done.precision}
    return labels | trial.settings() | cost | {"curves": curves}


def _stamp(trained: list[Any], scale: Scale) -> Source:
    steps = " or ".join(map(str, sorted({trial.steps for trial in trained})))
    parts = [f"{scale.name} scale", f"{steps} steps"]
    if isinstance(first := trained[0], SwinTrial):
        return first.images.test.data.source.using(", ".join([*parts, "1 seed"]))
    before, after = first.split.unlabelled.data.source, first.split.test.data.source
    if "batch_size" in scale.changes:
        parts[-1] += f" in batches of {scale.batch_size}"
    parts.append(describe_seeds(trained))
    if first.shots:
        parts.append(f"{scale.draws} label draw{'s' * (scale.draws > 1)}")
    if before != after:
        parts.append(f"pre-trained on {before.kind} {before.name}")
    return after.using(", ".join(parts))


def describe_seeds(trained: list[Any]) -> str:
    """Counted within a split, since eight people with a seed each are not eight repeats."""
    runs = {(trial.split.name, trial.split.person, trial.training.seed) for trial in trained}
    in_split = Counter(run[:2] for run in runs)
    counts = sorted(set(in_split.values()))
    words = f"{' or '.join(map(str, counts))} seed{'s' * (counts[-1] > 1)}"
    return words if len(in_split) == 1 else f"{words} for each split"
