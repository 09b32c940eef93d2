"""A chapter's checked exercises as an assignment, in nbgrader's source format."""

import re
import textwrap

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from tools import pairs

_CHECK = re.compile(r"\n+check\((.+)\)$")
_TEST = 'verdict, message = judge({})\nassert verdict == "correct", message'


def assignment(chapter: NotebookNode) -> NotebookNode:
    """The set-up, the imports, and for each exercise its text, its answer and a test worth 1."""
    set_up, imports = [cell for cell in chapter.cells if cell.cell_type == "code"][:2]
    title = chapter.cells[0].source.splitlines()[0]
    cells = [
        new_markdown_cell(f"{title}: exercises\n\nRead the chapter first, and keep it open."),
        _cell(set_up.source, "set-up"),
        _cell(f"{imports.source}\nfrom wisense_lite.display.checks import judge", "imports"),
    ]
    for number, solution in enumerate(pairs.tagged(chapter, "solution"), start=1):
        words = chapter.cells[chapter.cells.index(solution) - 2].source
        code, arguments, _ = _CHECK.split(solution.source)
        signature, body = code.split("\n", 1)
        marked = f"### BEGIN SOLUTION\n{textwrap.dedent(body)}\n### END SOLUTION"
        cells += [
            new_markdown_cell(re.split(r"\n\n(?=\*\*\d\.\*\*)", words)[-1]),
            _cell(f"{signature}\n{textwrap.indent(marked, '    ')}", f"answer-{number}", True),
            _cell(_TEST.format(arguments), f"test-{number}", points=1),
        ]
    for number, cell in enumerate(cells):
        cell.id = f"cell-{number}"
    return new_notebook(cells=cells, metadata={"kernelspec": chapter.metadata.kernelspec})


def _cell(source: str, name: str, is_answer: bool = False, points: int = 0) -> NotebookNode:
    roles = {"solution": is_answer, "locked": not is_answer, "grade": points > 0, "task": False}
    about = {"schema_version": 3, "grade_id": name, **roles}
    return new_code_cell(
        source, metadata={"nbgrader": about | ({"points": points} if points else {})}
    )
