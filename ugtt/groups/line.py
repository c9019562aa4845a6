"""The chapters' formulas for one straight line, for many imaginary studies at once.

The planner, the simulator and the exact results use these. Real data go through
`least_squares` and `sandwich`, which a test holds to the same answers.

People run along the last axis of every array, and leading axes hold the studies. A summary
over people keeps their axis, with length one. Nothing here checks its input.
"""

from collections.abc import Callable
from functools import cached_property, partial, reduce
from typing import Any, NamedTuple

import numpy as np

from ugtt.checks import Floats
from ugtt.groups.arms import lean, lengths
from ugtt.groups.regression import ROBUST, SMALLEST_SPREAD, Method
from ugtt.groups.sandwich import LARGEST_STRETCH


def total(first: Floats, *others: Floats) -> Any:
    """Sum a product over people."""
    if others:
        return np.vecdot(first, reduce(np.multiply, others), keepdims=True)
    return first.sum(axis=-1, keepdims=True)


class Fit(NamedTuple):
    """The least-squares line of an outcome on the probabilities."""

    mean: Floats
    slope: Floats
    residuals: Floats


class Design:
    """All that the probabilities determine before any outcome is seen.

    With `counts`, each entry of `p` stands for that many people.
    """

    def __init__(self, p: Floats, counts: Floats | None = None) -> None:
        self.p, self._counts = p, counts
        self.total: Callable[..., Floats] = (
            total if counts is None else partial(total, counts)
        )
        self.n: int | Floats = p.shape[-1] if counts is None else total(counts)
        self.mean: Floats = self.total(p) / self.n
        self.centred: Floats = p - self.mean
        self.spread: Floats = self.total(self.centred, self.centred)  # S = N V

    @property
    def is_constant(self) -> Any:
        return self.spread <= self.n * SMALLEST_SPREAD**2

    @property
    def rests_on_one(self) -> Any:
        share = self.share if self._counts is None else self.share * (self._counts > 0)
        return share.max(axis=-1, keepdims=True) + 1 / self.n > 1 - LARGEST_STRETCH**-2

    @cached_property
    def share(self) -> Floats:
        """Each person's share of the spread S."""
        share = np.square(self.centred)
        share *= 1 / self.spread
        return share

    @cached_property
    def robust_weights(self) -> Floats:
        """The weights that HC2 gives the squared residuals, times S."""
        weights = (1 - 1 / self.n) - self.share  # One minus the leverage.
        return np.divide(self.share, weights, out=weights)

    @cached_property
    def doubt(self) -> Floats:
        """U = Σ p(1 − p) = (k − 1) S, which is zero if every group is known."""
        return self.total(self.p, 1 - self.p)

    @cached_property
    def tilt(self) -> Floats:
        """Σ a³ / Σ a² for the slope's weights a = c / S. It is zero if p is symmetric."""
        return self.total(self.share, self.centred) / self.spread

    @cached_property
    def tilted_weights(self) -> Floats:
        """The weights that HC2 gives the squared residuals, times a."""
        return self.robust_weights * self.centred * self.spread**-2

    def fit(self, x: Floats, out: Floats | None = None) -> Fit:
        """The line of x. Its residuals go into `out`, which may be x itself."""
        mean = self.total(x) / self.n
        residuals = x - mean if out is None else np.subtract(x, mean, out)
        slope = self.total(self.centred, residuals) / self.spread
        residuals -= slope * self.centred
        return Fit(mean, slope, residuals)

    def variance(self, method: Method, a: Fit, b: Fit) -> Floats:
        """The method's estimate of Cov(a.slope, b.slope); pass one fit twice for Var(d)."""
        if method in ROBUST:
            return self.total(self.robust_weights, a.residuals, b.residuals) / self.spread
        squares = self.total(a.residuals, b.residuals)
        if method == "original":
            # The talk's Σ(x − x̄)² − N p̄(1 − p̄) d², in a form that cancels fewer digits.
            squares = squares - self.doubt * a.slope * b.slope
        return squares / ((self.n - 2) * self.spread)

    def df(self, method: Method) -> Any:
        """Degrees of freedom: Bell and McCaffrey's for the robust methods, else N − 2."""
        if method not in ROBUST:
            return self.n - 2.0
        # 1 / Σᵢⱼ aᵢ aⱼ (I − H)ᵢⱼ², multiplied out so that no N × N matrix is needed.
        a = self.robust_weights
        mixed = self.total(a, self.share)  # Also Σ a² (1 − h), since a (1 − h) = share.
        return 1 / (
            (2 * mixed - self.total(a, a))  # Σ a² (1 − 2h)
            + (self.total(a) / self.n) ** 2
            + 2 * self.total(a, self.centred) ** 2 / (self.n * self.spread)
            + mixed**2
        )

    def exact_variance(self, difference: float, sd1: float = 1, sd2: float = 1) -> Floats:
        """The true Var(d), given the probabilities and the groups' means and SDs."""
        p = self.p
        variances = p * sd1**2 + (1 - p) * sd2**2 + difference**2 * p * (1 - p)
        return self.total(self.share, variances) / self.spread


def line_arms(
    n: Any,
    spread: Any,
    tilt: Any,
    df: Any,
    variance: Any,
    squares: Any,
    cubes: Any,
    tilted: Any,
) -> tuple[Any, Any]:
    """The default's arms, from the residuals' squares, cubes and squares with `tilted_weights`."""
    r = lean(n, squares, cubes)
    return lengths(
        variance, df, squares / ((n - 2) * spread), r * tilt, r * tilted / variance
    )
