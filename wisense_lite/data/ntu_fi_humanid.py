"""`ntu-fi-humanid`: 14 people walking, as released with SenseFi. Readers bring the files.

Written from SenseFi's description of its files, and tested on files of that layout. It has not
been run on the originals.
"""

from pathlib import Path, PurePosixPath

import numpy as np

from wisense_lite.data import imported
from wisense_lite.data.listing import files_in
from wisense_lite.errors import WisenseError
from wisense_lite.evidence import Source
from wisense_lite.signal.containers import Dataset
from wisense_lite.signal.subcarriers import OCCUPIED

SOURCE = Source("measured", "ntu-fi-humanid", "released with SenseFi, by Yang et al. (2023)")
_PARTS = {"test_amp": "train", "train_amp": "test"}  # SenseFi trains on the larger folder
_SHAPE = (342, 2000)


def import_files(path: Path) -> None:
    """Check SenseFi's zip, or the folder it unpacks to, and keep a copy in the cache."""
    amplitudes, people, parts = [], [], []
    with files_in(path) as files:
        for name in sorted(files):
            place = PurePosixPath(name)
            # NTU-Fi's activity set has folders of the same names, and may lie beside this one.
            if place.match("*_amp/*/*.mat") and place.parts[-3] in _PARTS and "_HAR" not in name:
                with files[name].open() as file:
                    values = imported.variable_in(file, "CSIamp", f"{name} in {path}")
                if values.shape != _SHAPE:
                    raise WisenseError(f"{name} in {path} has shape {values.shape}, not {_SHAPE}.")
                amplitudes.append(values[:, ::4].reshape(3, 114, -1).astype(np.float32))
                people.append(place.parts[-2])
                parts.append(_PARTS[place.parts[-3]])
    if {*parts} != {*_PARTS.values()}:
        raise WisenseError(f"{path} should hold NTU-Fi-HumanID's train_amp and test_amp folders.")
    arrays = {
        "amplitude": np.stack(amplitudes),
        "person": np.array(people),
        "part": np.array(parts),
    }
    _as_dataset(**arrays)  # refuses NaN before anything is stored
    imported.store(SOURCE.name, arrays)


def load() -> Dataset:
    """Amplitudes of shape (840, 3, 114, 500), grouped by `part`: every fourth packet is kept."""
    page = "https://github.com/xyanchen/WiFi-CSI-Sensing-Benchmark"
    return _as_dataset(**imported.stored(SOURCE.name, page))


def _as_dataset(amplitude: np.ndarray, person: np.ndarray, part: np.ndarray) -> Dataset:
    people, labels = np.unique(person, return_inverse=True)
    classes = tuple(f"person {name}" for name in people)
    return Dataset(amplitude, labels, classes, OCCUPIED[40], None, SOURCE, {"part": part})
