"""Run every chapter as Colab would: alone, in an empty folder, with the package not installed.

The set-up cell installs the last commit of this checkout, from its git address.
"""

import os
import runpy
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import nbformat
from nbclient import NotebookClient

ROOT = Path(__file__).resolve().parents[2]
control_faults = runpy.run_path(str(ROOT / "book" / "tools" / "controls.py"))["control_faults"]


def pip(*arguments):
    command = [sys.executable, "-m", "pip", "--disable-pip-version-check", *arguments]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def run(path):
    notebook, start = nbformat.read(path, as_version=4), time.perf_counter()
    with tempfile.TemporaryDirectory() as folder:
        NotebookClient(notebook, timeout=900, resources={"metadata": {"path": folder}}).execute()
    assert not (faults := control_faults(notebook)), f"{path.name}: {faults}"
    print(f"{path.name}: {time.perf_counter() - start:.0f} s", flush=True)


runpy.run_path(str(ROOT / "book" / "tools" / "quiet_widgets.py"))
os.environ |= {"WISENSE_REPOSITORY": ROOT.as_uri(), "OMP_NUM_THREADS": "1"}
os.environ["PYDEVD_DISABLE_FILE_VALIDATION"] = "1"  # or every kernel prints a notice
os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
os.environ.pop("PYTHONPATH", None)
pip("uninstall", "--yes", "wisense-lite", "constriction")
before = set(pip("freeze").splitlines())
first, *others = sorted(ROOT.glob("book/*.ipynb"))
run(first)  # every chapter has the same set-up cell, so it needs trying only once
after = set(pip("freeze").splitlines())
assert before < after, f"Installing the package replaced {before - after}"
print("It added:", ", ".join(sorted(after - before)), flush=True)
with ThreadPoolExecutor(2) as pool:
    list(pool.map(run, others))
