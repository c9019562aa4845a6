"""``ugtt trend``."""

from typing import Any, get_args

import click

import ugtt
from ugtt.cli import options, output
from ugtt.files.dates import SPELLINGS
from ugtt.files.table import key
from ugtt.trend.fit import Errors


@click.command()
@click.argument("file", type=options.FILE)
@options.column("--date", required=True, help="The day or the month.")
@options.column("--value", required=True, help="The reading.")
@click.option(
    "--date-order",
    type=click.Choice(list(SPELLINGS), case_sensitive=False),
    help="The order of day, month and year, if it is ambiguous.",
)
@click.option(
    "--errors",
    type=click.Choice(get_args(Errors), case_sensitive=False),
    default="slow",
    help="'ar1' and 'independent' give intervals that are too narrow for weather.",
)
@click.option("--harmonics", default=1, help="The number of waves in the yearly cycle.")
@click.option(
    "--seed", default=0, type=click.IntRange(min=0), help="The seed of the posterior draws."
)
@options.reading
@options.plot
@options.as_json
def trend(date: str, value: str, **given: Any) -> None:
    """Find the trend beneath a yearly cycle.

    FILE is as for `ugtt test`, with a row for each day, week or month.

    \b
    Example:
      ugtt trend station.csv --date date --value tmax
    """
    if key(date) == key(value):
        raise click.UsageError("--date and --value must name different columns.")
    table, reading = options.read(given["file"], {date: "date", value: "number"}, given)
    series = table.dropna(subset=date).set_index(date)[value]
    fit = ugtt.fit_seasonal_trend(
        series,
        errors=given["errors"],
        harmonics=given["harmonics"],
        real=[each for each in given["real"] if not isinstance(each, str)],
        rng=given["seed"],
    )
    summary = fit.summary()
    record = (
        output.attributes(fit, "errors harmonics n")
        | {
            "trend": summary["mean"]["trend"],
            "summary": summary,
            "dates": [f"{day:%Y-%m-%d}" for day in fit.series.index[[0, -1]]],
        }
        | reading
    )
    output.finish("\n".join([str(fit), *output.about(reading)]), record, fit.plot, given)
