"""Every dataset, by name."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, Literal, NamedTuple, overload

from wisense_lite.data import (
    captures,
    esp_fi_har,
    fition,
    ntu_fi_humanid,
    signfi,
    two_room_har,
    two_way,
    ut_har,
    wi_per81,
)
from wisense_lite.data.download import download, is_at_hand, manifest
from wisense_lite.data.imported import stored_path
from wisense_lite.errors import WisenseError
from wisense_lite.signal.containers import Capture, Dataset
from wisense_lite.simulate.datasets import sim_activities, sim_gait, sim_signs


class Entry(NamedTuple):
    load: Callable[..., Any]
    access: Literal["simulated", "download", "import"]
    summary: str
    import_files: Callable[[Path], None] | None = None


DATASETS = {
    "sim-signs": Entry(sim_signs, "simulated", "hand signs in two rooms, in both directions"),
    "sim-activities": Entry(sim_activities, "simulated", "7 whole-body activities"),
    "sim-gait": Entry(sim_gait, "simulated", "20 people walking, at 80 MHz"),
    "captures": Entry(captures.load, "download", "raw files from four kinds of card"),
    "esp-fi-har": Entry(esp_fi_har.load, "download", "7 activities by 8 people, on an ESP32"),
    "wi-per81": Entry(wi_per81.load, "download", "81 people to identify, on an ESP32"),
    "two-room-har": Entry(two_room_har.load, "download", "11 activities in two rooms; no licence"),
    "two-way": Entry(two_way.load, "download", "one link in both directions; no licence"),
    "fition": Entry(fition.load, "download", "6 activities, on a Raspberry Pi; no licence"),
    "signfi": Entry(signfi.load, "import", "276 signs, on an Intel 5300", signfi.import_files),
    "ut-har": Entry(ut_har.load, "import", "7 activities, on an Intel 5300", ut_har.import_files),
    "ntu-fi-humanid": Entry(
        ntu_fi_humanid.load, "import", "14 people walking", ntu_fi_humanid.import_files
    ),
}
# The only ones that a chapter downloads or draws. The rest appear as recorded numbers.
OPEN_DATASETS = ("captures", "esp-fi-har", "wi-per81")


@overload
def load_dataset(name: Literal["captures"]) -> dict[str, Capture]: ...  # type: ignore[overload-overlap]
@overload
def load_dataset(name: str, **options: Any) -> Dataset: ...
def load_dataset(name: str, **options: Any) -> Dataset | dict[str, Capture]:
    """Simulate, download or open a dataset. `options` set a simulated one's size and seed."""
    entry = _entry(name)
    if options and entry.access != "simulated":
        raise WisenseError(f"{name} is measured, so it takes no options; got {list(options)}.")
    return entry.load(**options)


def get_dataset(name: str) -> None:
    """Download a public dataset into the cache."""
    if _entry(name).access != "download":
        public = ", ".join(name for name, entry in DATASETS.items() if entry.access == "download")
        raise WisenseError(f"{name} cannot be downloaded. These can: {public}.")
    download(manifest(name), name)


def import_dataset(name: str, path: str | Path) -> None:
    """Take in a dataset that the reader had to download."""
    if (import_files := _entry(name).import_files) is None:
        raise WisenseError(f"{name} needs no import: load_dataset gets it by itself.")
    import_files(Path(path).expanduser())


def is_ready(name: str) -> bool:
    """Whether the dataset loads without a network."""
    if _entry(name).access == "download":
        return is_at_hand(manifest(name))
    return _entry(name).access == "simulated" or stored_path(name).is_file()


def _entry(name: str) -> Entry:
    if name not in DATASETS:
        raise WisenseError(f"No dataset is called {name!r}. Choose from {', '.join(DATASETS)}.")
    return DATASETS[name]
