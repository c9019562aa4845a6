"""Check a user's Series, and put it in order with one value per date."""

from typing import Any

import numpy as np
import pandas as pd

from ugtt import checks
from ugtt.checks import Floats
from ugtt.codes import refuse_codes

#: With less than two cycles, a trend cannot be told from the cycle's shape.
SHORTEST, LONGEST = 730, 200_000
FEWEST_VALUES = 24


def read(series: Any, real: Any = ()) -> "pd.Series[float]":
    """The observed values, indexed by date and sorted."""
    if not isinstance(series, pd.Series):
        raise ValueError(
            f"series must be a pandas Series indexed by date, not a {type(series).__name__}. "
            "Pick one column, as in table.set_index('date')['temperature']."
        )
    values = checks.numbers("series", series)
    first, last = _days(series.index)
    middle = first + pd.to_timedelta((last - first).days // 2, "D").as_unit(first.unit)
    observed = pd.Series(values, middle, name=series.name).dropna().sort_index()
    checks.finite("series", observed)
    if observed.index.has_duplicates:
        twice = observed.index[observed.index.duplicated()][0]
        raise ValueError(
            f"series has more than one value for {twice:%Y-%m-%d}. Keep one station, "
            "and drop the repeats or average each day's readings."
        )
    span = (last[~np.isnan(values)].max() - first[~np.isnan(values)].min()).days + 1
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
    refuse_codes("series", np.asarray(observed), real, recurring=True)
    _refuse_flat(np.asarray(observed))
    _refuse_filler(observed)
    return observed


def _days(index: "pd.Index[Any]") -> tuple[pd.DatetimeIndex, pd.DatetimeIndex]:
    """The first and the last day that each entry stands for."""
    if not isinstance(index, pd.PeriodIndex):
        dates = _dates(index)
        # That is how monthly means are labelled, by pandas and in most files.
        if not (dates.is_month_start.all() or dates.is_month_end.all()):
            return dates, dates
        index = dates.to_period("M")
    return _dates(index.start_time), _dates(index.end_time)


def _dates(index: "pd.Index[Any]") -> pd.DatetimeIndex:
    """The local calendar date of each entry."""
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


def _refuse_flat(values: Floats) -> None:
    distinct, counts = np.unique(values, return_counts=True)
    if 2 * counts.max() >= len(values):
        raise ValueError(
            f"series is flat: {counts.max():,} of its {len(values):,} values are "
            f"{distinct[counts.argmax()]:g}, so its noise has no scale. This model needs a "
            "measurement that varies from day to day."
        )


def _refuse_filler(observed: "pd.Series[float]") -> None:
    """Refuse a run of one value that is far longer than the series' other runs."""
    values = observed.to_numpy()
    starts = np.flatnonzero(np.diff(values, prepend=np.nan) != 0)
    lengths, levels = np.diff(starts, append=len(values)), values[starts]
    dates = pd.DatetimeIndex(observed.index)
    first, last = dates[starts], dates[starts + lengths - 1]
    usual = np.quantile(lengths, 0.98, method="lower")
    ties = 1 - 1 / lengths.clip(max=usual).mean()  # The chance that a value is repeated.
    # The end of a scale, or a step of a coarse one, has long runs again and again.
    alike = pd.Series(lengths).groupby(levels)
    habit = alike.transform("quantile", 0.9) * (alike.transform("size") >= 10)
    long = lengths >= 5 * np.maximum(usual, habit.to_numpy())
    long &= (len(values) * ties ** (lengths - 1) < 1e-6) & ((last - first).days >= 9)
    if long.any():
        i = int((lengths * long).argmax())
        raise ValueError(
            f"series repeats the value {levels[i]:g} {lengths[i]:,} times, from "
            f"{first[i]:%Y-%m-%d} to {last[i]:%Y-%m-%d}, which looks like a gap that was "
            "filled in. Make those values missing."
        )
