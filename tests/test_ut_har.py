"""UT-HAR's import, on files written in the layout that SenseFi documents."""

import shutil

import numpy as np
import pytest

from wisense_lite import WisenseError, load_dataset
from wisense_lite.data.imported import stored_path
from wisense_lite.data.registry import import_dataset, is_ready


def save(path, array):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:  # a .csv by name, and a .npy in fact
        np.save(file, array)


def claim_a_terabyte(path):
    with path.open("wb") as file:
        about = {"descr": "<f8", "fortran_order": False, "shape": (10**7, 250, 90)}
        np.lib.format.write_array_header_1_0(file, about)


@pytest.fixture
def folder(tmp_path, empty_cache):
    root = tmp_path / "download" / "UT_HAR"
    numbered = 100.0 * np.arange(250)[:, None] + np.arange(90)
    for part, count in (("train", 14), ("val", 2), ("test", 7)):
        save(root / "data" / f"X_{part}.csv", np.tile(numbered, (count, 1, 1)))
        save(root / "label" / f"y_{part}.csv", np.arange(count) % 7)
    return root


@pytest.mark.parametrize("given", ["folder", "parent", "zip"])
def test_import_puts_axes_in_the_books_order(folder, given):
    archive = shutil.make_archive(str(folder.parents[1] / "UT_HAR"), "zip", folder.parent)
    import_dataset("ut-har", {"folder": folder, "parent": folder.parent, "zip": archive}[given])
    test, _ = load_dataset("ut-har").split(part="test")
    assert test.csi.shape == (7, 3, 30, 250)
    assert test.csi[0, 2, 5, 11] == 100 * 11 + 2 * 30 + 5
    assert test.labels.tolist() == list(range(7))


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda path: path.unlink(), "holds 0"),
        (lambda path: path.write_text("1,2,3"), "spreadsheet"),
        (lambda path: save(path, np.array([{}])), "damaged"),
        (claim_a_terabyte, "damaged"),
        (lambda path: save(path, np.zeros((7, 90, 250))), "shape"),
        (lambda path: save(path, np.full((7, 250, 90), np.nan)), "NaN"),
    ],
)
def test_a_bad_import_keeps_the_earlier_one(folder, spoil, cause):
    import_dataset("ut-har", folder)
    spoil(folder / "data" / "X_test.csv")
    with pytest.raises(WisenseError, match=cause):
        import_dataset("ut-har", folder)
    assert len(load_dataset("ut-har")) == 23


def test_an_import_with_no_recordings_is_refused(folder):
    save(folder / "data" / "X_test.csv", np.zeros((0, 250, 90)))
    save(folder / "label" / "y_test.csv", np.zeros(0))
    with pytest.raises(WisenseError, match="no labels"):
        import_dataset("ut-har", folder)


def test_a_damaged_import_says_what_to_do(folder):
    import_dataset("ut-har", folder)
    stored_path("ut-har").write_bytes(stored_path("ut-har").read_bytes()[:999])
    with pytest.raises(WisenseError, match="Import ut-har again"):
        load_dataset("ut-har")


def test_loading_before_importing_says_what_to_do(empty_cache):
    assert not is_ready("ut-har")
    with pytest.raises(WisenseError, match="wisense data import ut-har"):
        load_dataset("ut-har")


def test_stored_version_1_opens_and_a_later_one_is_refused(empty_cache):
    arrays = {"amplitude": np.ones((1, 3, 30, 250), "f4"), "labels": [6], "part": ["test"]}
    stored_path("ut-har").parent.mkdir(parents=True)
    np.savez(stored_path("ut-har"), format_version=1, **arrays)
    data = load_dataset("ut-har")
    assert data.classes[data.labels[0]] == "stand up"
    np.savez(stored_path("ut-har"), format_version=99, **arrays)
    with pytest.raises(WisenseError, match="newer"):
        load_dataset("ut-har")
