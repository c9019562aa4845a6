"""Testing after each batch of data, and stopping at the first significant result."""

from functools import cache

import numpy as np
import scipy
from scipy import special

from ugtt import checks
from ugtt.checks import Floats

MOST_LOOKS = 1000


def repeated_testing_rate(looks: int, *, alpha: float = 0.05) -> float:
    """How often a true null is rejected, if it is tested after each of several batches.

    Parameters
    ----------
    looks
        The number of equal batches, up to 1,000. Each test uses all the data so far.
    alpha
        The level of each two-sided test. The variance is taken as known.

    References
    ----------
    Armitage, McPherson and Rowe (1969), J. R. Statist. Soc. A 132(2), 235-244.

    Examples
    --------
    >>> import ugtt
    >>> round(ugtt.repeated_testing_rate(5), 3)
    0.142
    """
    looks = checks.count("looks", looks, 1, MOST_LOOKS)
    return _crossing(looks, -special.ndtri(checks.level("alpha", alpha) / 2))


def pocock_constant(looks: int, *, alpha: float = 0.05) -> float:
    """The critical z that, used at every look, gives an overall two-sided level of alpha.

    The arguments are those of :func:`repeated_testing_rate`.

    References
    ----------
    Pocock (1977), Biometrika 64(2), 191-199.

    Examples
    --------
    >>> import ugtt
    >>> round(ugtt.pocock_constant(5), 3)
    2.413
    """
    looks, alpha = checks.count("looks", looks, 1, MOST_LOOKS), checks.level("alpha", alpha)
    single, bonferroni = -special.ndtri(alpha / np.array([2, 2 * looks]))
    return float(
        scipy.optimize.brentq(
            lambda z: np.log(_crossing(looks, z) / alpha), 0.99 * single, 1.01 * bonferroni
        )
    )


def _crossing(looks: int, z: float) -> float:
    """P(|Sⱼ| > z √j for some j), where Sⱼ is a sum of j standard normal variables."""
    rule = cache(special.roots_legendre)
    position, mass = np.zeros(1), np.ones(1)  # |S| of the studies that are still running.
    crossed = 0.0
    for look in range(1, looks + 1):
        bound = z * look**0.5
        crossed += mass @ (special.ndtr(position - bound) + special.ndtr(-position - bound))
        # The nodes lie closer than the SD of one step. They come in eights, to reuse a rule.
        nodes, weights = rule(24 + 8 * int(2.5 * bound / 8))
        after = bound * (nodes + 1) / 2
        step = _bell(after[:, np.newaxis] - position) + _bell(
            after[:, np.newaxis] + position
        )
        position, mass = after, step @ mass * weights * bound / (8 * np.pi) ** 0.5
    return min(float(crossed), 1.0)


def _bell(z: Floats) -> Floats:
    """exp(−z²/2), cut off before it underflows, which is slow."""
    squares = z * z
    return np.exp(-0.5 * squares, out=np.zeros(z.shape), where=squares < 1400)
