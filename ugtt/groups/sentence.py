"""A test's result in the words of a paper."""

import math
from typing import TYPE_CHECKING

from ugtt import wording

if TYPE_CHECKING:
    from ugtt.groups.result import TTestResult


def sentence(result: "TTestResult", outcome: str, groups: tuple[str, str]) -> str:
    show = wording.formatter(result.stderr, digits=2)
    low, high = result.confidence_interval()
    details = [f"{result.method} standard error", f"N = {result.n:,}"]
    if result.n_clusters is not None:
        details[0] = "CR2 standard error"
        details[1] += f" in {result.n_clusters:,} clusters"
    if result.n_dropped:
        details.append(f"{result.n_dropped:,} incomplete left out")
    details.append(f"effective N = {result.effective_n:,.0f}")
    if result.covariates:
        details.append(f"adjusted for {', '.join(result.covariates)}")
    if result._scatters[0].survey is not None:
        details.append("randomized response with estimated prevalence")
    sided = ""
    if result.alternative != "two-sided":
        sided = f" (one-sided, {groups[0]} {result.alternative})"
    pvalue = (
        "< .001" if result.pvalue < 0.001 else f"= {result.pvalue:.3f}".replace("0.", ".")
    )
    size = f", standardised difference {result.effect_size:.2f}"
    return (
        f"An uncertain-group t-test ({'; '.join(details)}) estimated the mean {outcome} at "
        f"{show(result.means.group1)} for {groups[0]} and {show(result.means.group2)} for "
        f"{groups[1]}, a difference of {show(result.difference)}, 95% CI [{show(low)}, "
        f"{show(high)}], {wording.t_statistic(result.statistic, result.df)}, p {pvalue}{sided}"
        f"{'' if math.isnan(result.effect_size) else size}."
    )
