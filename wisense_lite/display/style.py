"""One look for every figure, and one colour for each method."""

from typing import Any

import matplotlib.pyplot as plt
from matplotlib.figure import Figure

# Okabe and Ito's palette, which stays distinct under colour blindness.
BLUE, ORANGE, GREEN, RED = "#0072B2", "#E69F00", "#009E73", "#D55E00"
PINK, SKY, GREY, BLACK = "#CC79A7", "#56B4E9", "#808080", "#222222"
INDIGO, WINE, OLIVE, TEAL = "#332288", "#882255", "#999933", "#44AA99"  # from Paul Tol's palette

COLOURS = {
    "CAPC": BLUE,
    "CAPC*": SKY,
    "SimCLR": RED,
    "CPC": GREEN,
    "Barlow Twins": INDIGO,
    "AutoFi": WINE,
    "Tempo": OLIVE,
    "CAPC, fine-tuned": SKY,
    "supervised": BLACK,
    "untrained encoder": ORANGE,
    "raw amplitude": PINK,
    "time average": GREY,
    "motion spectrum": TEAL,
    "SwinFi": RED,
    "PCA": GREEN,
    "CsiNet": INDIGO,
    "EfficientFi": SKY,
    "transform": BLUE,
    "SZ3": ORANGE,
    "zfp": GREY,
}


def use_book_style() -> None:
    plt.rcParams.update(
        {
            "axes.prop_cycle": plt.cycler(color=[BLUE, ORANGE, GREEN, RED, PINK, SKY, GREY]),
            "axes.spines.right": False,
            "axes.spines.top": False,
            "axes.titlesize": 10.5,
            "figure.constrained_layout.use": True,
            "font.size": 10,
            "image.aspect": "auto",
            "image.interpolation": "nearest",
            "legend.fontsize": 9,
            "legend.frameon": False,
        }
    )


def panels(
    columns: int = 1, rows: int = 1, height: float = 2.7, **options: Any
) -> tuple[Figure, Any]:
    """`plt.subplots` at the width of the page."""
    return plt.subplots(rows, columns, figsize=(7.2, height), **options)
