"""`fition`: 4 people × 6 activities, recorded by a Raspberry Pi on an 80 MHz channel."""

import re

import numpy as np

from wisense_lite.data.download import download, manifest
from wisense_lite.data.readers import read_capture
from wisense_lite.data.readers.records import COMMONEST
from wisense_lite.evidence import Source
from wisense_lite.signal.containers import Dataset
from wisense_lite.signal.subcarriers import OCCUPIED

SOURCE = Source("measured", "fition", "the Fition dataset, github.com/hiranlowe/FitionDataset")
_CLASSES = {
    "nm": "no movement",
    "walking": "walk",
    "sitdown": "sit down",
    "standup": "stand up",
    "getintobed": "get into bed",
    "falling": "fall",
}
_PACKETS = 400  # every file has this many from the experiment's own transmitter


def load() -> Dataset:
    """Complex CSI of shape (815, 1, 242, 400), grouped by `person` and `trial`."""
    files = manifest(SOURCE.name)
    paths = download(files, SOURCE.name)
    # A folder such as falling_user1_rm1 names the activity and the person.
    activities, users, _ = zip(*(file.path.split("/")[3].split("_") for file in files), strict=True)
    groups = {
        "person": np.array([int(user.removeprefix("user")) for user in users]),
        "trial": np.array([int(re.sub(r".*_rm\d|\D", "", path.stem) or 0) for path in paths]),
    }
    labels = np.array([list(_CLASSES).index(activity) for activity in activities])
    csi = np.stack([read_capture(path, COMMONEST).csi[..., :_PACKETS] for path in paths])
    return Dataset(csi, labels, tuple(_CLASSES.values()), OCCUPIED[80], 50.0, SOURCE, groups)
