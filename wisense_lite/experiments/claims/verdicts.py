"""The rule that turns a result into a verdict on a claim."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

from wisense_lite.experiments.claims.kinds import Claim, Fact, Lead
from wisense_lite.experiments.intervals import margin
from wisense_lite.experiments.results import Result, available, recorded

HOLDS, FAILS, INCONCLUSIVE = "holds here", "does not hold here", "inconclusive"
NEEDS_DATA = "cannot be tested without the original data"
_ORIGINALS = ("signfi", "ut-har")
_NEAR_ENOUGH = 2  # points below a printed accuracy


class Finding(NamedTuple):
    """What one result says about one claim."""

    result: Result
    value: float
    margin: float
    verdict: str
    still_falling: bool


def verdict(value: float, margin: float, needed: float, still_falling: bool) -> str:
    """Is the whole 95% interval, value ± margin, on one side of what the claim needs?"""
    if still_falling:
        return INCONCLUSIVE
    if value - margin > needed:
        return HOLDS
    if value + margin < needed:
        return FAILS
    return INCONCLUSIVE


def findings(claim: Claim) -> list[Finding]:
    """One for each result that bears on the claim: the package's, and the reader's own."""
    results: dict[tuple[str, str], Result] = {}
    for experiment in (claim.experiment, *claim.also):
        for result in available(experiment):
            first = results.setdefault(key := (result.data, result.scale.name), result)
            results[key] = max(first, result, key=_seeds)
    return [found for result in results.values() if (found := finding(claim, result))]


def finding(claim: Claim, result: Result) -> Finding | None:
    if (test := claim.test) is None:
        return None
    if isinstance(test, Fact):
        value, falling = test.measure(result.rows), bool(result.still_falling())
        return Finding(result, value, np.nan, verdict(value, 0, test.above, falling), falling)
    rows = test.compared(_strictest(result.rows))
    if (values := test.values(rows)) is None:
        return None
    value, spread = values["value"].mean(), margin(values, "value")
    if "seed" in values and values["seed"].nunique() == 1:
        spread = float(np.hypot(spread, seed_luck()))
    falling = bool({*result.still_falling()} & {*result.rows.loc[rows.index, "method"]})
    if isinstance(test, Lead):
        outcome = verdict(value, spread, -test.allowance, falling)
    elif _is_the_papers_protocol(result):
        assert claim.printed
        outcome = verdict(value, spread, claim.printed - _NEAR_ENOUGH, falling)
    else:
        outcome = NEEDS_DATA
    return Finding(result, value, spread, outcome, falling)


def seed_luck() -> float:
    """The 95% margin on the gap between two single runs, from three seeds of the encoder."""
    rows = recorded("capc-headline").rows.query("shots <= 6")
    runs = rows.groupby(["method", "seed"])["accuracy"].mean().groupby("method")
    freedom = (runs.size() - 1).sum()
    return float(stats.t.ppf(0.975, freedom) * np.sqrt(2 * runs.var().mean()))


def _is_the_papers_protocol(result: Result) -> bool:
    scale = result.scale
    return result.data in _ORIGINALS and scale.name == "paper" and "batch_size" not in scale.changes


def _seeds(result: Result) -> int:
    return result.rows["seed"].nunique() if "seed" in result.rows else 1


def _strictest(rows: pd.DataFrame) -> pd.DataFrame:
    """Unseen people, if the result has them. With no uplink, CAPC* stands in for CAPC."""
    if "person" in rows:
        rows = rows.dropna(subset="person")
    if not rows["method"].isin(["CAPC", "CAPC with GRU"]).any():
        rows = rows.assign(method=rows["method"].str.replace("CAPC*", "CAPC"))
    return rows
