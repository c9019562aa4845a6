"""``ugtt stopping``."""

from typing import Any

import click
lazy import matplotlib
lazy from matplotlib.figure import Figure

import ugtt
from ugtt import checks
from ugtt.cli import options, output
lazy from ugtt.stopping.figures import plot_intention


@click.command()
@click.option("--fixed", type=int, metavar="N", help="Stop at exactly N people in all.")
@click.option(
    "--poisson", type=float, metavar="MEAN", help="Stop after a time that brings MEAN."
)
@click.option("--floor", type=int, help="With --poisson: run no study with fewer people.")
@click.option("--cap", type=int, help="With --poisson: admit no more people.")
@click.option(
    "--weight",
    type=(int, float),
    multiple=True,
    metavar="N WEIGHT",
    help="A possible total N and its relative weight. Repeatable.",
)
@click.option("--t", type=float, help="An observed t: find its p-value.")
@click.option(
    "--effect", type=float, help="A difference in within-group SDs: find the power."
)
@options.alpha
@options.shared
def stopping(t: float | None, effect: float | None, alpha: float, **given: Any) -> None:
    """Find the critical t when the sample size is left to chance.

    Describe the plan with one of --fixed, --poisson and --weight. The outcomes must not
    influence when the study stops. This is for Student's t or --method pooled, and not for
    the default, robust t of `ugtt test`.

    \b
    Example:
      ugtt stopping --poisson 16 --cap 16 --t 2.14
    """
    intention, alternative = _intention(given), given["alternative"]
    if given["plot"] and alternative != "two-sided":
        raise click.UsageError("--plot draws the two-sided test only. Drop --alternative.")
    record = {
        "alpha": alpha,
        "alternative": alternative,
        "critical_value": intention.critical_value(alpha, alternative=alternative),
    }
    report = {
        "plan": str(intention).removeprefix("StoppingIntention(").removesuffix(")"),
        "critical t": f"{record['critical_value']:.4f}",
    }
    if t is not None:
        pvalue = intention.pvalue(checks.number("--t", t), alternative=alternative)
        record |= {"t": t, "pvalue": pvalue}
        report["p-value"] = f"{pvalue:.4g} for t = {t:g}"
    if effect is not None:
        reached = intention.power(effect, alpha=alpha, alternative=alternative)
        record |= {"effect": effect, "power": reached}
        report["power"] = f"{reached:.3f} for an effect of {effect:g}"
    record |= output.attributes(intention, "excluded sizes weights")

    def draw() -> Figure:
        matplotlib.use("agg")
        return plot_intention(intention, alpha=alpha, t=t)

    output.finish(
        output.report("Stopping intention", report, given | {"alpha": alpha}),
        record,
        draw,
        given,
    )


def _intention(given: dict[str, Any]) -> ugtt.StoppingIntention:
    fixed, mean, weights = given["fixed"], given["poisson"], given["weight"]
    if [fixed, mean, weights or None].count(None) != 2:
        raise click.UsageError("Give exactly one of --fixed, --poisson and --weight.")
    if mean is not None:
        return ugtt.StoppingIntention.poisson(mean, floor=given["floor"], cap=given["cap"])
    if given["floor"] is not None or given["cap"] is not None:
        raise click.UsageError("--floor and --cap need --poisson.")
    if len(dict(weights)) < len(weights):
        raise click.UsageError("--weight names the same N twice. Give each N once.")
    return (
        ugtt.StoppingIntention(dict(weights))
        if weights
        else ugtt.StoppingIntention.fixed(fixed)
    )
