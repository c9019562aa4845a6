"""The estimator: the slope of x on p, its variance, and what follows from the two.

The letters are those of the chapters "The estimator" and "The test". With c = p − p̄ and
S = Σ c², the slope is d = Σ a x with a = c / S, and e are its residuals. Covariates and
weights change c and a, but no formula below. Each of d and e has a row per outcome.
"""

from typing import Any, NamedTuple

import numpy as np

from ugtt.checks import Floats
from ugtt.groups.arms import TINY
from ugtt.groups.least_squares import mean
from ugtt.groups.regression import DEFAULT, ROBUST, Method, Regression, refuse_exact_fit


class Difference(NamedTuple):
    """The numbers of a `TTestResult`, with an entry per outcome or one for all."""

    difference: Floats
    stderr: Floats
    df: float
    mean1: Floats
    mean2: Floats
    effect_size: Floats
    effective_n: Any
    n: int
    n_dropped: int
    n_clusters: int
    arms: Floats
    n_known: int = 0
    worth: Any = 0.0


def slope(regression: Regression, method: Method) -> Difference:
    """The difference between the groups' means, under calibration and no direct effect."""
    sample, fit, sandwich, (g,) = regression
    d, e, (a,), S = fit.d[:, 0], fit.e, fit.a, fit.S.item()
    w, p_bar, doubt = sample.w, mean(sample.p[0], sample.w), sample.p[0] * sample.p[1]

    # The line's heights at p = 0 and p = 1 are the two means.
    mean2 = mean(sample.x, w) - p_bar * d
    mean1 = mean2 + d

    # The variance of d. If all people are equally variable it is s² / S.
    squares, df = np.vecdot(e * w, e), regression.residual_df
    variance = pooled = squares / df / S
    if method in ROBUST:
        # Each person's own residual stands in for their variance: Σ (g e)², g = a / √(1 − h).
        scores = sandwich.scores(g, e)
        variance, df = np.vecdot(scores, scores), sandwich.df(g)
    elif method == "original":
        # The talk's Σ(x − x̄)² − N p̄(1 − p̄) d², in a form that cancels fewer digits.
        variance = pooled - doubt.sum() * d**2 / (df * S)
        if (undefined := variance <= 1e-12 * pooled).any():
            raise ValueError(
                f"{sample.names[undefined.argmax()]} has a variance estimate that is not "
                "positive under method='original', so the talk's t is undefined. Use the "
                "default method."
            )
    refuse_exact_fit(variance, a, sample)
    arms = regression.arms(a, g, df) if method == DEFAULT else np.ones((len(d), 2))

    # σ², the variance within the groups, gives the effect size and the effective N.
    a2 = a * a
    sigma2 = np.fmax(within_variance(d, squares, a2, w * (1 - sandwich.leverage), doubt), 0)
    # Without clusters Var(d) = Σ a² (σ² + δ² p(1 − p)), which is steadier than its estimate.
    by_formula = sigma2 * a2.sum() + np.fmax(d**2 - pooled, 0) * (a2 @ doubt)
    steady = by_formula + TINY if sample.cluster is None else variance

    return Difference(  # Back in the user's units.
        difference=d * sample.unit,
        stderr=np.sqrt(variance) * sample.unit,
        df=df,
        mean1=sample.origin + mean1 * sample.unit,
        mean2=sample.origin + mean2 * sample.unit,
        effect_size=d / np.sqrt(np.where(sigma2 > 0, sigma2, np.nan)),
        effective_n=sigma2 / (p_bar * (1 - p_bar)) / steady,
        n=sample.n,
        n_dropped=sample.n_dropped,
        n_clusters=sample.n_clusters,
        arms=arms,
    )


def within_variance(d: Any, squares: Any, a2: Floats, room: Floats, doubt: Floats) -> Any:
    """An unbiased estimate of σ², from the slope d = Σ a x and the sum of squared residuals.

    A person's variance is σ² + δ² p(1 − p), of which their residual keeps the share `room`,
    one minus the leverage. So Σ e² and d² have means that are linear in σ² and δ², and this
    solves the two equations. It can be negative, and is NaN if they coincide.
    """
    k = room @ doubt / (1 + a2 @ doubt)
    divisor = room.sum() - k * a2.sum()
    return (squares - k * d**2) / (divisor if abs(divisor) > 1e-8 else np.nan)
