"""Datasets that readers must download themselves: reading their files, and keeping a copy."""

import math
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import numpy as np

from wisense_lite.data.download import cache_folder
from wisense_lite.data.listing import files_in
from wisense_lite.errors import WisenseError
from wisense_lite.storage import atomically, check_version

_FORMAT_VERSION = 1
_READ_HEADER = {
    (1, 0): np.lib.format.read_array_header_1_0,
    (2, 0): np.lib.format.read_array_header_2_0,
}


def stored_path(name: str) -> Path:
    return cache_folder() / "imported" / f"{name}.npz"


def store(name: str, arrays: dict[str, np.ndarray]) -> None:
    with atomically(stored_path(name)) as path:
        # No allow_pickle: NumPy before 2.2, as on Colab, would store it as one more array.
        np.savez(path, format_version=_FORMAT_VERSION, **arrays)  # type: ignore[arg-type]


def stored(name: str, page: str) -> dict[str, np.ndarray]:
    """The arrays of an earlier import. `page` is where a reader gets the files."""
    if not stored_path(name).is_file():
        raise WisenseError(
            f"{name} has not been imported. Download it from {page}, "
            f"then run `wisense data import {name} PATH` on the zip or its folder."
        )
    try:
        with stored_path(name).open("rb") as file, np.load(file) as arrays:
            check_version(stored_path(name), int(arrays["format_version"]), _FORMAT_VERSION)
            return {key: arrays[key] for key in arrays if key != "format_version"}
    except (EOFError, zipfile.BadZipFile) as error:
        raise WisenseError(f"{stored_path(name)} is damaged. Import {name} again.") from error


def holds(place: Path, name: str) -> bool:
    with files_in(place) as files:
        return any(Path(path).name == name for path in files)


@contextmanager
def open_file(place: Path, name: str) -> Iterator[tuple[IO[bytes], int]]:
    """The one file of that name, at any depth in a folder or a zip, and its size."""
    with files_in(place) as files:
        found = [file for path, file in files.items() if Path(path).name == name]
        if len(found) != 1:
            raise WisenseError(f"{place} should hold one {name}, and holds {len(found)}.")
        with found[0].open() as opened:
            yield opened, found[0].size


def read_array(place: Path, name: str) -> np.ndarray:
    with open_file(place, name) as (file, size):
        try:
            version = np.lib.format.read_magic(file)
            shape, _, dtype = _READ_HEADER[version](file)
            if math.prod(shape) * dtype.itemsize > size:
                raise EOFError  # before any memory is taken on the header's word
            file.seek(0)
            return np.load(file)
        except (ValueError, EOFError, KeyError, zipfile.BadZipFile, zlib.error) as error:
            raise WisenseError(
                f"{name} in {place} is damaged. Whatever its name, it should be a NumPy file; "
                "saving it from a spreadsheet breaks it. Download it again."
            ) from error


def read_variable(place: Path, name: str, variable: str) -> np.ndarray:
    with open_file(place, name) as (file, _):
        return variable_in(file, variable, f"{name} in {place}")


def variable_in(file: IO[bytes], variable: str, name: str) -> np.ndarray:
    """From a MAT file, of version 5 or 7.3."""
    import h5py  # both are slow to import
    from scipy.io.matlab import MatReadError, loadmat, matfile_version

    try:
        if matfile_version(file)[0] < 2:
            return loadmat(file, variable_names=[variable])[variable]
        with h5py.File(file) as variables:  # 7.3 is HDF5, with the axes reversed
            values = variables[variable][()]
        return (values["real"] + 1j * values["imag"] if values.dtype.names else values).T
    except (
        LookupError,
        MatReadError,
        OSError,
        ValueError,
        zipfile.BadZipFile,
        zlib.error,
    ) as error:
        raise WisenseError(
            f"Cannot read {variable} from {name} ({error!r}). Download it again."
        ) from error
