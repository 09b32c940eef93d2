"""Kills, full disks and shared caches. Nothing half-written is used, and nothing finished is lost.

A killed download is in test_download.py, and a killed training run in test_runner.py.
"""

import subprocess
import sys

import numpy as np
import pytest
from test_runner import TINY
from test_ut_har import folder  # noqa: F401 (a fixture)

from wisense_lite import load_dataset
from wisense_lite.cli import main
from wisense_lite.codec import decompress
from wisense_lite.experiments.reproduce import reproduce
from wisense_lite.experiments.results import Result

pytest.importorskip("resource")

# Past this limit on a file's size, the system either kills the process or fails the write.
LIMITED = """
import resource, signal, sys
from wisense_lite.cli import main
sys.dont_write_bytecode = True
signal.signal(signal.SIGXFSZ, signal.SIG_DFL if sys.argv[1] == "killed" else signal.SIG_IGN)
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000))
main(sys.argv[2:])
"""
each_mishap = pytest.mark.parametrize("mishap", ["killed", "disk full"])


def interrupted(mishap, *arguments):
    command = [sys.executable, "-c", LIMITED, mishap, *arguments]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if mishap == "killed":
        assert done.returncode < 0
    else:
        assert done.returncode == 1
        assert "Free some space" in done.stderr
        assert "Traceback" not in done.stderr


@each_mishap
def test_an_import_keeps_the_earlier_one(folder, mishap):  # noqa: F811
    main(["data", "import", "ut-har", str(folder)])
    interrupted(mishap, "data", "import", "ut-har", folder)
    assert len(load_dataset("ut-har")) == 23


@each_mishap
def test_compressing_and_restoring_leave_the_old_file_or_none(tmp_path, mishap):
    source, packed, restored = (tmp_path / name for name in ("in.npy", "packed", "out.npy"))
    np.save(source, np.random.default_rng(0).normal(size=(2, 30, 900)))
    main(["compress", str(source), str(packed)])
    before = decompress(packed).csi
    interrupted(mishap, "compress", source, packed, "--force", "--nmse", "-50")
    interrupted(mishap, "decompress", packed, restored)
    assert np.array_equal(decompress(packed).csi, before)
    assert not restored.exists()


def test_training_on_a_full_disk_stores_nothing_broken(empty_cache, tmp_path):
    interrupted("disk full", "reproduce", "capc-fig9", "--batch-size", "2")
    assert not [path for path in empty_cache.rglob("*") if path.is_file()]


def test_two_processes_can_share_a_cache(empty_cache, tmp_path):
    script = (
        "import sys, pathlib; from wisense_lite import snapshots; snapshots.SECONDS_APART = 0\n"
        "from wisense_lite.experiments.reproduce import *\n"
        f"reproduce('capc-fig9', scale={TINY!r}).save(pathlib.Path(sys.argv[1]))"
    )
    both = [subprocess.Popen([sys.executable, "-c", script, tmp_path / name]) for name in "ab"]
    assert [process.wait() for process in both] == [0, 0]
    said = []
    stored = reproduce("capc-fig9", scale=TINY, announce=said.append)
    assert said == ["Every run is already stored."]
    assert stored.source.recorded
    for name in "ab":
        rows = Result.load(tmp_path / name / f"{stored.name}.json").rows
        assert np.allclose(rows[["x", "y"]], stored.rows[["x", "y"]])
