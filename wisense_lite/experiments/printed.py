"""Numbers as the two papers print them. None was measured here."""

import pandas as pd

from wisense_lite.evidence import Source
from wisense_lite.swinfi.config import SwinFiConfig


def capc_paper(where: str) -> Source:
    return Source("printed", f"CAPC paper, {where}", "Barahimi, Tabassum, Omer and Waqar")


def swinfi_paper(where: str) -> Source:
    return Source("printed", f"SwinFi paper, {where}", "Bian")


def _by_shots(shots: list[int], rows: dict[str, list[float | None]]) -> pd.DataFrame:
    return pd.DataFrame.from_dict(rows, "index", float, shots).rename_axis(columns="shots")


# Accuracy on SignFi's home set with a frozen encoder. The missing run did not converge.
CAPC_TABLE_1_LINEAR = _by_shots(
    [2, 4, 6, 8, 10, 12],
    {
        "supervised": [None, 57.97, 78.99, 89.95, 82.79, 91.12],
        "SimCLR": [59.6, 82.25, 92.57, 95.02, 96.01, 98.01],
        "CPC": [55.89, 75.82, 86.23, 89.49, 93.57, 94.66],
        "Barlow Twins": [54.08, 76.00, 92.66, 92.39, 95.29, 96.92],
        "AutoFi": [59.15, 79.62, 92.84, 95.92, 96.65, 97.55],
        "CAPC*": [63.41, 85.51, 92.48, 95.38, 96.56, 97.83],
        "CAPC": [65.67, 88.50, 93.84, 95.83, 97.55, 97.55],
    },
)

CAPC_TABLE_1_SEMI_SUPERVISED = _by_shots(
    [2, 4, 6, 8, 10, 12],
    {
        "SimCLR": [51.27, 75.18, 89.13, 93.57, 94.84, 96.38],
        "CPC": [46.01, 67.03, 78.62, 87.59, 91.03, 94.47],
        "Barlow Twins": [46.74, 68.93, 78.71, 89.40, 94.02, 95.29],
        "AutoFi": [46.56, 72.19, 86.50, 92.93, 96.11, 96.47],
        "CAPC*": [49.73, 72.83, 87.5, 93.12, 95.83, 97.74],
        "CAPC": [57.52, 82.52, 92.57, 96.47, 97.19, 97.92],
    },
)

# Accuracy on UT-HAR.
CAPC_TABLE_2 = _by_shots(
    [10, 20],
    {
        "supervised": [8.0, 56.0],
        "AutoFi": [51.2, 55.0],
        "CPC": [52.2, 54.4],
        "Barlow Twins": [52.8, 56.0],
        "SimCLR": [52.6, 57.2],
        "CAPC*": [49.8, 57.4],
        "CAPC": [54.2, 59.2],
    },
)

# Accuracy at 6 shots, averaged over the pairs of augmentations that include each one.
CAPC_TABLE_3 = pd.DataFrame.from_dict(
    {
        "AutoFi": [49.98, 80.16, 79.64, 80.67, 82.97],
        "Barlow Twins": [79.22, 87.73, 86.76, 84.00, 87.77],
        "SimCLR": [86.50, 89.33, 88.60, 89.04, 88.95],
        "CAPC": [91.16, 87.41, 89.67, 89.11, 91.89],
    },
    "index",
    columns=["dual view", "time mask", "subcarrier mask", "time flip", "noise"],
)

# Accuracy at 4 shots with each loss on the context: all that the text gives of Figure 5.
CAPC_FIGURE_5 = pd.Series({"Barlow Twins": 88.50, "AutoFi": 79.35, "SimCLR": 75.63})
CAPC_FIGURE_7_LSTM = 93.11  # linear evaluation at 6 shots

_FOUR, _FIVE, _SIX = (2, 2, 6, 2), (2, 2, 2, 6, 2), (2, 2, 2, 2, 6, 2)

# Settings by input channels and printed γ.
SWINFI_TABLE_1 = {
    4: {
        64: SwinFiConfig(dim=32, depths=_FOUR),
        128: SwinFiConfig(dim=16, depths=_FOUR),
        256: SwinFiConfig(dim=32, depths=_FIVE),
        512: SwinFiConfig(dim=16, depths=_FIVE),
        1024: SwinFiConfig(dim=32, depths=_SIX),
    },
    8: {
        64: SwinFiConfig(dim=64, depths=_FOUR),
        128: SwinFiConfig(dim=32, depths=_FOUR),
        256: SwinFiConfig(dim=64, depths=_FIVE),
        512: SwinFiConfig(dim=32, depths=_FIVE),
        1024: SwinFiConfig(dim=64, depths=_SIX),
    },
}


def _by_ratio(ratios: list, nmse: list | None, accuracy: list | None) -> pd.DataFrame:
    scores = {"NMSE (dB)": nmse, "accuracy (%)": accuracy}
    return pd.DataFrame(scores, pd.Index(ratios, name="γ"), dtype=float)


_RATIOS = list(SWINFI_TABLE_1[4])
# SwinFi's own rows, on amplitude.
SWINFI_TABLE_2 = _by_ratio(
    _RATIOS, [-37.74, -37.56, -35.81, -31.47, -29.19], [95.3, 93.8, 92.2, 90.4, 87.3]
)
SWINFI_TABLE_2_RIVALS = {
    "CsiNet": _by_ratio([4, 16, 32, 64], [-29.18, -26.18, -20.40, -18.07], None),
    "EfficientFi": _by_ratio(
        [66.8, 148.4, 334.0, 763.4, 1781.3],
        [-35.18, -34.23, -30.19, -29.18, -27.70],
        [84.5, 81.6, 82.7, 82.1, 83.3],
    ),
}
SWINFI_TABLE_2_IDENTIFIERS = pd.Series({"SimpleViTFi": 96.7, "WiWho": 67.3, "AutoID": 77.6})
SWINFI_TABLE_3 = {
    "amplitude": SWINFI_TABLE_2,
    "phase": _by_ratio(
        _RATIOS, [-15.16, -15.73, -16.85, -16.14, -13.87], [93.3, 80.2, 91.4, 84.4, 89.4]
    ),
    "mixed": _by_ratio(
        _RATIOS, [-30.13, -27.08, -25.24, -25.13, -22.93], [97.8, 93.8, 98.3, 93.4, 89.6]
    ),
}
SWINFI_TABLE_4 = _by_ratio(
    [64, 72, 256, 288], [-37.74, -32.63, -35.81, -27.79], [95.3, 90.8, 92.2, 89.2]
)

# The square rows of Table IV, by printed γ. The paper gives no width or depths; these fit its γ.
SWINFI_TABLE_4_SQUARE = {
    72: SwinFiConfig(patch=(3, 3), window=(4, 4), depths=_FOUR),
    288: SwinFiConfig(patch=(3, 3), window=(4, 4), depths=_FIVE),
}
