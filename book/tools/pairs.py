"""Each chapter's .py is its source, and the .ipynb beside it is generated.

A notebook keeps no outputs, except those of cells tagged `measured`: a build without the data
shows them instead of running those cells.
"""

from pathlib import Path

import jupytext
import nbformat
from nbformat import NotebookNode

ROOT = Path(__file__).resolve().parents[2]
BOOK = ROOT / "book"
STAGE, SITE = ROOT / "_build" / "stage", ROOT / "_build" / "html"
_KERNEL = {"display_name": "Python 3", "language": "python", "name": "python3"}


def chapters() -> list[Path]:
    return sorted(BOOK.glob("[0-9][0-9]_*.py"))


def staged(chapter: Path) -> Path:
    """Where a chapter is kept after it has run."""
    return STAGE / "book" / chapter.with_suffix(".ipynb").name


def read(path: Path) -> NotebookNode:
    return nbformat.reads(path.read_text("utf-8"), as_version=4)


def write(notebook: NotebookNode, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(nbformat.writes(notebook) + "\n", "utf-8", newline="\n")


def tagged(notebook: NotebookNode, tag: str) -> list[NotebookNode]:
    return [cell for cell in notebook.cells if tag in cell.metadata.get("tags", [])]


def generate(chapter: Path, outputs_from: Path | None = None) -> NotebookNode:
    """The chapter's notebook. A `measured` cell keeps its output while its code is the same."""
    notebook = jupytext.reads(chapter.read_text("utf-8"), fmt="py:percent")
    notebook.metadata = nbformat.from_dict({"kernelspec": _KERNEL})
    for number, cell in enumerate(notebook.cells):
        cell.id = f"cell-{number}"
        cell.metadata = nbformat.from_dict({k: v for k, v in cell.metadata.items() if k == "tags"})
    for cell in tagged(notebook, "solution"):  # folded away on the site and in JupyterLab
        cell.metadata.tags.append("hide-cell")
        cell.metadata.jupyter = {"source_hidden": True}
        cell.metadata.mystnb = {"code_prompt_show": "Show a solution", "code_prompt_hide": "Hide"}
    for cell in tagged(notebook, "needs-kernel"):
        cell.metadata.tags.append("hide-input")
        prompt = "Show the controls that you get in a running notebook"
        cell.metadata.mystnb = {"code_prompt_show": prompt, "code_prompt_hide": "Hide"}
    for cell in tagged(notebook, "set-up"):
        cell.metadata.tags.append("hide-input")
        cell.metadata.mystnb = {"code_prompt_show": "Show the set-up", "code_prompt_hide": "Hide"}

    outputs_from = outputs_from or chapter.with_suffix(".ipynb")
    if outputs_from.exists():
        recorded = {cell.source: cell.outputs for cell in tagged(read(outputs_from), "measured")}
        for cell in tagged(notebook, "measured"):
            cell.outputs = [_mark_recorded(output) for output in recorded.get(cell.source, [])]
    return notebook


def _mark_recorded(output: NotebookNode) -> NotebookNode:
    from wisense_lite.display.stamp import COMPUTED, RECORDED

    for kind in ("text/html", "text/plain"):
        if kind in output.get("data", {}):
            output.data[kind] = output.data[kind].replace(COMPUTED, RECORDED)
    return output
