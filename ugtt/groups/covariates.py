"""Turns a user's covariates and cluster labels into numbers."""

from collections.abc import Mapping
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from ugtt import checks
from ugtt.checks import Floats
from ugtt.groups.adjusted import Codes

#: A categorical covariate takes one column for each level but the first.
MOST_COLUMNS = 1000
MOST_CELLS = 10**8


def codes(name: str, labels: Any, n: int) -> Codes:
    """Number the distinct labels from 0. A missing label gets −1."""
    return np.asarray(pd.factorize(_column(name, labels, n))[0])


def columns(covariates: Any) -> dict[str, Any]:
    """Each covariate by its name, from a table, a mapping or one column."""
    if isinstance(covariates, pd.Series):
        return {
            "covariate" if covariates.name is None else str(covariates.name): covariates
        }
    if isinstance(covariates, pd.DataFrame | Mapping):
        named = {str(name): values for name, values in covariates.items()}
        if len(named) < len(covariates.keys()):
            raise ValueError("Two covariates have the same name. Rename or drop one.")
        return named
    if isinstance(covariates, pd.Categorical):
        return {"covariate": covariates}
    table = (
        covariates if isinstance(covariates, np.ndarray) else np.array(covariates, object)
    )
    if table.ndim == 2:
        return {f"covariate {j}": column for j, column in enumerate(table.T)}
    return {"covariate": covariates}


def encode(named: Mapping[str, Any], n: int) -> tuple[Floats, tuple[str, ...]]:
    """A row per column of the model, with NaN for what is missing; and the covariates' names.

    Numbers stay as they are; text and pandas categories become indicators.
    """
    read = {name: _read(name, values, n) for name, values in named.items()}
    widths = {name: max(levels - 1, 1) for name, (_, levels) in read.items()}
    width = sum(widths.values())
    if width > MOST_COLUMNS or width * n > MOST_CELLS:
        widest = max(widths, key=widths.__getitem__)
        raise ValueError(
            f"The covariates take {width:,} columns ({widest!r} takes {widths[widest]:,}) of "
            f"{n:,} rows. The limits are {MOST_COLUMNS:,} columns and {MOST_CELLS:,} cells. "
            "Merge rare levels, or pass a label such as the school as the cluster."
        )
    rows, names = [], []
    for name, (values, levels) in read.items():
        if levels:
            indicators = np.arange(1, widths[name] + 1)[:, np.newaxis] == values
            values = np.where(values < 0, np.nan, indicators)
        rows.append(values)
        names.append(f"{name} ({levels} levels)" if levels else name)
    return np.vstack(rows), tuple(names)


def _read(name: str, values: Any, n: int) -> tuple[Any, int]:
    """Numbers and 0, or codes and the number of levels."""
    label = f"The covariate {name!r}"
    column = _column(label, values, n)
    if not isinstance(column.dtype, pd.CategoricalDtype):
        kind = pd.api.types.infer_dtype(column)
        if kind.startswith("mixed") and {str} < set(map(type, column.dropna())):
            text = next(value for value in column if not isinstance(value, Real))
            raise ValueError(
                f"{label} mixes numbers with text such as {str(text)[:40]!r}. Convert it "
                "with pandas.to_numeric, or mark it as categorical with .astype('category')."
            )
        if kind != "string":
            return checks.numbers(label, column), 0
    found, levels = pd.factorize(column)
    return found, max(len(levels), 1)


def _column(name: str, values: Any, n: int) -> "pd.Series[Any]":
    if isinstance(values, str):
        raise ValueError(
            f"{name} must hold a value per person, not the name {values!r}. "
            f"Pass the column itself, as in table[{values!r}]."
        )
    shape = values.shape if hasattr(values, "shape") else np.array(values, object).shape
    if shape != (n,):
        raise ValueError(
            f"{name} must hold one value for each of the {n} people, but has shape {shape}. "
            "Give one row per person, and several covariates as a table or a dict."
        )
    return pd.Series(values, copy=False)
