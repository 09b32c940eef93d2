"""The SwinFi paper's claims. The words are our summaries."""

import numpy as np
import pandas as pd

from wisense_lite.experiments import printed
from wisense_lite.experiments.claims.kinds import Arithmetic, Claim, Fact, Lead, Level

_NMSE, _ACCURACY = "NMSE (dB)", "accuracy (%)"
_OWN, _RIVALS = printed.SWINFI_TABLE_2, printed.SWINFI_TABLE_2_RIVALS
_INPUTS = {kind: table[_ACCURACY].mean() for kind, table in printed.SWINFI_TABLE_3.items()}
_SHAPES = printed.SWINFI_TABLE_4
_SWINFI, _AT_64 = {"method": ["SwinFi"]}, {"γ": [64, np.nan]}  # identifiers have no γ


def _matching_rows(rows: pd.DataFrame) -> float:
    return float((rows["measured"] == rows["γ"]).sum())


def _saving(rows: pd.DataFrame) -> float:
    """How much more global attention costs for each token, as the grid grows, than windows do."""
    each = rows.assign(cost=rows["counted"] / rows["tokens"]).groupby("attention")["cost"]
    growth = each.max() / each.min()
    return growth["global"] / growth["windows of 16"]


def _steadier(rows: pd.DataFrame) -> float:
    spread = rows.groupby("subcarrier")[["raw", "fitted"]].std().mean()
    return spread["raw"] / spread["fitted"]


CLAIMS = [
    *(
        Claim(
            "Abstract, Table II",
            f"SwinFi's {name} at γ = 64",
            "swinfi-table2",
            12,
            Level(_SWINFI | {"γ": [64]}, score),
            value,
            Arithmetic("Table II's cell", _OWN.loc[64, column]),
        )
        for name, score, column, value in (
            ("NMSE", _NMSE, _NMSE, -37.74),
            ("accuracy", "accuracy", _ACCURACY, 95.3),
        )
    ),
    Claim(
        "Equation 1",
        "Windows make attention's cost linear in the tokens",
        "swinfi-eq1",
        11,
        Fact(_saving, 2, "how much faster global attention's cost grows; need 2 times"),
    ),
    Claim(
        "Figure 3",
        "Unwrapping and fitting steady the phase",
        "swinfi-fig3",
        2,
        Fact(_steadier, 2, "times less spread between packets; need 2"),
    ),
    Claim("Figure 4", "Pictures of two participants' CSI", "swinfi-fig4", 12, None),
    Claim(
        "Table I",
        "The ten networks have the ratios listed",
        "swinfi-table1",
        11,
        Fact(_matching_rows, 9.5, "networks whose real latent has that ratio; need all 10"),
        arithmetic=Arithmetic(
            "rows that agree with equation 6",
            sum(
                config.ratio(channels) == ratio
                for channels, configs in printed.SWINFI_TABLE_1.items()
                for ratio, config in configs.items()
            ),
        ),
    ),
    *(
        Claim(
            "Table II",
            f"At γ = 64, SwinFi rebuilds better than {rival}",
            "swinfi-table2",
            12,
            Lead("method", "SwinFi", [rival], _AT_64, _NMSE),
            arithmetic=Arithmetic("in dB", _RIVALS[rival].loc[ratio, _NMSE] - _OWN.loc[64, _NMSE]),
        )
        for rival, ratio in (("CsiNet", 64), ("EfficientFi", 66.8))
    ),
    Claim(
        "Table II",
        "SwinFi identifies better than EfficientFi, over all γ",
        "swinfi-table2",
        12,
        Lead("method", "SwinFi", ["EfficientFi"]),
        arithmetic=Arithmetic(
            "in points", _OWN[_ACCURACY].mean() - _RIVALS["EfficientFi"][_ACCURACY].mean()
        ),
    ),
    Claim(
        "Table II",
        "SwinFi is within 2 points of methods that only identify",
        "swinfi-table2",
        12,
        Lead("method", "SwinFi", ["SimpleViTFi", "WiWho", "AutoID"], _AT_64, allowance=2),
        arithmetic=Arithmetic(
            "against SimpleViTFi",
            _OWN.loc[64, _ACCURACY] - printed.SWINFI_TABLE_2_IDENTIFIERS.max(),
        ),
    ),
    Claim(
        "Implied",
        "At γ = 64, SwinFi rebuilds better than PCA",
        "swinfi-table2",
        12,
        Lead("method", "SwinFi", ["PCA"], _AT_64, _NMSE),
        also=["swinfi-table4"],
    ),
    *(
        Claim(
            "Table III",
            f"{first.capitalize()} input identifies better than {second}",
            "swinfi-table3",
            12,
            Lead("input", first, [second], _SWINFI),
            arithmetic=Arithmetic("over all γ", _INPUTS[first] - _INPUTS[second]),
        )
        for first, second in (("mixed", "amplitude"), ("amplitude", "phase"))
    ),
    *(
        Claim(
            "Table IV",
            f"Rectangles {verb} better than squares, near γ = 64",
            "swinfi-table4",
            12,
            Lead("γ", 64, [72], _SWINFI, score),
            arithmetic=Arithmetic(unit, abs(_SHAPES.loc[64, column] - _SHAPES.loc[72, column])),
        )
        for verb, score, column, unit in (
            ("rebuild", _NMSE, _NMSE, "in dB"),
            ("identify", "accuracy", _ACCURACY, "in points"),
        )
    ),
]
