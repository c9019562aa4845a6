"""One test for every sign of trouble: do these terms predict what a fit has left over?"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from scipy import special

from ugtt.checks import Floats
from ugtt.groups.data import Sample
from ugtt.groups.least_squares import Basis, sums

#: A term that the fit explains to all but this share of its length adds nothing.
REDUNDANT = 1e-7


class Leftover(NamedTuple):
    """Residuals with a row per outcome, their variances by the model, and the fit's basis."""

    e: Floats
    variances: Floats
    basis: Basis
    sample: Sample

    @classmethod
    def even(cls, e: Floats, basis: Basis, sample: Sample) -> "Leftover":
        """Residuals for which the model has one variance."""
        variances = np.broadcast_to(np.mean(e**2, axis=1, keepdims=True), e.shape)
        return cls(e, variances, basis, sample)

    def pvalue(self, terms: Floats) -> Floats | None:
        """The score test that the terms are unrelated to the residuals.

        None if the terms add nothing to the basis, or are too many for the people to test.

        The scores' variance is estimated twice: as in the sandwich, and from the model. The
        first is fooled by skew, when a few people happen to lie together just below the line.
        The second is fooled by unequal spreads, outliers and clusters. The smaller of the two
        statistics counts.
        """
        e, variances, basis, sample = self
        z = basis.new(terms, REDUNDANT)
        z *= sample.w
        if not 0 < len(z) <= (sample.n - basis.size) / 2:
            return None
        scores = sums(z * e[:, np.newaxis], sample.cluster)
        total, robust = scores.sum(axis=-1), scores @ scores.mT
        del scores
        modelled = (z * variances[:, np.newaxis]) @ z.T
        inverses = np.linalg.pinv(np.array([robust, modelled]), hermitian=True)
        statistic = np.einsum("ji,...jik,jk->...j", total, inverses, total).min(axis=0)
        shrinkage = 1 - basis.size / sample.n  # Residuals are smaller than errors.
        return np.asarray(special.chdtrc(len(z), shrinkage * statistic.clip(0)))

    def each_pvalue(self, blocks: Mapping[str, Floats]) -> dict[str, Floats]:
        """The test of each named block of terms that adds something, allowing for their number."""
        found = {name: self.pvalue(terms) for name, terms in blocks.items()}
        tested = {name: values for name, values in found.items() if values is not None}
        return {name: len(tested) * values for name, values in tested.items()}


def middle_ranks(values: Floats) -> Floats:
    """How many values lie below each one, counting half of those that equal it."""
    order, found = np.argsort(values), np.empty(len(values))
    ordered = values[order]
    (edges,) = np.nonzero(np.concatenate([[True], ordered[1:] != ordered[:-1], [True]]))
    found[order] = np.repeat((edges[:-1] + edges[1:]) / 2, edges[1:] - edges[:-1])
    return found


def ranks(values: Floats) -> Floats:
    """Each value's place in the order, from −1 to 1. Ties share one."""
    return 2 * middle_ranks(values) / len(values) - 1


def curves(values: Floats) -> Floats:
    """Smooth terms: the square and cube of the values, and their ranks and squared ranks."""
    v, r = values - values.mean(), ranks(values)
    v = v / (abs(v).max() or 1)
    return np.array([v * v, v * v * v, r, r * r])
