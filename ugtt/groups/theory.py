"""Exact results about the estimator d and the talk's variance estimate.

As in :func:`ugtt.ttest`, people are rows. A second dimension holds separate samples.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from ugtt import checks, tdist
from ugtt.groups.line import Design, Fit
from ugtt.groups.slope import within_variance


class ErrorRate(NamedTuple):
    """How often the original test goes wrong when the means are equal."""

    #: The probability that its statistic is defined and significant.
    rejection: Any
    #: The probability that its variance estimate is not positive.
    undefined: Any


def variance_of_d(
    p: ArrayLike, *, difference: float, sd1: float = 1, sd2: float = 1
) -> Any:
    """The exact variance of d, given the probabilities, the true difference and both SDs.

    Examples
    --------
    With known groups of two, it is the familiar σ²(1/n₁ + 1/n₂):

    >>> from ugtt.groups.theory import variance_of_d
    >>> variance_of_d([0, 0, 1, 1], difference=5)
    1.0
    """
    return _per_sample(
        _design(p).exact_variance(
            checks.number("difference", difference),
            checks.positive("sd1", sd1),
            checks.positive("sd2", sd2),
        )
    )


def original_variance(x: ArrayLike, p: ArrayLike) -> Any:
    """The talk's estimate of the within-group variance, even where it is negative."""
    design, fit = _fit(x, p)
    return _per_sample(design.spread * design.variance("original", fit, fit))


def unbiased_variance(x: ArrayLike, p: ArrayLike) -> Any:
    """An exactly unbiased estimate of a common within-group variance. It can be negative.

    It is the one behind the effect size and the effective N of :func:`ugtt.ttest`.
    """
    design, fit = _fit(x, p)
    a, room = design.centred / design.spread, 1 - 1 / design.n - design.share
    doubt = design.p * (1 - design.p)
    squares = np.vecdot(fit.residuals, fit.residuals)
    found = within_variance(fit.slope[..., 0], squares, a * a, room, doubt)
    if np.isnan(found).any():
        raise ValueError(
            "With these probabilities the two equations for σ² and δ² coincide, so they "
            "cannot be solved. Use more people."
        )
    return _per_sample(found[..., np.newaxis])


def original_error_rate(
    p: ArrayLike, *, alpha: float = 0.05, alternative: tdist.Alternative = "two-sided"
) -> ErrorRate:
    """The original test's exact error rate for normal data, given the probabilities.

    Examples
    --------
    >>> import numpy as np
    >>> from ugtt.groups.theory import original_error_rate
    >>> rate = original_error_rate(np.linspace(0.3, 0.7, 50))
    >>> round(rate.rejection, 3), round(rate.undefined, 3)
    (0.104, 0.1)
    """
    checks.choice("alternative", alternative, tdist.ALTERNATIVES)
    design = _design(p)
    df, k = design.df("original"), 1 + design.doubt / design.spread
    c = tdist.critical_value(checks.level("alpha", alpha), df, alternative)

    def beyond(r_squared: Any) -> Any:
        return special.betaincc(0.5, df / 2, r_squared)

    undefined = beyond(1 / k)
    large = beyond(c**2 / (df + k * c**2)) - undefined  # The chance that t² > c².
    one_tail = np.where(c >= 0, large / 2, 1 - undefined - large / 2)
    return ErrorRate(
        _per_sample(tdist.sides(alternative) * one_tail), _per_sample(undefined)
    )


def _fit(x: ArrayLike, p: ArrayLike) -> tuple[Design, Fit]:
    checks.same_index(x=x, p=p)
    outcomes, design = checks.finite("x", x), _design(p)
    if outcomes.ndim not in (1, 2) or design.p.shape != outcomes.shape[:1]:
        raise ValueError("x and p must have a row for each person, and p a single column.")
    return design, design.fit(outcomes.T)


def _design(p: ArrayLike) -> Design:
    values = checks.probabilities("p", checks.finite("p", p))
    if values.ndim not in (1, 2) or len(values) < 3:
        raise ValueError("p must have a row for each of at least 3 people.")
    design = Design(values.T)
    if design.is_constant.any():
        raise ValueError("p is constant, so d is undefined. Use probabilities that differ.")
    return design


def _per_sample(values: Any) -> Any:
    return values.item() if values.ndim < 2 else values[:, 0]
