"""What a command prints and saves."""

import json
import math
from collections.abc import Callable
from typing import Any

import click
import numpy as np
import pandas as pd
lazy from matplotlib.figure import Figure

from ugtt import wording


def report(title: str, rows: dict[str, str], given: dict[str, Any]) -> str:
    heading = f"{title} ({given['alternative']}, alpha = {given['alpha']:g})"
    return "\n".join([heading, *wording.rows(rows)])


def about(reading: dict[str, Any]) -> list[str]:
    """A report's lines on the columns with gaps, and on what was decided for the user."""
    gaps = ", ".join(f"{n:,} in {name}" for name, n in reading["missing"].items() if n)
    found = {"missing": gaps, "read": ";\n".join(reading["notes"])}
    return wording.rows({label: text for label, text in found.items() if text})


def attributes(source: Any, names: str) -> dict[str, Any]:
    found = {name: getattr(source, name) for name in names.split()}
    return {name: value() if callable(value) else value for name, value in found.items()}


def _plain(value: Any) -> Any:
    """Strict JSON has no infinity and no NaN; both become null."""
    if isinstance(value, pd.Series | pd.DataFrame):
        value = value.T.to_dict()
    if isinstance(value, dict):
        return {name: _plain(each) for name, each in value.items()}
    if isinstance(value, tuple | list | np.ndarray):
        return [_plain(each) for each in value]
    value = value.item() if isinstance(value, np.generic) else value
    return None if isinstance(value, float) and not math.isfinite(value) else value


def finish(
    text: str, record: dict[str, Any], draw: Callable[[], Figure], given: dict[str, Any]
) -> None:
    if given["plot"] is not None:
        draw().savefig(given["plot"])
    show(text, record, given)


def show(text: str, record: dict[str, Any], given: dict[str, Any]) -> None:
    click.echo(json.dumps(_plain(record), indent=2) if given["as_json"] else text)
