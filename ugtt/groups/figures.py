"""Plots and tables of the output of :func:`ugtt.simulate`."""

from collections.abc import Sequence
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from ugtt import figures, montecarlo

#: Each method's colour and marker, the same throughout the book.
LOOK: dict[str, dict[str, Any]] = {
    "skew-robust": {"color": figures.NAVY, "marker": "*"},
    "robust": {"color": figures.BLUE, "marker": "o"},
    "pooled": {"color": figures.ORANGE, "marker": "s"},
    "original": {"color": figures.RED, "marker": "^"},
    "known": {"color": figures.INK, "marker": "x"},
    "threshold": {"color": figures.PURPLE, "marker": "D"},
    "weighted": {"color": figures.SKY, "marker": "v"},
    "bounds": {"color": figures.GREY, "marker": "|"},
    "labels": {"color": figures.GREEN, "marker": "P"},
}


def plot_rates(ax: Axes, table: pd.DataFrame, x: str, y: str = "rejection_rate") -> None:
    """Draw a rate against a column, a line per method, in a band of two standard errors."""
    for method, rows in table.groupby("method", sort=False):
        look = LOOK[str(method)]
        margin = 2 * montecarlo.mcse(rows[y], rows["trials"])
        ax.plot(rows[x], rows[y], label=method, **look)
        ax.fill_between(
            rows[x],
            rows[y] - margin,
            rows[y] + margin,
            color=look["color"],
            alpha=0.2,
            lw=0,
        )
    ax.yaxis.set_major_formatter(PercentFormatter(1, decimals=None))


def rate_table(
    table: pd.DataFrame, rows: str | Sequence[str], y: str = "rejection_rate"
) -> pd.DataFrame:
    """A rate with its standard error, in a column per method."""
    text = list(map(montecarlo.with_error, table[y], table["trials"], strict=True))
    wide = table.assign(text=text).pivot_table(
        "text", index=rows, columns="method", aggfunc=" / ".join, sort=False
    )
    return wide.rename_axis(columns=None)
