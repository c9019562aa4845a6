"""``ugtt power``."""

from typing import Any

import click
import numpy as np
import scipy
lazy from matplotlib.figure import Figure

import ugtt
from ugtt import checks
from ugtt.cli import options, output
lazy from ugtt.groups.result_plots import plot_power


@click.command()
@click.option(
    "--effect", type=float, required=True, help="The difference, in within-group SDs."
)
@click.option("--n", type=int, help="The number of people: find the power.")
@click.option(
    "--power", "target", type=float, help="The power: find the number.  [default: 0.8]"
)
@click.option(
    "--beta",
    type=(float, float),
    metavar="A B",
    help="p follows Beta(A, B); 1 1 is uniform.",
)
@click.option(
    "--pilot", type=options.FILE, metavar="FILE", help="p is like that in this file."
)
@options.column("--probability", "-p", help="The pilot's column of probabilities.")
@options.alpha
@options.reading
@options.shared
def power(effect: float, n: int | None, target: float | None, **given: Any) -> None:
    """Find the power of a study, or the number of people it needs.

    Describe the probabilities with --beta, or with --pilot and --probability. People are
    taken to be independent, and the test to be the default one.

    \b
    Example:
      ugtt power --effect 0.5 --beta 1 1 --power 0.8
    """
    if n is not None and target is not None:
        raise click.UsageError("Give --n or --power, not both.")
    beta, pilot, column = given["beta"], given["pilot"], given["probability"]
    report = {}
    reading: dict[str, Any] = {"missing": {}, "notes": []}
    if beta and not pilot and not column:
        probabilities = scipy.stats.beta(
            *(checks.positive("--beta", each) for each in beta)
        )
        report["probabilities"] = "Beta({:g}, {:g})".format(*beta)
    elif pilot and column and not beta:
        table, reading = options.read(pilot, {column: "probability"}, given)
        probabilities = table[column].dropna()
        report["probabilities"] = f"like the pilot's {len(probabilities):,}"
    else:
        raise click.UsageError(
            "Give either --beta A B, or --pilot FILE --probability COLUMN."
        )
    level = {"alpha": given["alpha"], "alternative": given["alternative"]}
    plan = {"effect": effect, "probabilities": probabilities, **level}
    people = (
        ugtt.sample_size(power=0.8 if target is None else target, **plan)
        if n is None
        else n
    )
    reached = ugtt.power(n=people, **plan)

    def draw() -> Figure:
        sizes = np.unique(np.linspace(people / 10, 2 * people, 20).round().clip(4, 1e12))
        return plot_power(sizes, ugtt.power(n=sizes, **plan), people, reached)

    report |= {"effect": f"{effect:g}", "people": f"{people:,}", "power": f"{reached:.3f}"}
    record = {"effect": effect, "n": people, "power": reached, **level}
    lines = [
        output.report("Power of the default test", report, given),
        *output.about(reading),
    ]
    output.finish("\n".join(lines), record | reading, draw, given)
