"""A figure for each kind of result."""

from itertools import cycle

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from wisense_lite.display import swinfi_plots
from wisense_lite.display.style import BLUE, COLOURS, GREEN, INDIGO, RED, panels
from wisense_lite.experiments.catalogue import EXPERIMENTS
from wisense_lite.experiments.few_shot import CONTROLS
from wisense_lite.experiments.plan import UNTRAINED
from wisense_lite.experiments.results import Result


def plot_result(result: Result) -> Figure:
    """The paper's kind of picture for this experiment. Bars are 95% intervals."""
    if result.experiment in swinfi_plots.PLOTS:
        return swinfi_plots.PLOTS[result.experiment](result)
    special = {"rank": _spectra, "class": _maps, "quantity": _contents, "partner": _pairs}
    return special.get(EXPERIMENTS[result.experiment].by[-1], _accuracies)(result)


def plot_scores(ax: Axes, summary: pd.DataFrame) -> None:
    """A dot and its interval for each row of a summary, whose index holds the names."""
    for place, (name, row) in enumerate(summary.iterrows()):
        colour = COLOURS.get(str(name).split(",")[0], "black")
        margin = np.nan_to_num(row["accuracy ±"])
        ax.errorbar(row["accuracy"], place, xerr=margin, fmt="o", color=colour)
    ax.set_yticks(range(len(summary)), summary.index)
    ax.set(xlabel="accuracy (%)", ylim=(len(summary) - 0.5, -0.5))
    ax.grid(axis="x", alpha=0.3)


def plot_seeds(ax: Axes, scores: pd.DataFrame) -> None:
    """A row of dots for each method, from a table with a column for each of three seeds."""
    places = range(len(scores))
    ax.hlines(places, scores.min(axis=1), scores.max(axis=1), color="lightgrey", zorder=0)
    for seed, fill in enumerate(["black", "white", "darkgrey"]):
        ax.plot(scores[seed], places, "ko", markerfacecolor=fill, label=f"seed {seed}")
    ax.set_yticks(places, scores.index)
    ax.set(xlabel="accuracy (%)", ylim=(len(scores) - 0.5, -0.5))
    ax.grid(axis="x", alpha=0.3)


def plot_paired(ax: Axes, scores: pd.DataFrame) -> None:
    """Dots for each column's method, and a grey line that joins each row's."""
    ax.plot(scores.T.to_numpy(), color="lightgrey", zorder=0)
    for place, name in enumerate(scores):
        ax.plot([place] * len(scores), scores[name], "o", color=COLOURS[name.split(",")[0]])
    ax.set_xticks(range(scores.shape[1]), [name.replace(" ", "\n") for name in scores])
    ax.set(ylabel="accuracy (%)")


def full_names(rows: pd.DataFrame) -> pd.Series:
    """Each row's method, with its evaluation unless that is the usual linear one."""
    return rows["method"] + (", " + rows["evaluation"]).replace(", linear", "")


def _accuracies(result: Result) -> Figure:
    x, summary = EXPERIMENTS[result.experiment].by[0], result.summary().reset_index()
    if summary[x].nunique() == 1:
        return _dots(summary)
    # Every panel has the rows that need no pre-training, so that each can be read alone.
    trained = summary["method"].isin([run["method"] for run in result.runs])
    groups = summary[trained].groupby(["split", "evaluation"], sort=False)
    fig, axes = panels(rows=len(groups), height=2.9 * len(groups), squeeze=False)
    for ax, ((split, evaluation), rows) in zip(axes.flat, groups, strict=True):
        plot_lines(ax, pd.concat([rows, summary[~trained & (summary["split"] == split)]]), x)
        ax.set(title=f"{split}: {evaluation}")
    if "FLOPs" in summary:
        costs = summary.dropna(subset="FLOPs").drop_duplicates(x)
        ticks = [f"{row[x]:.0f}\n{row['FLOPs'] / 1e6:.1f}" for _, row in costs.iterrows()]
        ax.set(xlabel="packets in a window, and its cost in millions of FLOPs")
        ax.set_xticks(costs[x], ticks)
    return fig


def plot_lines(ax: Axes, summary: pd.DataFrame, x: str) -> None:
    """Each method's accuracy against the column `x`. Controls are dashed."""
    spare, markers = cycle([RED, GREEN, INDIGO]), cycle("osD^vP*X<>")
    for method, rows in summary.groupby("method", sort=False):
        style = {"color": COLOURS.get(method) or next(spare), "label": method, "linewidth": 1.3}
        if method in (UNTRAINED, *CONTROLS):
            style["linestyle"] = "--"
        if rows[x].isna().all():  # a control, which the setting does not affect
            ax.axhline(rows["accuracy"].mean(), **style)
        else:
            errors = rows["accuracy ±"].fillna(0)
            ax.errorbar(rows[x], rows["accuracy"], errors, marker=next(markers), ms=4, **style)
    ticks = summary[x].dropna().unique()
    ax.set(xlabel=x, ylabel="accuracy (%)", xscale="log" if x in ("beta", "window") else "linear")
    ax.set_xticks(ticks, [str(tick).removesuffix(".0") for tick in ticks])
    ax.minorticks_off()
    ax.legend(loc="center left", bbox_to_anchor=(1, 0.5))


def _dots(summary: pd.DataFrame) -> Figure:
    splits = summary.set_index(full_names(summary)).groupby("split", sort=False)
    height = 0.9 + 0.22 * len(summary) / len(splits)
    fig, axes = panels(len(splits), height=height, sharex=True, sharey=True, squeeze=False)
    for ax, (split, rows) in zip(axes.flat, splits, strict=True):
        plot_scores(ax, rows)
        ax.set(title=split)
    return fig


def _pairs(result: Result) -> Figure:
    rows = result.rows.dropna(subset="augmentation")
    tables = rows.pivot_table("accuracy", ["method", "augmentation"], "partner")
    shades = {"vmin": tables.min(axis=None), "vmax": tables.max(axis=None), "cmap": "Blues"}
    names = tables.columns.str.replace("_", " ")
    fig, axes = panels(2, rows=2, height=5, sharex=True, sharey=True)
    for ax, (method, table) in zip(axes.flat, tables.groupby("method"), strict=True):
        labels = {"xticklabels": names.str.replace(" ", "\n"), "yticklabels": names}
        sns.heatmap(table, annot=True, fmt=".0f", cbar=False, ax=ax, **shades, **labels)
        ax.set(title=method, xlabel="", ylabel="")
        ax.tick_params(labelrotation=0, labelsize=8)
    controls = result.rows.drop(rows.index).groupby("method")["accuracy"].mean()
    listed = ", ".join(f"{name} {score:.0f}" for name, score in controls.items())
    fig.suptitle(f"Accuracy (%). Controls: {listed}", fontsize=10)
    return fig


def _spectra(result: Result) -> Figure:
    fig, ax = panels(height=3.1)
    for method, rows in result.rows.groupby("method", sort=False):
        ax.semilogy(rows["rank"], rows["singular value"], color=COLOURS[method], label=method)
    ax.set(xlabel="direction, from the most used to the least", ylabel="singular value")
    ax.legend(loc="center left", bbox_to_anchor=(1, 0.5))
    return fig


def _maps(result: Result) -> Figure:
    fig, axes = panels(2, height=3.4)
    for ax, (method, rows) in zip(axes, result.rows.groupby("method", sort=False), strict=True):
        ax.scatter(rows["x"], rows["y"], s=6, c=rows["class"], cmap="turbo")
        ax.set(title=method, xticks=[], yticks=[])
    return fig


def _contents(result: Result) -> Figure:
    quantities = result.rows.groupby("quantity", sort=False)
    fig, axes = panels(len(quantities), height=2.5, sharey=True)
    for ax, (quantity, rows) in zip(axes, quantities, strict=True):
        colours = [COLOURS.get(method, BLUE) for method in rows["method"]]
        bars = ax.barh(rows["method"], rows["per cent"], color=colours)
        ax.bar_label(bars, fmt="%.0f", padding=2, fontsize=8)
        ax.set(title="\n".join(quantity.rsplit(" ", 1)), xlabel="%", xlim=(0, 125), xticks=[0, 100])
    axes[0].invert_yaxis()
    return fig
