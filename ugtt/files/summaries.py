"""Is this row a person, or a summary of other rows?

A summary's numbers are the sum, mean or SD of a run of rows. An ordinary person can be average
too, so the row must also look unlike the others. One that does not does little harm.
"""

import re
from collections.abc import Callable, Collection, Iterator
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from ugtt.checks import Codes, Floats
from ugtt.codes import is_code

#: A table's summaries are among its last rows, and its first subtotal among these first ones.
LAST, FIRST = 30, 5000

#: Numbers that would match a statistic by chance more often than this prove nothing.
CHANCE = 0.005

#: A number that is this many times as large as all but five others may be a total.
TOTAL = 8


@np.errstate(all="ignore")  # An infinite value is refused later, and by name.
def refuse(
    numbers: pd.DataFrame, everything: Callable[[], pd.DataFrame], real: Collection[float]
) -> None:
    """Refuse a summary among the numbers. `everything` loads all the file's columns."""
    if len(numbers) < 4 or not numbers.size:
        return
    for row, why in _summaries(numbers, cache(everything), real):
        raise ValueError(
            f"Row {row.name:,} seems to be a summary and not a person: {why}. Delete all such "
            f"rows; or, if it is a person, pass --real {row.iloc[0]:.15g}."
        )


def _summaries(
    numbers: pd.DataFrame, everything: Callable[[], pd.DataFrame], real: Collection[float]
) -> Iterator[tuple[Any, str]]:
    """Each row that is a summary, and how that shows."""
    n, head = len(numbers), numbers.iloc[: FIRST + 1]
    spread = np.arange(0, n, n // 500 + 1)
    # Turned round, a summary of the rows below becomes one of the rows above.
    for rows in (numbers, numbers[::-1], head.iloc[np.roll(np.arange(len(head)), -1)]):
        for place, run in list(_suspects(rows.to_numpy().T).items())[-50:]:
            if rows.iloc[place].isin(real).any():
                continue
            some = np.unique(np.r_[: min(place, 500), spread[spread < len(rows)], place])
            few, where = rows.iloc[some], np.searchsorted(some, [place, run]).tolist()
            if _is_far(few, *where) or _looks_odd(few, everything(), *where):
                yield rows.iloc[place], "its numbers are the sum, mean or SD of other rows"

    if (top := _largest(numbers.iloc[:, 0].to_numpy())) is not None:
        row, few = numbers.iloc[top], numbers.iloc[np.r_[spread[spread != top], top]]
        if row.isin(real).any() or is_code(row.iloc[0]):  # A code has a message of its own.
            return
        # A total may be out of date, or sum up only some rows. Then its row is mostly empty.
        sides = numbers.iloc[:top, 0].sum(), numbers.iloc[top + 1 :, 0].sum()
        bare = (everything().loc[few.index[-1:]].map(_shape) == "").to_numpy().mean() >= 0.5
        likely = bare or np.isclose(row.iloc[0], sides, rtol=0.2).any()
        if likely and _looks_odd(few, everything(), len(few) - 1, len(few) - 1):
            yield row, "it is as large as a total, and is written unlike the others"


def _largest(values: Floats) -> int | None:
    """The place of a value that dwarfs the others, if there is one."""
    size = abs(np.nan_to_num(values, posinf=0, neginf=0))
    dwarfs = len(size) > 10 and size.max() > TOTAL * np.partition(size, -6)[-6] > 0
    return int(size.argmax()) if dwarfs else None


def _suspects(columns: Floats) -> dict[int, int]:
    """Each place whose numbers are statistics of the first k rows, or one a sum; and that k."""
    n = columns.shape[1]
    last = np.arange(max(n - LAST, 2), n)
    ends = np.union1d(np.arange(2, min(FIRST, n)), last)
    statistics = np.array([_statistics(column, ends) for column in columns])
    found = columns[:, ends]
    unit = _unit(found)
    # Trailing zeros are not written, so a person's 0.4 is as exact as the others' 0.37.
    usual = np.median(_unit(columns[:, :FIRST]), axis=1, keepdims=True)
    slack = np.where(ends < n - 10, np.minimum(unit, usual), unit) / 2 + 1e-8 * abs(found)

    # A subtotal follows its rows at once. The last rows may sum up any earlier run, but only
    # those runs are tried that fit their first number.
    at = np.searchsorted(ends, last)
    fits = abs(found[0, at, None, None] - statistics[0]) <= slack[0, at, None, None]
    later, k = np.nonzero(fits.any(axis=1) & (ends < last[:, np.newaxis]))
    at, k = np.r_[: len(ends), at[later]], np.r_[: len(ends), k]
    place, found, slack = ends[at], found[:, at], slack[:, at]
    equal = abs(found[:, np.newaxis] - statistics[..., k]) <= slack[:, np.newaxis]

    sample = np.nan_to_num(columns[:, :: n // FIRST + 1], nan=0)
    chance = np.minimum(4 * slack / (np.ptp(sample, axis=1, keepdims=True) + 1e-300), 1)
    at_once = ends[k] == place
    tries = np.where(at_once | (ends[k] >= n - 10), 1, 10)
    all_match = equal.any(axis=1).all(axis=0) & (tries * chance.prod(axis=0) < CHANCE)
    large = abs(found) > 2 * np.quantile(abs(sample), 0.8, axis=1, keepdims=True)
    a_sum = (equal[:, 0] & large & (chance < 0.1)).any(axis=0) & at_once & (place > 4)
    hit = (all_match | a_sum) & ~np.isnan(found).any(axis=0)
    return dict(sorted(zip(place[hit].tolist(), ends[k][hit].tolist(), strict=True)))


def _unit(values: Floats) -> Floats:
    """The worth of each value's last digit, or 0 if it has ten decimals or more."""
    units = 10.0 ** -np.arange(10).reshape(-1, 1, 1)
    whole = abs(values / units - np.round(values / units)) < 1e-5
    return np.asarray(np.where(whole, units, 0).max(axis=0))


def _statistics(values: Floats, ends: Codes) -> Floats:
    """The sum, mean, variance, both SDs and standard error of the values before each end."""
    origin, starts = np.nan_to_num(values[0]), np.r_[0, ends[:-1]]
    shifted = values[: ends[-1]] - origin
    (gaps,) = np.nonzero(np.isnan(shifted))
    shifted[gaps] = 0
    n = ends - np.searchsorted(gaps, ends)
    total = np.add.reduceat(shifted, starts).cumsum()
    squares = np.add.reduceat(np.square(shifted, out=shifted), starts).cumsum()
    mean, variance = origin + total / n, abs(squares - total**2 / n) / (n - 1)
    return np.array(
        [n * mean, mean, variance, *np.sqrt(variance * [n / n, 1 - 1 / n, 1 / n])]
    )


def _is_far(numbers: pd.DataFrame, place: int, run: int) -> bool:
    """Whether this is one of the last rows, and lies far from the first `run` rows."""
    distance = abs(numbers - numbers.median())
    usual = np.maximum(distance.iloc[:run].max(), distance.quantile(0.7))
    far = (distance.iloc[place] > 5 * usual).any()
    return bool(far and run > 4 and place >= len(numbers) - LAST)


def _looks_odd(numbers: pd.DataFrame, cells: pd.DataFrame, place: int, run: int) -> bool:
    """Whether this row is written unlike the first `run` rows, and unlike most others."""
    unit = _unit(numbers.fillna(0).to_numpy().T)
    finest = np.minimum(np.quantile(unit, 0.3, axis=1), unit[:, :run].min(axis=1))
    shapes = cells.loc[numbers.index].astype(object).map(_shape)
    alike, empty = shapes == shapes.iloc[place], shapes.iloc[place] == ""
    # Free text has another shape in every row, and tells nothing.
    telling = shapes.apply(lambda shape: shape.value_counts(True).max() > 0.5)
    others = telling.sum() - len(unit)
    odd = telling & ~alike.iloc[:run].any() & (alike.mean() <= 1 / 3)
    # People have gaps too, but seldom in the first column, or in half of them.
    if (odd & empty).sum() < max(others / 2, 2):
        odd &= ~empty | (odd.index == 0)
    return bool(odd.sum() + (unit[:, place] < finest).sum() >= max(others / 3, 1))


def _shape(cell: Any) -> str:
    """What a cell looks like: 'Pupil 12' is like 'Name 3', and every number like another."""
    kinds = (
        "9" if c.isdigit() else "A" if c.isupper() else "a" if c.isalpha() else c
        for c in str(cell).strip()
    )
    return re.sub(r"(.)\1+", r"\1", re.sub(r"^-?9[9.,]*(a-9+)?$", "9", "".join(kinds)))
