"""Run every chapter once in a staging folder, check what it showed, and make the site."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import joblib
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell

from tools import pairs, publish
from tools.controls import control_faults
from tools.pairs import STAGE, staged
from wisense_lite.data.download import cache_folder
from wisense_lite.data.registry import OPEN_DATASETS, is_ready

_CLAIMS = pairs.ROOT / "tests" / "claims.py"
_WIDGET = "application/vnd.jupyter.widget-view+json"
_EXPECTED = {"solution": "correct", "exercise": "blank"}


def have_data() -> bool:
    return all(map(is_ready, OPEN_DATASETS))


def run_chapters(chapters: list[Path], strict: bool) -> None:
    """With `strict`, a warning fails a chapter, and so does prose that its results contradict."""
    publish.address()  # a bad one should fail now
    live_data = have_data()
    print("Measured cells:", "running" if live_data else "no data, so showing recorded output")
    # An empty folder shows that no chapter needs the checkout. (nbmake also skips `_build`.)
    with tempfile.TemporaryDirectory() as folder:
        copies = {chapter: Path(folder) / staged(chapter).name for chapter in chapters}
        for chapter, copy in copies.items():
            pairs.write(_runnable(chapter, live_data, strict), copy)
        shutil.copy(Path(__file__).with_name("quiet_widgets.py"), Path(folder) / "conftest.py")
        options = ["--nbmake", "--overwrite", "--nbmake-timeout=900", "--durations=0"]
        # Two chapters on half of the cores each finish sooner than one after the other on all.
        workers = min(len(chapters), 2)
        options += [f"--numprocesses={workers}", "--maxschedchunk=1"]
        # The early chapters are short. Left until last, they keep both workers busy to the end.
        options += [copy.name for copy in reversed(copies.values())]
        settings = os.environ | {
            "OMP_NUM_THREADS": str(max(joblib.cpu_count() // workers, 1)),
            "WISENSE_OFFLINE": "1",
            "WISENSE_DATA": str(cache_folder().resolve()),
            "TQDM_DISABLE": "1",
        }
        if Path(mirror := os.environ.get("WISENSE_MIRROR") or "?").is_dir():
            settings["WISENSE_MIRROR"] = str(Path(mirror).resolve())
        subprocess.run(
            [sys.executable, "-m", "pytest", *options], cwd=folder, env=settings, check=True
        )
        faults = [
            fault
            for chapter, copy in copies.items()
            for fault in _stage(chapter, pairs.read(copy), live_data, strict)
        ]
    if faults:
        sys.exit("\n".join(faults))


def make_site() -> None:
    for name in ("_config.yml", "_toc.yml"):
        shutil.copy(pairs.ROOT / name, STAGE)
    sources = shutil.ignore_patterns("*.py", "*.ipynb", "tools", ".*")
    shutil.copytree(pairs.BOOK, STAGE / "book", ignore=sources, dirs_exist_ok=True)
    for stale in ("html", ".doctrees"):
        shutil.rmtree(pairs.ROOT / "_build" / stale, ignore_errors=True)
    # The module has no __main__. Without -W, a broken page would still exit with 0.
    command = ["build", str(STAGE), "--path-output", str(pairs.ROOT), "-W", "--keep-going", "-q"]
    script = "from jupyter_book.cli.main import main; main()"
    subprocess.run([sys.executable, "-c", script, *command], check=True)
    for chapter in pairs.chapters():  # what the Colab buttons open
        notebook = publish.with_address(pairs.generate(chapter))
        pairs.write(notebook, pairs.SITE / "notebooks" / staged(chapter).name)


def cell_faults(cell: NotebookNode) -> list[str]:
    """Every output must carry a stamp, every solution pass, and every exercise be left blank."""
    marks = [output.get("metadata", {}).get("wisense") for output in cell.outputs]
    faults = [
        f"shows something with no evidence stamp: {str(output)[:300]}"
        for output, mark in zip(cell.outputs, marks, strict=True)
        if mark is None
    ]
    for tag, verdict in _EXPECTED.items():
        if tag in cell.metadata.get("tags", []) and marks != [verdict]:
            faults.append(f"is tagged {tag}, so its check should say {verdict}, not {marks}")
    return faults


def _runnable(chapter: Path, live_data: bool, strict: bool) -> NotebookNode:
    notebook = pairs.generate(chapter)
    for cell in [] if live_data else pairs.tagged(notebook, "measured"):
        cell.source = "# recorded"
    if strict:
        call = f"runpy.run_path({str(_CLAIMS)!r})['verify']({chapter.stem!r}, globals())"
        notebook.cells.append(new_code_cell(f"import runpy\n{call}"))
    return notebook


def _stage(chapter: Path, executed: NotebookNode, live_data: bool, strict: bool) -> list[str]:
    """Put the run's outputs into a clean copy of the notebook, and list what is wrong with them."""
    notebook = publish.with_address(pairs.generate(chapter))
    publish.add_button(notebook, staged(chapter).name)
    faults = [f"{chapter.name} {fault}" for fault in control_faults(executed)]
    for cell, ran in zip(notebook.cells, executed.cells, strict=False):
        tags = cell.metadata.get("tags", [])
        if cell.cell_type != "code" or "needs-kernel" in tags:
            continue
        if live_data or "measured" not in tags:
            shown = [out for out in ran.outputs if _WIDGET not in out.get("data", {})]
            cell.outputs = [out for out in shown if strict or out.get("name") != "stderr"]
        faults += [f"{chapter.name}, {cell.id} {fault}" for fault in cell_faults(cell)]
        if "exercise" in tags:
            cell.outputs = []
    notebook.metadata.language_info = executed.metadata.language_info
    pairs.write(notebook, staged(chapter))
    return faults
