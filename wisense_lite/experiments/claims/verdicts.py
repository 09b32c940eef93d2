"""The rule that turns a result into a verdict on a claim."""

import numpy as np
import pandas as pd

from wisense_lite.experiments.claims.kinds import Claim, Fact, Lead
from wisense_lite.experiments.intervals import margin
from wisense_lite.experiments.results import Result, available, recorded

HOLDS, FAILS, INCONCLUSIVE = "holds here", "does not hold here", "inconclusive"
NEEDS_DATA = "cannot be tested without the original data"
_ORIGINALS = ("signfi", "ut-har")
_NEAR_ENOUGH = 2  # points below a printed accuracy


def verdict(value: float, margin: float, needed: float, still_falling: bool) -> str:
    """Is the whole 95% interval, value ± margin, on one side of what the claim needs?"""
    if still_falling:
        return INCONCLUSIVE
    if value - margin > needed:
        return HOLDS
    if value + margin < needed:
        return FAILS
    return INCONCLUSIVE


def findings(claim: Claim) -> pd.DataFrame:
    """One row for each result that bears on the claim: the package's, and the reader's own."""
    results: dict[tuple[str, str], Result] = {}
    for experiment in (claim.experiment, *claim.also):
        for result in available(experiment):
            results.setdefault((result.data, result.scale.name), result)
    found = (finding(claim, result) for result in results.values())
    columns = ["result", "value", "margin", "verdict", "still falling"]
    return pd.DataFrame([row for row in found if row], columns=columns)


def finding(claim: Claim, result: Result) -> tuple | None:
    if (test := claim.test) is None:
        return None
    if isinstance(test, Fact):
        value, falling = test.measure(result.rows), bool(result.still_falling())
        return result, value, np.nan, verdict(value, 0, test.above, falling), falling
    rows = test.compared(_strictest(result.rows))
    if (values := test.values(rows)) is None:
        return None
    value, spread = values["value"].mean(), margin(values, "value")
    if "seed" in values and values["seed"].nunique() == 1:
        spread = float(np.hypot(spread, seed_luck()))
    falling = bool({*result.still_falling()} & {*result.rows.loc[rows.index, "method"]})
    if isinstance(test, Lead):
        return result, value, spread, verdict(value, spread, -test.allowance, falling), falling
    if result.data not in _ORIGINALS or result.scale.name != "paper":
        return result, value, spread, NEEDS_DATA, falling
    assert claim.printed
    needed = claim.printed - _NEAR_ENOUGH
    return result, value, spread, verdict(value, spread, needed, falling), falling


def seed_luck() -> float:
    """The 95% margin on the gap between two single runs, from three seeds of the encoder."""
    rows = recorded("capc-headline").rows.query("shots <= 6")
    runs = rows.groupby(["method", "seed"])["accuracy"].mean()
    return float(1.96 * np.sqrt(2 * runs.groupby("method").var().mean()))


def _strictest(rows: pd.DataFrame) -> pd.DataFrame:
    """Unseen people, if the result has them. With no uplink, CAPC* stands in for CAPC."""
    if "person" in rows:
        rows = rows.dropna(subset="person")
    if not rows["method"].isin(["CAPC", "CAPC with GRU"]).any():
        rows = rows.assign(method=rows["method"].str.replace("CAPC*", "CAPC"))
    return rows
