"""Every experiment end to end on tiny data; and stopping, resuming and sharing out the runs."""

import json
import os
import subprocess
import sys
import time
from dataclasses import replace
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import pandas as pd
import pytest
import torch
from torch.testing import assert_close

from wisense_lite import WisenseError
from wisense_lite.capc.checkpoints import Checkpoint
from wisense_lite.cli import main
from wisense_lite.display.report import write_report
from wisense_lite.display.stamp import COMPUTED, RECORDED, stamp_text
from wisense_lite.experiments import capc, protocols, scales, tempo
from wisense_lite.experiments.catalogue import EXPERIMENTS
from wisense_lite.experiments.jobs import run_path
from wisense_lite.experiments.reproduce import describe_seeds, reproduce
from wisense_lite.experiments.results import Result, is_falling
from wisense_lite.experiments.scales import Scale
from wisense_lite.experiments.workers import workers

TINY = Scale("tiny", 2, 5, steps=2, ablation_steps=1, seeds=1, draws=1, batch_size=4)


@pytest.fixture(scope="module")
def one_cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache"), {}


@pytest.fixture
def narrow_data(one_cache, monkeypatch):
    """Two classes, three people and two subcarriers, with runs shared between the tests."""
    (cache, loaded), load = one_cache, protocols.load_dataset

    def load_narrow(name, **options):
        if name not in loaded:
            data = load(name, **options)
            data = data.take((data.labels < 2) & (data.groups["person"] % 4 != 0))
            loaded[name] = data.map(lambda csi: csi[:, :1, :2])
        return loaded[name]

    monkeypatch.setenv("WISENSE_DATA", str(cache))
    monkeypatch.setattr(protocols, "load_dataset", load_narrow)
    monkeypatch.setattr(tempo, "MENU", tempo.MENU[:1])


@pytest.mark.usefixtures("hasty_classifiers")
@pytest.mark.parametrize("experiment", capc.EXPERIMENTS)
def test_each_experiment_runs_beside_a_control_and_is_reported(experiment, narrow_data, tmp_path):
    result = reproduce(experiment, scale=replace(TINY, repetitions=7))
    methods = set(result.rows["method"])
    assert "untrained encoder" in methods
    assert any(name.startswith("CAPC") for name in methods)
    if "accuracy" in result.rows:
        assert {"raw amplitude", "time average"} < methods
        assert result.summary()[["accuracy", "lead"]].notna().all(axis=None)
    assert "[simulated: sim-" in write_report(result, tmp_path)
    assert {".json", ".csv", ".png"} <= {path.suffix for path in tmp_path.iterdir()}

    saved = Result.load(tmp_path / f"{result.name}.json")
    pd.testing.assert_frame_equal(saved.rows, result.rows, check_dtype=False)
    assert RECORDED in stamp_text(saved.source)
    for method, kept in result.checkpoints.items():
        assert saved.checkpoints[method].config == kept.config
        assert_close(saved.checkpoints[method].encoder.state_dict(), kept.encoder.state_dict())


def test_the_command_prints_an_estimate_and_does_nothing_twice(
    empty_cache, tmp_path, monkeypatch, capsys
):
    monkeypatch.setitem(scales.SCALES, "quick", TINY)
    outputs = []
    for _ in range(2):
        main(["reproduce", "capc-sharing", "--out", str(tmp_path / "out")])
        outputs.append(capsys.readouterr().out.splitlines())
    assert outputs[0][0].startswith("2 training runs and 5 evaluations to do: roughly")
    assert any(COMPUTED in line for line in outputs[0])
    restamped = [line.replace(COMPUTED, RECORDED) for line in outputs[0][1:]]
    assert outputs[1] == ["Every run is already stored.", *restamped]
    main(["reproduce", "--list"])
    assert [line.split()[0] for line in capsys.readouterr().out.splitlines()] == list(EXPERIMENTS)
    for stored in (empty_cache / "runs").glob("*.json"):
        stored.write_text("")
    with pytest.raises(SystemExit, match=r"\.json is damaged\. Delete it"):
        main(["reproduce", "capc-sharing"])


@pytest.mark.usefixtures("hasty_classifiers")
def test_the_command_can_change_a_scale_and_the_stamp_says_so(empty_cache, tmp_path, monkeypatch):
    monkeypatch.setitem(scales.SCALES, "quick", replace(TINY, name="quick"))
    options = ["--seeds", "3", "--draws", "3", "--batch-size", "5", "--out", str(tmp_path)]
    main(["reproduce", "capc-headline", *options])
    result = Result.load(next(tmp_path.glob("capc-headline.*.json")))
    assert [run["batch_size"] for run in result.runs] == [5] * 3
    assert result.rows["draw"].nunique() == 3
    assert "steps in batches of 5, 3 seeds, 3 label draws" in result.source.method


def test_the_stamp_does_not_count_people_as_repeated_seeds():
    def trial(name, person, seed):
        split = SimpleNamespace(name=name, person=person)
        return SimpleNamespace(split=split, training=SimpleNamespace(seed=seed))

    at_random = [trial("random split", None, seed) for seed in range(3)]
    held_out = [trial("unseen people", person, person - 1) for person in range(1, 9)]
    assert describe_seeds(at_random * 2) == "3 seeds"
    assert describe_seeds(held_out) == "1 seed for each split"
    assert describe_seeds(at_random + held_out) == "1 or 3 seeds for each split"


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("capc-fig5 --seeds 3", "has no seeds"),
        ("swinfi-table2 --batch-size 4", "has no batch size"),
        ("capc-table1 --draws 0", "1 or more"),
        ("capc-table1 --batch-size 1", "2 or more"),
    ],
)
def test_a_setting_that_cannot_apply_is_refused(command, message, empty_cache):
    with pytest.raises(SystemExit, match=message):
        main(["reproduce", *command.split()])


def test_a_killed_run_carries_on_to_the_same_result(empty_cache, tmp_path, monkeypatch):
    scale = replace(TINY, steps=30, batch_size=8)
    script = (
        "from wisense_lite import snapshots; snapshots.SECONDS_APART = 0\n"
        "from wisense_lite.experiments.reproduce import *\n"
        f"reproduce('capc-fig9', scale={scale!r})"
    )
    with subprocess.Popen([sys.executable, "-c", script]) as process:
        while not list(empty_cache.glob("runs/*.snapshot")) and process.poll() is None:
            time.sleep(0.02)
        process.kill()
    (snapshot,) = empty_cache.glob("runs/*.snapshot")
    assert 0 < torch.load(snapshot)["done"] < scale.steps
    resumed = reproduce("capc-fig9", scale=scale)
    assert not snapshot.exists()
    monkeypatch.setenv("WISENSE_DATA", str(tmp_path / "other"))
    whole = reproduce("capc-fig9", scale=scale)
    assert resumed.runs[0]["curves"] == whole.runs[0]["curves"]
    assert resumed.rows.equals(whole.rows)


def test_a_dask_cluster_does_the_runs(empty_cache, tmp_path, monkeypatch):
    from distributed import LocalCluster

    settings = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1"}
    with LocalCluster(**settings, dashboard_address=None) as cluster:
        shared_out = reproduce("capc-sharing", scale=TINY, cluster=cluster.scheduler_address)
        assert cluster.scheduler.n_tasks >= 2 + 5
    monkeypatch.setenv("WISENSE_DATA", str(tmp_path / "other"))
    here = reproduce("capc-sharing", scale=TINY)
    for theirs, ours in zip(shared_out.runs, here.runs, strict=True):
        # Workers use one thread each, so sums are rounded in another order.
        assert theirs["curves"]["loss"] == pytest.approx(ours["curves"]["loss"], rel=0.02)
    assert shared_out.rows.drop(columns="accuracy").equals(here.rows.drop(columns="accuracy"))


def test_a_lone_worker_does_every_job_and_keeps_no_snapshot(empty_cache):
    from distributed import LocalCluster

    def leave_a_snapshot(key):
        run_path(key, "snapshot").parent.mkdir(parents=True, exist_ok=True)
        run_path(key, "snapshot").touch()
        return os.getpid()

    settings = {"n_workers": 0, "threads_per_worker": 1, "host": "127.0.0.1"}
    with LocalCluster(**settings, dashboard_address=None) as cluster:
        with pytest.raises(WisenseError, match="no workers"):
            reproduce("capc-sharing", scale=TINY, cluster=cluster.scheduler_address)
        cluster.scale(1)
        cluster.wait_for_workers(1)
        with workers(1, cluster.scheduler_address) as as_finished:
            done = dict(as_finished((key, partial(leave_a_snapshot, key)) for key in "abc"))
        deadline = time.monotonic() + 30  # the last snapshot goes after its result has come back
        while any((empty_cache / "runs").iterdir()) and time.monotonic() < deadline:
            time.sleep(0.05)
    assert list(done) == ["a", "b", "c"]
    assert os.getpid() not in done.values()
    assert list((empty_cache / "runs").iterdir()) == []


def test_a_plateau_is_told_from_a_slope():
    assert not is_falling({"curves": {"loss": [9] + [1] * 59}})
    assert is_falling({"curves": {"loss": list(range(60, 0, -1))}})
    for decibels, falling in ((1, False), (2, True)):  # a third of it comes late
        curve = [-30 - decibels * step / 60 for step in range(60)]
        assert is_falling({"ratio": 64, "curves": {"loss": curve}}) == falling


@pytest.mark.parametrize("load", [Result.load, Checkpoint.load])
def test_a_damaged_file_is_named(load, tmp_path):
    (path := tmp_path / "broken").write_bytes(b"\xff{not what it should be")
    with pytest.raises(WisenseError, match="broken is damaged"):
        load(Path(path))


def test_a_result_from_a_later_release_is_refused(tmp_path):
    (path := tmp_path / "new.json").write_text(json.dumps({"format_version": 99}))
    with pytest.raises(WisenseError, match="upgrade"):
        Result.load(path)
