"""`ut-har`: seven activities on an Intel 5300, as released with SenseFi. Readers bring the files.

Written from SenseFi's description of its files, and tested on files of that layout. It has not
been run on the originals.
"""

from pathlib import Path

import numpy as np

from wisense_lite.data import imported
from wisense_lite.errors import WisenseError
from wisense_lite.evidence import Source
from wisense_lite.signal.containers import Dataset
from wisense_lite.signal.subcarriers import INTEL

SOURCE = Source("measured", "ut-har", "Yousefi et al. (2017), as released with SenseFi")
CLASSES = ("lie down", "fall", "walk", "pick up", "run", "sit down", "stand up")
_PARTS = ("train", "val", "test")


def import_files(path: Path) -> None:
    """Check SenseFi's zip, or the folder it unpacks to, and keep a copy in the cache."""
    amplitudes, labels = zip(*(_read_part(path, part) for part in _PARTS), strict=True)
    arrays = {
        "amplitude": np.concatenate(amplitudes),
        "labels": np.concatenate(labels),
        "part": np.repeat(_PARTS, [len(part) for part in labels]),
    }
    _as_dataset(**arrays)  # refuses NaN before anything is stored
    imported.store(SOURCE.name, arrays)


def load() -> Dataset:
    """Amplitudes of shape (4973, 3, 30, 250), grouped by `part`: train, val or test."""
    page = "https://github.com/xyanchen/WiFi-CSI-Sensing-Benchmark"
    return _as_dataset(**imported.stored(SOURCE.name, page))


def _as_dataset(amplitude: np.ndarray, labels: np.ndarray, part: np.ndarray) -> Dataset:
    return Dataset(amplitude, labels, CLASSES, INTEL[20], None, SOURCE, {"part": part})


def _read_part(path: Path, part: str) -> tuple[np.ndarray, np.ndarray]:
    values = imported.read_array(path, f"X_{part}.csv")
    labels = imported.read_array(path, f"y_{part}.csv").ravel()
    if len(labels) == 0:
        raise WisenseError(f"y_{part}.csv in {path} holds no labels. Download it again.")
    if values.shape != (len(labels), 250, 90):
        raise WisenseError(
            f"X_{part}.csv in {path} has shape {values.shape}, not ({len(labels)}, 250, 90)."
        )
    if not np.isin(labels, range(len(CLASSES))).all():
        raise WisenseError(f"y_{part}.csv in {path} has labels other than 0 to 6.")
    amplitude = values.reshape(-1, 250, 3, 30).transpose(0, 2, 3, 1)
    return amplitude.astype(np.float32, order="C"), labels.astype(np.int64)
