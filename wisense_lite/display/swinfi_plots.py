"""A figure for each of SwinFi's results."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from wisense_lite.display.style import COLOURS, panels
from wisense_lite.experiments.results import Result

_MARKERS = {"SwinFi": "o", "PCA": "s", "CsiNet": "^", "EfficientFi": "D", "untrained encoder": "X"}


def plot_by_ratio(ax: Axes, summary: pd.DataFrame, score: str) -> None:
    """One score of each compressor against its real ratio, with the time average as a line."""
    for method, rows in summary.dropna(subset=score).groupby("method", sort=False):
        style = {"color": COLOURS.get(method), "label": method, "linewidth": 1.3}
        if method == "time average":
            ax.axhline(rows[score].mean(), linestyle="--", **style)
        elif method in _MARKERS:
            rows = rows.sort_values("ratio")
            marker, margins = _MARKERS[method], rows.get(f"{score} ±")
            ax.errorbar(rows["ratio"], rows[score], margins, marker=marker, ms=4, **style)
    ax.set(xscale="log", xlabel="real ratio", ylabel=score.replace("accuracy", "accuracy (%)"))
    ax.xaxis.set_major_formatter("{x:g}")
    ax.minorticks_off()


def legend_above(fig: Figure, ax: Axes) -> None:
    fig.legend(*ax.get_legend_handles_labels(), loc="outside upper center", ncols=3)


def _scores(result: Result) -> Figure:
    inputs = result.summary().reset_index().groupby("input", sort=False)
    fig, axes = panels(2, rows=len(inputs), height=0.5 + 2.6 * len(inputs), squeeze=False)
    for row, (kind, summary) in zip(axes, inputs, strict=True):
        for ax, score in zip(row, ("NMSE (dB)", "accuracy"), strict=True):
            plot_by_ratio(ax, summary, score)
            ax.set(title=kind if len(inputs) > 1 else "")
    legend_above(fig, axes[0, 0])
    return fig


def _sizes(result: Result) -> Figure:
    fig, ax = panels()
    weights = result.rows.pivot(index="γ", columns="channels", values="encoder's weights")
    (weights / 1000).plot.bar(ax=ax, rot=0, ylabel="encoder's weights (thousands)")
    ax.legend(title="channels", loc="center left", bbox_to_anchor=(1, 0.5))
    return fig


def _costs(result: Result) -> Figure:
    fig, (left, right) = panels(2, height=2.8)
    for name, rows in result.rows.groupby("attention"):
        (line,) = left.loglog(rows["tokens"], rows["equation 1"], label=name)
        left.loglog(rows["tokens"], rows["counted"], "o", color=line.get_color())
        right.loglog(rows["tokens"], rows["milliseconds"], "o-", color=line.get_color())
    left.set(title="equation 1 (lines) and our layer (dots)", ylabel="multiply-adds")
    right.set(title="timed", ylabel="milliseconds")
    for ax in (left, right):
        ax.set_xticks([256, 1024, 4096], ["256", "1,024", "4,096"])
        ax.set(xlabel="tokens")
        ax.minorticks_off()
    left.legend()
    return fig


def _phases(result: Result) -> Figure:
    fig, axes = panels(3, height=2.5)
    for ax, stage in zip(axes, ("raw", "unwrapped", "fitted"), strict=True):
        ax.plot(result.rows.pivot(index="subcarrier", columns="packet", values=stage), lw=0.7)
        ax.set(title=stage, xlabel="subcarrier")
    axes[0].set(ylabel="phase (radians)")
    return fig


def _clips(result: Result) -> Figure:
    fig, axes = panels(2, rows=2, height=4.2, sharex=True, sharey=True)
    for row, (person, rows) in zip(axes, result.rows.groupby("class"), strict=True):
        for ax, values in zip(row, ("amplitude (dB)", "phase"), strict=True):
            image = rows.pivot(index="subcarrier", columns="packet", values=values)
            fig.colorbar(ax.pcolormesh(image.columns, image.index, image))
            ax.set(title=f"{person}: {values}", xlabel="packet", ylabel="subcarrier")
            ax.label_outer()
    return fig


PLOTS = {
    "swinfi-table1": _sizes,
    **dict.fromkeys(("swinfi-table2", "swinfi-table3", "swinfi-table4"), _scores),
    "swinfi-fig3": _phases,
    "swinfi-fig4": _clips,
    "swinfi-eq1": _costs,
}
