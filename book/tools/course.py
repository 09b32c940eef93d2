"""The course kit, made from the chapters after they have run."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from nbformat import NotebookNode

from tools import pairs, pdf, publish, slides
from tools.assignments import assignment
from tools.browser import chromium

COURSE = pairs.ROOT / "_build" / "course"


def for_students(chapter: Path) -> NotebookNode:
    notebook = publish.with_address(pairs.generate(chapter))
    solutions = pairs.tagged(notebook, "solution")
    notebook.cells = [cell for cell in notebook.cells if cell not in solutions]
    return notebook


def for_instructors(chapter: Path) -> NotebookNode:
    """With every output, and the solutions unfolded."""
    notebook = pairs.read(pairs.staged(chapter))
    for cell in pairs.tagged(notebook, "solution"):
        cell.metadata = {"tags": ["solution"]}
    return notebook


def write_assignments(chapters: list[Path], folder: Path) -> None:
    """An nbgrader course folder. nbgrader itself takes the solutions out, into `release`."""
    for chapter in chapters:
        notebook = assignment(publish.with_address(pairs.generate(chapter)))
        pairs.write(notebook, folder / "source" / chapter.stem / "exercises.ipynb")
    settings = 'c = get_config()\nc.CourseDirectory.course_id = "wisense"\n'
    (folder / "nbgrader_config.py").write_text(settings, "utf-8")
    command = ["generate_assignment", "*", "--log-level=ERROR"]
    # nbgrader calls another of this environment's programs by name, and `make` activates nothing.
    path = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    subprocess.run(
        [sys.executable, "-m", "nbgrader", *command], cwd=folder, env=os.environ | path, check=True
    )


def write(chapters: list[Path], folder: Path = COURSE) -> None:
    if (folder / "assignments" / "submitted").exists():
        sys.exit(f"{folder} holds students' work. Move it elsewhere, and run this again.")
    shutil.rmtree(folder, ignore_errors=True)
    (folder / "slides").mkdir(parents=True)
    for chapter in chapters:
        name, ran = pairs.staged(chapter).name, for_instructors(chapter)
        pairs.write(for_students(chapter), folder / "student" / name)
        pairs.write(ran, folder / "instructor" / name)
        slides.write(ran, folder / "slides" / f"{chapter.stem}.html")
    write_assignments(chapters, folder / "assignments")
    with chromium() as browser:
        pdf.write(browser.new_page(), pdf.contents(), folder / "book.pdf")
    print(f"The course kit is in {folder}")
