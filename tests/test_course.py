"""The course kit's notebooks, and what the repository's address changes."""

import nbformat
import pytest
from tools import course, pairs, publish
from tools.assignments import assignment

from wisense_lite.display.exercises import EXERCISES

each_chapter = pytest.mark.parametrize("chapter", pairs.chapters(), ids=lambda path: path.stem)

# For each exercise, a slip that a student might make: (in the solution, in their answer).
SLIPS = {
    "amplitude in dB": ("20 *", "10 *"),
    "time average": ("axis=-1", "axis=0"),
    "sum of paths": ("-2j", "2j"),
    "Doppler shift": ("2 * speed", "speed"),
    "remove the line": ("(k[-1] - k[0])", "29"),
    "remove the gain": ("axis=(0, 1)", "axis=1"),
    "leaked share": ("groups[in_test],", "np.unique(groups[in_test]),"),
    "count windows": (" + 1", ""),
    "electronics gap": ("20 *", "-20 *"),
    "time flip": ("(1, 4)", "(4)"),
    "segment": ("-1, window).permute(0, 3, 1, 2, 4)", "window, -1).permute(0, 4, 1, 2, 3)"),
    "embedding parameters": (" + 1", ""),
    "InfoNCE": ("predictions @ futures.T", "futures @ predictions.T"),
    "Barlow Twins": ("(identity + weight * (1 - identity))", "weight"),
    "effective rank": (".exp()", ""),
    "NT-Xent": (".fill_diagonal_(-torch.inf)", ""),
    "LARS step": ("-rate", "rate"),
    "standardise": ("train.mean", "test.mean"),
    "paired error": ("ddof=1", ""),
    "speeds": ("np.log(", "np.log10("),
    "interval": ("stats.t.ppf(0.975, len(leads) - 1)", "1.96"),
    "binomial error": ("100 * np", "np"),
    "pool over windows": (".std(", ".var("),
    "motion spectrum": ("remove_static(amplitude)", "amplitude"),
    "compression ratio": ("(stages - 1)", "stages"),
    "shifted mask": ("==", "!="),
    "NMSE": ("10 *", "20 *"),
    "moving NMSE": ("time_average(rebuilt)", "time_average(original)"),
    "entropy": ("log2", "log"),
    "rounding NMSE": (" / 12", ""),
    "verdicts": ("np.abs(leads)", "leads"),
    "cost of zeros": ("np.nanmean(scores) -", "-np.nanmean(scores) +"),
    "vote": ("mean(axis=0)", "max(axis=0)"),
    "balanced accuracy": ("axis=1", "axis=0"),
}


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    folder = tmp_path_factory.mktemp("assignments")
    course.write_assignments(pairs.chapters(), folder)
    return folder / "release"


def code_of(notebook):
    """The imports, then a pair of answer and test for each exercise."""
    _, imports, *rest = [cell.source for cell in notebook.cells if cell.cell_type == "code"]
    return imports, list(zip(rest[::2], rest[1::2], strict=True))


def test_every_exercise_has_a_slip():
    assert SLIPS.keys() == EXERCISES.keys()


@each_chapter
def test_solutions_pass_and_slips_fail_with_a_hint(chapter):
    imports, exercises = code_of(assignment(pairs.generate(chapter)))
    exec(imports, names := {})
    for answer, test in exercises:
        exec(f"{answer}\n{test}", names)
        right, wrong = SLIPS[test.split('"')[1]]
        assert right in answer
        with pytest.raises(AssertionError, match=r"Not yet.*Hint"):
            exec(f"{answer.replace(right, wrong)}\n{test}", names)


@each_chapter
def test_students_get_no_solution_and_no_marks_for_a_blank(chapter, released):
    handed_out = pairs.read(released / chapter.stem / "exercises.ipynb")
    for notebook in (handed_out, course.for_students(chapter)):
        nbformat.validate(notebook)
        text = "\n".join(cell.source for cell in notebook.cells)
        for solution in pairs.tagged(pairs.generate(chapter), "solution"):
            signature, *body = solution.source.split("\n\n")[0].splitlines()
            assert signature in text
            assert body[-1].strip() not in text
    imports, exercises = code_of(handed_out)
    for blank, test in exercises:
        with pytest.raises(NotImplementedError):
            exec(f"{imports}\n{blank}\n{test}", {})


def test_a_folder_with_students_work_is_left_alone(tmp_path):
    (work := tmp_path / "assignments" / "submitted").mkdir(parents=True)
    with pytest.raises(SystemExit, match="students' work"):
        course.write([], tmp_path)
    assert work.exists()


@pytest.mark.parametrize(
    ("address", "button"),
    [
        ("", False),
        ("file:///srv/book", False),
        ("https://github.com/OWNER/REPO", True),
        ("https://github.com/OWNER/REPO.git", True),
    ],
)
def test_the_address_decides_the_button_and_the_set_up(address, button, monkeypatch):
    monkeypatch.setenv("WISENSE_REPOSITORY", address)
    notebook = publish.with_address(pairs.generate(pairs.chapters()[0]))
    publish.add_button(notebook, "a.ipynb")
    link = "https://colab.research.google.com/github/OWNER/REPO/blob/gh-pages/notebooks/a.ipynb"
    assert ("colab-button" in notebook.cells[0].source) == (link in notebook.cells[0].source)
    assert (link in notebook.cells[0].source) == button
    (set_up,) = pairs.tagged(notebook, "set-up")
    assert ("input(" in set_up.source) == (not address)
    assert address in set_up.source


@pytest.mark.parametrize("address", ["wisense-lite", "https://me:token@host/book", 'file://a"b'])
def test_an_address_that_is_unfit_to_publish_is_refused(address, monkeypatch):
    monkeypatch.setenv("WISENSE_REPOSITORY", address)
    with pytest.raises(SystemExit, match="WISENSE_REPOSITORY"):
        publish.address()
