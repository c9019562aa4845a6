"""Robust variances: CR2 and its degrees of freedom. HC2 is CR2 with one person per cluster.

An estimate Σ a x has the estimated variance Σ s², where a cluster's score s is its sum of
g e, the e are residuals, and g is a, stretched to make up for the shrinkage of residuals.

Bell and McCaffrey (2002) derive the stretch and the degrees of freedom; Pustejovsky and
Tipton (2018) extend them to weights, fixed effects and several contrasts at once.
"""

from collections.abc import Iterator
from itertools import product
from typing import Any, NamedTuple

import numpy as np
lazy from scipy.sparse import csr_array

from ugtt.checks import Codes, Floats
from ugtt.groups.least_squares import Basis, sums

#: A direction in which residuals keep less than this share of variance is fitted perfectly.
NEGLIGIBLE = 1e-12

#: Past this stretch, one person decides the estimate, and cancellation would cost the
#: degrees of freedom over half their digits.
LARGEST_STRETCH = 100.0

#: The most numbers that a batch of clusters may take.
BATCH = 2**21


class Matrix(NamedTuple):
    """diag(d) − Σ uᵀv, with a row and a column per cluster. It is too large to write out."""

    #: Its own diagonal, and that of Σ uᵀv.
    diagonal: Floats
    hidden: Floats
    pairs: list[tuple[Any, Any]]

    def inner(self, other: "Matrix") -> float:
        """The sum of the products of two matrices' entries."""
        pairs = product(self.pairs, other.pairs)
        everything = sum(((u @ u2.T) * (v @ v2.T)).sum() for (u, v), (u2, v2) in pairs)
        return float(
            self.diagonal @ other.diagonal + everything - self.hidden @ other.hidden
        )


def pair_variances(covariance: Floats) -> Floats:
    """The variance of the difference between each two estimates."""
    each = covariance.diagonal()
    return np.asarray(np.add.outer(each, each) - 2 * covariance)


def linearised(parts: Floats, cluster: Codes | None) -> tuple[Floats, Floats]:
    """The standard error and degrees of freedom of a sum of centred parts, one per person.

    This serves estimates that are not linear in x. The degrees of freedom are about the
    number of people, or clusters, who carry the variance.
    """
    squares = sums(parts, cluster) ** 2 + 1e-100
    variance = squares.sum(axis=-1)
    df = variance**2 / np.vecdot(squares, squares)
    return np.sqrt(variance * (df + 1) / df), df


class Sandwich:
    """The variances of a fit on this basis, with these clusters.

    If the errors were independent with variance 1, the residuals would have the covariance
    (I − H)(I − H)ᵀ = I − LᵀR. With equal weights, L and R are both the basis.

    Each level would add rows to L and R that are zero outside it. `l` and `r` hold their sums.
    """

    def __init__(self, basis: Basis, cluster: Codes | None) -> None:
        rows, w, level = basis
        self.cluster, self.level, self.w = cluster, level, w
        self.L = self.R = rows
        if weighted := (w != 1).any():
            dual = rows * w
            free = basis.within_levels(dual)
            self.L = np.vstack([rows, free])
            self.R = np.vstack([free - (dual @ dual.T) @ rows, rows])
        self.leverage = np.einsum("ij,ij->j", self.L, self.R)
        if level is not None:
            total, squares = sums(np.array([w, w * w]), level)[:, level]
            self.l = np.array([np.ones(len(w)), w - 1][: 1 + weighted])
            self.r = np.array([(w + 1) - squares / total, np.ones(len(w))])[: len(self.l)]
            self.r /= total
            self.leverage += np.einsum("ij,ij->j", self.l, self.r)

    def stretch(self, a: Floats) -> Floats:
        """g = (I − LᵀR)^(−1/2) a, cluster by cluster. For one person it is a / √(1 − h)."""
        if self.cluster is None:
            return a / _root(self.leverage)
        g = a.copy()
        for people, real, L, R in self._batches(self.cluster):
            part = _gathered(a, people, real)
            # LᵀR acts only on the few directions that L spans, however large the cluster.
            span = np.linalg.qr(L).Q
            leverages, turn = np.linalg.eigh((span.mT @ L) @ (R.mT @ span))
            extra = 1 / _root(leverages)[..., np.newaxis] - 1
            change = span @ (turn @ (extra * (turn.mT @ (span.mT @ part))))
            g[:, people[real]] += change[real].T
        return g

    def _batches(self, cluster: Codes) -> Iterator[tuple[Codes, Any, Floats, Floats]]:
        """Clusters of like size: their people, which of those are not padding, Lᵀ and Rᵀ."""
        sizes, keys = np.bincount(cluster), cluster
        width = np.full(len(sizes), len(self.L))
        if self.level is not None:
            keys = cluster * (self.level.max() + 1) + self.level
            width += len(self.l) * sizes.clip(max=self.level.max() + 1)
        order, starts = np.argsort(keys), sizes.cumsum() - sizes
        alike = np.ceil(2 * np.log2(sizes))
        for kind in np.unique(alike):
            (chosen,) = np.nonzero(alike == kind)
            parts = min((sizes * width)[chosen].sum() // BATCH + 1, len(chosen))
            for batch in np.array_split(chosen[:, np.newaxis], parts):
                place, size = np.arange(sizes[batch].max()), sizes[batch]
                real = place < size
                people = order[starts[batch] + np.minimum(place, size - 1)]
                L, R = _gathered(self.L, people, real), _gathered(self.R, people, real)
                if self.level is not None:  # Only the levels that a cluster has.
                    own = np.diff(keys[people], prepend=-1).astype(bool).cumsum(axis=1) - 1
                    has = own[..., np.newaxis] == np.arange(own.max() + 1)
                    L, R = (
                        np.dstack(
                            [M, *(has * (row[people] * real)[..., np.newaxis] for row in m)]
                        )
                        for M, m in [(L, self.l), (R, self.r)]
                    )
                yield people, real, L, R

    def scores(self, g: Floats, e: Floats) -> Floats:
        """Each cluster's sum of g e."""
        return sums(g * e, self.cluster)

    def df(self, g: Floats) -> float:
        """Satterthwaite's degrees of freedom, (tr P)² / tr P², for the scores' covariance P."""
        P = self._covariance(g, g)
        return float(P.diagonal.sum() ** 2 / P.inner(P))

    def joint_df(self, g: Floats) -> float:
        """The degrees of freedom of Hotelling's T² for a row of g per contrast."""
        pairs = list(product(range(len(g)), repeat=2))
        expected = [self._covariance(g[s], g[t]).diagonal.sum() for s, t in pairs]
        g = np.asarray(
            np.linalg.inv(np.linalg.cholesky(np.reshape(expected, (len(g), -1)))) @ g
        )
        P = self._covariance
        noise = sum(
            P(g[s], g[t]).inner(P(g[t], g[s])) + P(g[s], g[s]).inner(P(g[t], g[t]))
            for s, t in pairs
        )
        return len(g) * (len(g) + 1) / noise

    def rests_on_one(self, a: Floats, g: Floats) -> bool:
        """Whether one cluster decides the estimate, and leaves no residual to judge it by."""
        if g @ g > LARGEST_STRETCH**2 * (a @ a):
            return True
        if self.cluster is None:
            witnessed = g**2 @ (1 - self.leverage)
        else:
            # With weights, what is fitted perfectly is orthogonal to a / w, and not to a.
            if self.R is not self.L:
                a = a / self.w
                (g,) = self.stretch(a[np.newaxis])
            witnessed = self._covariance(g, g).diagonal.sum()
        return bool(witnessed < (1 - 1e-8) * (a @ a))

    def _covariance(self, g: Floats, other: Floats) -> Matrix:
        """The covariance of two estimates' scores, if the errors have variance 1."""
        u = self.scores(g, self.L)
        pairs = [(u, u if other is g and self.R is self.L else self.scores(other, self.R))]
        hidden = np.einsum("ij,ij->j", *pairs[0])
        if self.level is not None:
            where = self.level, np.arange(len(g)) if self.cluster is None else self.cluster
            for left, right in zip(g * self.l, other * self.r, strict=True):
                pairs.append((csr_array((left, where)), csr_array((right, where))))
                hidden += (pairs[-1][0] * pairs[-1][1]).sum(axis=0)
        return Matrix(self.scores(g, other) - hidden, hidden, pairs)


def _gathered(rows: Floats, people: Codes, real: Any) -> Floats:
    """The rows as [cluster, person, row], with zeros for padding."""
    return np.asarray(rows.take(people, axis=1) * real).transpose(1, 2, 0)


def _root(leverage: Floats) -> Floats:
    """√(1 − h). Where the fit is perfect it is infinite, so that dividing by it gives zero."""
    left = 1 - leverage
    left[left <= NEGLIGIBLE] = np.inf
    return np.sqrt(left, out=left)
