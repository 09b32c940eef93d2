"""The CAPC paper's claims. The words are our summaries."""

import numpy as np
import pandas as pd

from wisense_lite.experiments import printed
from wisense_lite.experiments.claims.kinds import Arithmetic, Claim, Fact, Lead, Level
from wisense_lite.experiments.plan import UNTRAINED

_LINEAR, _SEMI = printed.CAPC_TABLE_1_LINEAR, printed.CAPC_TABLE_1_SEMI_SUPERVISED
_TRANSFER, _PAIRS = printed.CAPC_TABLE_2, printed.CAPC_TABLE_3
_RIVALS = ["SimCLR", "CPC", "Barlow Twins", "AutoFi"]
_FROZEN = {"evaluation": ["linear"]}
_NOT_FINE_TUNED = {"evaluation": ["linear", "supervised"]}


def _lead(table: pd.DataFrame, rivals: list[str], how: str) -> Arithmetic:
    means = table.fillna(0).mean(axis=1)
    return Arithmetic(how, means["CAPC"] - means[rivals].max())


def _smallest_share(rows: pd.DataFrame) -> float:
    values = rows[rows["method"] != UNTRAINED].groupby("method")["singular value"]
    return float(np.log10((values.min() / values.max()).clip(lower=1e-30).min()))


def _same_neighbours(rows: pd.DataFrame) -> float:
    from scipy.spatial import KDTree  # slow to import

    dots = rows[rows["method"] != UNTRAINED]
    places, classes = dots[["x", "y"]], dots["class"].to_numpy()
    # The very nearest dot is the dot itself, and the next is often its own uplink twin.
    neighbours = KDTree(places).query(places, 12)[1][:, 2:]
    return 100 * float((classes[neighbours] == classes[:, None]).mean())


TABLE_1 = [
    Claim(
        "Abstract",
        "With 2 or 4 shots, CAPC leads supervised learning",
        "capc-table1",
        8,
        Lead("method", "CAPC", ["supervised"], _NOT_FINE_TUNED | {"shots": [2, 4]}),
        30.53,
        _lead(_LINEAR[[4]], ["supervised"], "one cell, at 4 shots, though called an average"),
    ),
    Claim(
        "Abstract",
        "With 2 or 4 shots, CAPC leads the other pre-trainings",
        "capc-table1",
        8,
        Lead("method", "CAPC", _RIVALS, {"shots": [2, 4]}),
        6.5,
        _lead(pd.concat([_LINEAR, _SEMI], axis=1)[[2, 4]], _RIVALS, "both evaluations averaged"),
    ),
    Claim(
        "Table 1",
        "CAPC's mean accuracy with a frozen encoder",
        "capc-table1",
        8,
        Level(_FROZEN | {"method": ["CAPC"]}),
        89.82,
        Arithmetic("the mean of its row", _LINEAR.loc["CAPC"].mean()),
        also=["capc-frozen", "capc-headline"],
    ),
    Claim(
        "Table 1",
        "Supervised learning's mean accuracy",
        "capc-table1",
        8,
        Level({"method": ["supervised"]}),
        66.80,
        Arithmetic(
            "counting the run that did not converge as 0",
            _LINEAR.loc["supervised"].fillna(0).mean(),
        ),
    ),
    Claim(
        "Table 1",
        "Frozen, CAPC leads the other pre-trainings",
        "capc-table1",
        8,
        Lead("method", "CAPC", _RIVALS, _FROZEN),
        2.6,
        _lead(_LINEAR, _RIVALS, "over SimCLR"),
        also=["capc-frozen"],
    ),
    Claim(
        "Table 1",
        "Fine-tuned, CAPC leads the other pre-trainings",
        "capc-table1",
        8,
        Lead("method", "CAPC", _RIVALS, {"evaluation": ["semi-supervised"]}),
        4,
        _lead(_SEMI, _RIVALS, "over SimCLR"),
    ),
    Claim(
        "Table 1",
        "Dual view helps: CAPC leads CAPC*",
        "capc-table1",
        8,
        Lead("method", "CAPC", ["CAPC*"]),
        arithmetic=_lead(pd.concat([_LINEAR, _SEMI], axis=1), ["CAPC*"], "over both evaluations"),
    ),
    Claim(
        "Implied",
        "Pre-training helps: CAPC leads an untrained encoder",
        "capc-table1",
        8,
        Lead("method", "CAPC", [UNTRAINED], _FROZEN),
        also=["capc-frozen", "capc-headline"],
    ),
]

TABLE_2 = [
    Claim(
        "Abstract, Table 2",
        "After transfer, CAPC leads the other pre-trainings",
        "capc-table2",
        10,
        Lead("method", "CAPC", _RIVALS),
        1.8,
        _lead(_TRANSFER, _RIVALS, "over SimCLR"),
    ),
    Claim(
        "Abstract, Table 2",
        "After transfer, CAPC leads supervised learning",
        "capc-table2",
        10,
        Lead("method", "CAPC", ["supervised"]),
        24.7,
        _lead(_TRANSFER, ["supervised"], "with a supervised run that scored below chance"),
    ),
]

ABLATIONS = [
    Claim(
        "Figure 4, Table 3",
        "Noise is the best augmentation on average",
        "capc-fig4",
        4,
        Lead("augmentation", "noise", ["dual_view", "time_flip", "time_mask", "subcarrier_mask"]),
        arithmetic=Arithmetic("over the next best", _PAIRS.mean().nlargest(2).diff().abs().max()),
    ),
    Claim(
        "Figure 4, Table 3",
        "With dual view, CAPC leads the other pre-trainings",
        "capc-fig4",
        4,
        Lead("method", "CAPC", _RIVALS, {"augmentation": ["dual_view"]}),
        arithmetic=_lead(_PAIRS[["dual view"]], ["SimCLR"], "over SimCLR"),
    ),
    *(
        Claim(
            "Table 3",
            f"The mean accuracy of {method} over all augmentations",
            "capc-fig4",
            4,
            Level({"method": [method]}),
            average,
            Arithmetic("the mean of its row", _PAIRS.loc[method].mean()),
        )
        for method, average in (("Barlow Twins", 88.10), ("SimCLR", 88.60))
    ),
    Claim(
        "Figure 5",
        "Barlow Twins is the best loss on the context",
        "capc-fig5",
        9,
        Lead("method", "CAPC", ["CAPC with SimCLR", "CAPC with AutoFi"]),
        arithmetic=Arithmetic("at 4 shots", printed.CAPC_FIGURE_5.nlargest(2).diff().abs().max()),
    ),
    Claim(
        "Figure 6a",
        "CAPC leads CPC, averaged over T",
        "capc-fig6a",
        9,
        Lead("method", "CAPC", ["CPC"]),
        11.3,
    ),
    Claim(
        "Figure 6a",
        "CAPC is best with T = 9",
        "capc-fig6a",
        9,
        Lead("horizon", 9, [1, 2, 5, 12, 13, 18], {"method": ["CAPC"]}),
    ),
    Claim(
        "Figure 6b",
        "β hardly matters: 50 is within 2 points of the best",
        "capc-fig6b",
        9,
        Lead("beta", 50, [1, 10, 25, 100, 200], allowance=2),
    ),
    Claim(
        "Figure 6c",
        "Windows of 10 packets beat windows of 20 or 50",
        "capc-fig6c",
        9,
        Lead("window", 10, [20, 50], {"method": ["CAPC", *_RIVALS]}),
    ),
    Claim(
        "Figure 6c",
        "CAPC leads the others, averaged over the windows",
        "capc-fig6c",
        9,
        Lead("method", "CAPC", _RIVALS, {"window": [10, 20, 50]}),
    ),
    Claim(
        "Figure 7",
        "The GRU beats the LSTM and the plain RNN",
        "capc-fig7",
        9,
        Lead("method", "CAPC with GRU", ["CAPC with LSTM", "CAPC with RNN"]),
        arithmetic=Arithmetic(
            "frozen, over the LSTM", _LINEAR.loc["CAPC", 6] - printed.CAPC_FIGURE_7_LSTM
        ),
    ),
    Claim(
        "Section 4.5",
        "Unshared branches beat shared ones",
        "capc-sharing",
        9,
        Lead("method", "CAPC", ["CAPC, shared"]),
    ),
    Claim(
        "Figure 8",
        "No singular value falls to zero",
        "capc-fig8",
        7,
        Fact(_smallest_share, -7, "log₁₀ of the smallest over the largest; float32 resolves −7"),
    ),
    Claim(
        "Figure 9",
        "Recordings of one sign form a cluster",
        "capc-fig9",
        7,
        Fact(_same_neighbours, 50, "% of a dot's ten near neighbours that share its sign; need 50"),
    ),
]
