"""Options that several commands take."""

from collections.abc import Callable, Mapping
from fractions import Fraction
from pathlib import Path
from typing import Any, BinaryIO

import click
import pandas as pd
import pyarrow

from ugtt import tdist
from ugtt.files.table import Kind, read_columns

PLOT_FORMATS = (".png", ".pdf", ".svg")


def _plot_file(context: click.Context, option: click.Parameter, path: Path | None) -> Any:
    if path is not None and path.suffix.lower() not in PLOT_FORMATS:
        raise click.BadParameter(f"The name must end in one of {', '.join(PLOT_FORMATS)}.")
    return path


def chance(text: str) -> float:
    """A probability, written as 0.8 or as 5/6."""
    try:
        if 0 <= (value := Fraction(text)) <= 1:
            return float(value)
    except ValueError, ZeroDivisionError:
        pass
    raise click.BadParameter(f"{text} is not a chance from 0 to 1, such as 0.8 or 5/6.")


def _number_or_label(text: str) -> float | str:
    try:
        return float(text)
    except ValueError:
        return text


def shared(command: Callable[..., None]) -> Callable[..., None]:
    for option in [
        as_json,
        plot,
        click.option(
            "--alternative",
            type=click.Choice(tdist.ALTERNATIVES, case_sensitive=False),
            default="two-sided",
            help="'greater' expects the larger mean in group 1.",
        ),
    ]:
        command = option(command)
    return command


def column(*names: str, **options: Any) -> Callable[[Any], Any]:
    return click.option(*names, metavar="COLUMN", **options)


FILE = click.File("rb")
as_json = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
plot = click.option(
    "--plot",
    type=click.Path(dir_okay=False, path_type=Path),
    callback=_plot_file,
    help="Save a plot as .png, .pdf or .svg.",
)
alpha = click.option("--alpha", default=0.05, help="The level of the test.")


def reading(command: Callable[..., None]) -> Callable[..., None]:
    """The options that say how to read a file."""
    for option in [
        click.option(
            "--real",
            type=_number_or_label,
            multiple=True,
            metavar="VALUE",
            help="A measurement or a label that is right, though it looks wrong. Repeatable.",
        ),
        click.option(
            "--missing",
            multiple=True,
            metavar="CODE",
            help="A number or word that stands for missing, or COLUMN=CODE. Repeatable.",
        ),
        click.option(
            "--encoding", metavar="NAME", help="The text's encoding, such as cp1251."
        ),
        click.option(
            "--decimal",
            type=click.Choice([".", ","]),
            help="The decimal mark, if it is ambiguous.",
        ),
        click.option(
            "--sheet", metavar="NAME", help="The sheet, if several have the columns."
        ),
    ]:
        command = option(command)
    return command


def read(
    file: BinaryIO, kinds: Mapping[str, Kind], given: dict[str, Any]
) -> tuple[pd.DataFrame, dict[str, Any]]:
    """The file's columns; and for the report, each one's gaps and the reader's notes."""
    names = ("sheet", "decimal", "encoding", "date_order", "missing", "real")
    table = read_columns(
        file, kinds, **{name: given[name] for name in names if name in given}
    )
    pyarrow.default_memory_pool().release_unused()  # It would keep the text for reuse.
    return table, {
        "missing": table.isna().sum().to_dict(),
        "notes": table.attrs.pop("notes"),
    }
