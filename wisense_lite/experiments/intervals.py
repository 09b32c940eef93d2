"""Error bars for scores that vary with the seed, the draw of labels and the person (chapter 8)."""

import numpy as np
import pandas as pd
from scipy import stats

from wisense_lite.experiments.plan import UNTRAINED

CHANCES = ("person", "seed", "draw", "share")


def margin(rows: pd.DataFrame, value: str) -> float:
    """Half the width of a 95% interval for the mean, or NaN if nothing was repeated.

    Runs that share a seed, or a draw, are not independent. So each source of chance adds the
    variance of its own means, which errs a little on the wide side.
    """
    if rows[value].isna().all():
        return np.nan
    chances = [name for name in CHANCES if name in rows and rows[name].nunique() > 1]
    if {"person", "seed"} <= {*chances} and rows.groupby("person")["seed"].nunique().max() == 1:
        chances.remove("seed")  # each person has a seed of their own, so it is counted already
    if not chances:
        return np.nan
    means = [rows.groupby(name)[value].mean() for name in chances]
    variances = np.array([level.var() / len(level) for level in means])
    if not variances.any():
        return 0.0
    # Welch and Satterthwaite's degrees of freedom, for a sum of variances
    freedom = variances.sum() ** 2 / (variances**2 / [len(level) - 1 for level in means]).sum()
    return float(stats.t.ppf(0.975, freedom) * np.sqrt(variances.sum()))


def with_lead(rows: pd.DataFrame, over: str = UNTRAINED) -> pd.DataFrame:
    """Adds `lead`: the accuracy less that of `over`'s linear probe, on the same draw and split."""
    rival = rows[(rows["method"] == over) & (rows["evaluation"] == "linear")]
    shared = [name for name in ("split", "person", "shots", "draw") if name in rows]
    lead = pd.Series(np.nan, rows.index)
    # Match the seed and the window too, in the rows that have them.
    for extra in ([], ["seed"], ["seed", "window"]):
        if all(name in rows for name in extra):
            theirs = rival.groupby(shared + extra, dropna=False)["accuracy"].mean().rename("theirs")
            matched = rows.join(theirs, on=shared + extra)
            lead = (matched["accuracy"] - matched["theirs"]).fillna(lead)
    return rows.assign(lead=lead)


def by_seed(rows: pd.DataFrame) -> pd.DataFrame:
    """Each method's accuracy with each seed. A control with no network goes under seed 0."""
    return rows.pivot_table("accuracy", "method", rows["seed"].fillna(0), sort=False)


def summarise(rows: pd.DataFrame, by: list[str], values: list[str]) -> pd.DataFrame:
    """The mean of each value and its margin. Every person counts alike, as every draw does."""

    def one_group(group: pd.DataFrame) -> pd.Series:
        cells: dict[str, float] = {}
        for value in values:
            cells |= {value: group[value].mean(), f"{value} ±": margin(group, value)}
        return pd.Series(cells)

    return rows.groupby(by, sort=False, dropna=False).apply(one_group, include_groups=False)


def summarise_compression(rows: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """Each score of a SwinFi table. `over PCA` is the paired lead in decibels, at the same γ."""
    same = [*by, "share"]
    rival = rows[rows["method"] == "PCA"].set_index(same)["NMSE (dB)"].rename("PCA")
    rows = rows.assign(**{"over PCA": rows.join(rival, on=same)["PCA"] - rows["NMSE (dB)"]})
    scores = [name for name in rows if name.startswith(("NMSE", "moving", "accuracy", "over"))]
    ratios = rows.groupby(["method", *by], sort=False, dropna=False)["ratio"].mean()
    summary = summarise(rows, ["method", *by], scores)
    summary.insert(0, "ratio", ratios.to_numpy())
    return summary
