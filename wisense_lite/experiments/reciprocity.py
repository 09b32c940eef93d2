"""How alike the two directions of a link really are (chapter 4)."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd

from wisense_lite.data.two_way import SOURCE
from wisense_lite.evidence import Source
from wisense_lite.experiments.results import RECORDED
from wisense_lite.signal.amplitude import remove_static
from wisense_lite.signal.containers import Dataset


def agreement(down: np.ndarray, up: np.ndarray) -> dict[str, float]:
    """The correlation between two amplitudes' static parts, and between their moving parts."""
    parts = {"static part": lambda a: a.mean(axis=-1), "moving part": remove_static}
    return {
        name: float(np.corrcoef(part(down).ravel(), part(up).ravel())[0, 1])
        for name, part in parts.items()
    }


def reciprocity(data: Dataset) -> pd.DataFrame:
    """Agreement of the true pairs of packets, and as controls, of wrongly matched pairs."""
    assert data.uplink is not None
    down, up = np.abs(data.csi), np.abs(data.uplink)
    lags = {"true pairs": 0, "1 packet apart": 1, "30 packets apart": 30}
    others = {name: np.roll(up, n, -1) for name, n in lags.items()}
    others["subcarriers reversed"] = np.flip(up, -2)
    return pd.DataFrame({name: agreement(down, other) for name, other in others.items()}).T


def recorded_reciprocity() -> tuple[pd.DataFrame, Source]:
    """`reciprocity` on the measured `two-way` pair, which only its owner may hand out."""
    stored = json.loads((RECORDED / "reciprocity.two-way.json").read_bytes())
    source = replace(SOURCE.using("python data_scripts/two_way.py"), recorded=True)
    return pd.DataFrame(stored["correlations"]), source
