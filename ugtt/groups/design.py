"""The least-squares core that the test, the planner and the simulator all call.

People run along the last axis of every array. Leading axes hold the columns of an outcome
or the trials of a simulation. A summary over people keeps their axis, with length one, so
that it broadcasts; for a single sample it is a plain number. Nothing here checks its input.
"""

from collections.abc import Callable
from functools import cached_property, partial, reduce
from typing import Any, Literal, NamedTuple, get_args

import numpy as np

from ugtt.checks import Floats

Method = Literal["robust", "pooled", "original"]
METHODS = get_args(Method)

#: Probabilities whose standard deviation is below this differ by rounding alone.
SMALLEST_SPREAD = 1e-12

#: Past this leverage, one person decides the slope and leaves no residual to judge it by.
#: Up to it, cancellation costs the robust degrees of freedom at most half their digits.
LARGEST_LEVERAGE = 1 - 1e-4

#: People summed at a time. BLAS would share out more among the cores, and the last digit
#: of the sum would then depend on their number.
RUN = 10_000
_ONES = np.ones(RUN)


def total(first: Floats, *others: Floats) -> Any:
    """Sum a product over people."""
    if (n := first.shape[-1]) > RUN:
        runs = (np.s_[..., start : start + RUN] for start in range(0, n, RUN))
        return sum(total(first[run], *[each[run] for each in others]) for run in runs)
    second = reduce(np.multiply, others) if others else _ONES[:n]
    if first.ndim == second.ndim == 1:
        return first.dot(second)
    # Unlike np.vecdot, np.einsum lets other threads work meanwhile.
    sums = (
        np.einsum("...i,...i", first, second) if others else np.einsum("...i->...", first)
    )
    return sums[..., np.newaxis]


def extreme(pick: np.ufunc, values: Floats) -> Any:
    """The `np.minimum` or `np.maximum` over people."""
    return pick.reduce(values, axis=-1, keepdims=values.ndim > 1)


class Fit(NamedTuple):
    """The least-squares line of an outcome on the probabilities."""

    mean: Floats
    slope: Floats
    residuals: Floats


class Design:
    """All that the probabilities determine before any outcome is seen.

    With `counts`, each entry of `p` stands for that many people.
    """

    #: The number of coefficients that are fitted.
    parameters = 2

    def __init__(self, p: Floats, counts: Floats | None = None) -> None:
        self.p, self._counts = p, counts
        self.total: Callable[..., Floats] = (
            total if counts is None else partial(total, counts)
        )
        self.n: int | Floats = p.shape[-1] if counts is None else total(counts)
        self.mean: Floats = self.total(p) / self.n
        self.centred: Floats = p - self.mean
        self.spread: Floats = self.total(self.centred, self.centred)  # S = N V
        self.plain_spread = self.spread  # Covariates reduce the one, but not the other.

    @property
    def is_constant(self) -> Any:
        return self.spread <= self.n * SMALLEST_SPREAD**2

    @property
    def rests_on_one(self) -> Any:
        share = self.share if self._counts is None else self.share * (self._counts > 0)
        return extreme(np.maximum, share) + 1 / self.n > LARGEST_LEVERAGE

    @cached_property
    def share(self) -> Floats:
        """Each person's share of the spread S."""
        share = np.square(self.centred)
        share *= 1 / self.spread
        return share

    @cached_property
    def leverage(self) -> Floats:
        return self.share + 1 / self.n

    @cached_property
    def robust_weights(self) -> Floats:
        """The weights that HC2 gives the squared residuals, times S."""
        weights = (1 - 1 / self.n) - self.share  # One minus the leverage.
        return np.divide(self.share, weights, out=weights)

    @cached_property
    def doubt(self) -> Floats:
        """U = Σ p(1 − p) = (k − 1) S, which is zero if every group is known."""
        return self.total(self.p, 1 - self.p)

    def fit(self, x: Floats, out: Floats | None = None) -> Fit:
        """The line of x. Its residuals go into `out`, which may be x itself."""
        mean = self.total(x) / self.n
        residuals = np.subtract(x, mean, out)
        slope = self.total(self.centred, residuals) / self.spread
        residuals -= slope * self.centred
        return Fit(mean, slope, residuals)

    def variance(self, method: Method, a: Fit, b: Fit) -> Floats:
        """The method's estimate of Cov(a.slope, b.slope); pass one fit twice for Var(d)."""
        if method == "robust":
            return self.total(self.robust_weights, a.residuals, b.residuals) / self.spread
        squares = self.total(a.residuals, b.residuals)
        if method == "original":
            # The talk's Σ(x − x̄)² − N p̄(1 − p̄) d², in a form that cancels fewer digits.
            squares = squares - self.doubt * a.slope * b.slope
        return squares / ((self.n - self.parameters) * self.spread)

    def df(self, method: Method) -> Any:
        """Degrees of freedom: Bell and McCaffrey's for the robust method, else N − 2."""
        if method != "robust":
            return self.n - float(self.parameters)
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
