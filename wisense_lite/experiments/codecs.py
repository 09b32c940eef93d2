"""Recorded sizes of every codec on measured data (chapter 13).

`tests/benchmarks/codec_sizes.py` measures them, since the rivals are not part of this package.
"""

import json
from dataclasses import replace

import pandas as pd

from wisense_lite.data import esp_fi_har
from wisense_lite.evidence import Source
from wisense_lite.experiments.results import RECORDED

RESULTS = RECORDED / "codecs.json"
_SOURCE = esp_fi_har.SOURCE.using("trials 8–10; SwinFi had 600 steps, 1 seed")


def recorded_codecs() -> tuple[pd.DataFrame, Source]:
    """On `esp-fi-har`. `our ratio` is the transform codec's, at the same NMSE as that row.

    `accuracy` is a probe's that was trained on the originals, and `retrained` on decoded data.
    """
    rows = json.loads(RESULTS.read_bytes())["esp-fi-har"]
    return pd.DataFrame(rows), replace(_SOURCE, recorded=True)
