"""The chapters' sources and their generated notebooks. `book/tools test` runs them."""

import re

import pytest
from nbformat.v4 import new_code_cell, new_output
from tools import build, pairs

from wisense_lite.display.exercises import EXERCISES
from wisense_lite.display.stamp import COMPUTED

each_chapter = pytest.mark.parametrize("chapter", pairs.chapters(), ids=lambda path: path.stem)


@each_chapter
def test_notebook_is_generated_from_its_source(chapter):
    assert pairs.read(chapter.with_suffix(".ipynb")) == pairs.generate(chapter), "Run `make pairs`."


@each_chapter
def test_measured_cells_have_recorded_output(chapter):
    for cell in pairs.tagged(pairs.generate(chapter), "measured"):
        assert cell.outputs, f"Run `make record`, for:\n{cell.source}"
        assert COMPUTED not in str(cell.outputs)


@each_chapter
def test_anatomy(chapter):
    notebook, text = pairs.generate(chapter), chapter.read_text("utf-8")
    (set_up,) = pairs.tagged(pairs.generate(pairs.chapters()[0]), "set-up")
    assert next(c for c in notebook.cells if c.cell_type == "code").source == set_up.source
    assert "\nlive(" in text
    assert "\nexplore(" in text
    assert "## Take-aways" in text
    assert 3 <= len(re.findall(r"^# \*\*\d\.\*\*", text, re.MULTILINE)) <= 5
    assert len(pairs.tagged(notebook, "exercise")) == len(pairs.tagged(notebook, "solution")) >= 2


def test_every_chapter_and_exercise_is_in_the_book():
    contents = (pairs.ROOT / "_toc.yml").read_text("utf-8")
    assert re.findall(r"book/(\d\w+)", contents) == [chapter.stem for chapter in pairs.chapters()]
    text = "".join(chapter.read_text("utf-8") for chapter in pairs.chapters())
    assert set(re.findall(r'check\("(.+?)"', text)) == set(EXERCISES)


def test_the_build_refuses_unstamped_output_and_a_wrong_solution():
    printing = new_code_cell(outputs=[new_output("stream", text="95%")])
    assert "no evidence stamp" in build.cell_faults(printing)[0]
    verdict = new_output("display_data", metadata={"wisense": "wrong"})
    solution = new_code_cell(metadata={"tags": ["solution"]}, outputs=[verdict])
    assert "should say correct" in build.cell_faults(solution)[0]
