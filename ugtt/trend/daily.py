"""Check a user's Series, and put it in order with one value per calendar day."""

from typing import Any

import numpy as np
import pandas as pd

from ugtt import checks
from ugtt.checks import Floats

#: With less than two cycles, a trend cannot be told from the cycle's shape.
SHORTEST, LONGEST = 730, 200_000
FEWEST_VALUES = 100

#: What archives commonly write for a missing reading.
CODES = (-9999.9, -9999, -999.9, -999, -99.99, -99.9, -99, 99.9, 999, 999.9, 9999, 9999.9)


def read(series: Any) -> "pd.Series[float]":
    """The observed values, indexed by date and sorted."""
    if not isinstance(series, pd.Series):
        raise ValueError(
            f"series must be a pandas Series indexed by date, not a {type(series).__name__}. "
            "Pick one column, as in table.set_index('date')['temperature']."
        )
    values = checks.numbers("series", series)
    observed = pd.Series(values, _dates(series.index), name=series.name).dropna()
    observed = observed.sort_index()
    checks.finite("series", observed)
    if observed.index.has_duplicates:
        first = observed.index[observed.index.duplicated()][0]
        raise ValueError(
            f"series has more than one value for {first:%Y-%m-%d}. Drop the repeats, or "
            "average each day with series.resample('D').mean()."
        )
    span = (observed.index[-1] - observed.index[0]).days + 1
    if span < SHORTEST or len(observed) < FEWEST_VALUES:
        raise ValueError(
            f"series is too short: it has {len(observed):,} values over {span:,} days. To "
            f"tell a trend from the seasons, give at least {FEWEST_VALUES} values over two "
            f"years ({SHORTEST} days)."
        )
    if span > LONGEST:
        raise ValueError(
            f"series spans {span:,} days, and the limit is {LONGEST:,}. Check its first and "
            "last dates, or fit a part of it."
        )
    _refuse_codes(np.asarray(observed, dtype=float))
    return observed


def _dates(index: "pd.Index[Any]") -> pd.DatetimeIndex:
    """The local calendar date of each entry."""
    if isinstance(index, pd.PeriodIndex):
        index = index.to_timestamp()
    if index.inferred_type not in ("datetime64", "datetime", "date"):
        raise ValueError(
            f"series must be indexed by date, but its index holds {index.inferred_type} "
            "values. Convert it with pandas.to_datetime, giving the format."
        )
    if index.hasnans:
        raise ValueError(
            "series has a missing date. Drop that row with series[series.index.notna()]."
        )
    if not isinstance(index, pd.DatetimeIndex):
        index = pd.DatetimeIndex([pd.Timestamp(when).date() for when in index])
    return index.tz_localize(None).normalize()


def _refuse_codes(values: Floats) -> None:
    """Refuse a value that stands apart from the rest, and is a usual code or recurs."""
    distinct, counts = np.unique(values, return_counts=True)
    known: Any = np.isclose(distinct[:, np.newaxis], CODES, rtol=1e-7).any(axis=1)
    for end in (0, -1):
        value = distinct[end]
        rest = ~known & (distinct != value)  # Or −99 and −99.9 would hide each other.
        if rest.sum() < 2 or not (known[end] or counts[end] >= 3):
            continue
        others = distinct[rest]
        spread = np.ptp(np.quantile(others.repeat(counts[rest]), [0.25, 0.75]))
        # A reading can recur at the end of a coarse scale, but not several steps beyond.
        if abs(others - value).min() > max(spread / 4, 3 * np.median(np.diff(others))):
            raise ValueError(
                f"series has the value {value:g} on {counts[end]:,} of its days, far from "
                "all others, which looks like a code for missing. Recode it with "
                f"series.mask(series == series.{'max' if end else 'min'}())."
            )
    if 2 * counts.max() >= len(values):
        raise ValueError(
            f"series is flat: {counts.max():,} of its {len(values):,} values are "
            f"{distinct[counts.argmax()]:g}, so its noise has no scale. This model needs a "
            "measurement that varies from day to day."
        )
