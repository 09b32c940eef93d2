"""What `wisense reproduce` leaves behind: every score, a summary and a figure."""

from pathlib import Path

from wisense_lite.display.result_plots import plot_result
from wisense_lite.display.stamp import render, stamp_text
from wisense_lite.experiments.results import Result
from wisense_lite.storage import atomically


def write_report(result: Result, folder: Path) -> str:
    """Writes three files, and returns the summary as text."""
    saved, summary = result.save(folder), result.summary()
    with atomically(saved.with_suffix(".csv")) as path:
        summary.to_csv(path, float_format="%.6g")
    figure = plot_result(result)
    figure.supxlabel(stamp_text(result.source), fontsize=7, wrap=True)
    with atomically(saved.with_suffix(".png")) as path:
        render(figure).save(path)
    lines = [
        summary.to_string(float_format="%.4g", na_rep="-", max_rows=400, min_rows=20),
        stamp_text(result.source),
    ]
    if falling := result.still_falling():
        lines.append(f"Inconclusive, as the loss had not levelled off: {', '.join(falling)}.")
    return "\n".join([*lines, f"Saved as {saved}, with a .csv and a .png beside it."])
