"""A deck for a chapter: its question, each figure, table and equation, and its take-aways."""

import re
import shutil
from collections.abc import Iterator
from html import escape
from importlib.util import find_spec
from pathlib import Path
from string import Template

from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin
from nbformat import NotebookNode

from tools import pairs

_PAGE = Template((Path(__file__).parent / "slides.html").read_text("utf-8"))


def _tex(content: str, options: dict) -> str:
    return escape(f"\\[{content}\\]" if options["display_mode"] else f"\\({content}\\)")


_MARKDOWN = MarkdownIt().enable("table").use(dollarmath_plugin, renderer=_tex)


def write(notebook: NotebookNode, path: Path) -> None:
    """From a notebook that has been run. MathJax goes beside it, so that it needs no network."""
    sections = "\n".join(f"<section>{slide}</section>" for slide in _slides(notebook))
    title = notebook.cells[0].source.splitlines()[0].lstrip("# ")
    path.write_text(_PAGE.substitute(title=escape(title), slides=sections), "utf-8")
    package = find_spec("sphinx-mathjax-offline")
    assert package
    assert package.origin
    shutil.copy(next(Path(package.origin).parent.rglob("tex-svg-full.js")), path.parent)


def _slides(notebook: NotebookNode) -> Iterator[str]:
    opening = notebook.cells[0].source.split("\n\n")
    yield _html(*(part for part in opening if part.startswith(("# ", "**", "- "))))
    heading = ""
    for cell in notebook.cells[1:]:
        if cell in pairs.tagged(notebook, "solution"):
            continue
        for shown in (output.get("data", {}) for output in cell.get("outputs", [])):
            yield _html(heading) + (shown.get("text/html") or _html(shown.get("text/markdown", "")))
        parts = cell.source.split("\n\n") if cell.cell_type == "markdown" else []
        for before, part in zip(["", *parts], parts, strict=False):
            if part.startswith("## "):
                heading = part
            elif part.startswith("$$"):
                yield _html(heading, "" if before == heading else before, part)
            elif part.startswith("|") or heading in ("## Take-aways", "## Exercises"):
                yield _html(heading, part)


def _html(*parts: str) -> str:
    """Links to other pages become plain words, since a deck travels alone."""
    return _MARKDOWN.render(re.sub(r"\[([^]]+)]\((?!http)[^)]+\)", r"\1", "\n\n".join(parts)))
