"""Weighted least squares of outcomes on the groups' probabilities and on covariates.

People run along the last axis, and the weights w have mean 1. Nothing here checks its input.
"""

from typing import NamedTuple

import numpy as np

from ugtt.checks import Codes, Floats


def mean(rows: Floats, w: Floats) -> Floats:
    """The weighted mean over people."""
    return np.asarray(rows @ w / len(w))


def sums(values: Floats, codes: Codes | None) -> Floats:
    """Sum over the people of each cluster or level. Without codes, everyone stands alone."""
    if codes is None:
        return values
    found = [np.bincount(codes, row) for row in values.reshape(-1, len(codes))]
    return np.reshape(found, (*values.shape[:-1], codes.max() + 1))


class Basis(NamedTuple):
    """Regressors, as rows that are orthonormal under the weights w.

    A covariate with many levels gets no rows, for fitting it is taking each level's mean.
    """

    rows: Floats
    w: Floats
    level: Codes | None = None

    @property
    def size(self) -> int:
        """The number of coefficients."""
        return len(self.rows) + (0 if self.level is None else int(self.level.max()) + 1)

    def plus(self, rows: Floats) -> "Basis":
        """The basis with these further orthonormal rows."""
        return self._replace(rows=np.concatenate([self.rows, rows]))

    def within_levels(self, rows: Floats) -> Floats:
        """Each row less the means of its levels."""
        if self.level is None:
            return rows
        means = sums(rows * self.w, self.level) / sums(self.w, self.level)
        return np.asarray(rows - means[:, self.level])

    def residuals(self, rows: Floats) -> Floats:
        """What the regressors leave of each row."""
        fitted = np.dot(products(rows, self.rows, self.w), self.rows)
        return np.asarray(np.subtract(self.within_levels(rows), fitted, out=fitted))

    def new(self, rows: Floats, tolerance: float = 1e-9) -> Floats:
        """Orthonormal rows for whatever `rows` add to the regressors.

        A direction that keeps less than `tolerance` of its length is redundant, and drops out.
        """
        rows = rows - rows[:, :1]
        size = np.maximum(rows.max(axis=1), -rows.min(axis=1))
        rows /= np.where(size > 0, size, 1)[:, np.newaxis]
        longest = np.einsum("ij,ij,j->i", rows, rows, self.w).max(initial=0)
        if longest == 0:
            return rows[:0]
        # The rows' products are quick to decompose, but hold squared lengths and so only half
        # the digits. Hence two passes, of which the first stretches by 10⁶ at most.
        rows = self.residuals(rows)
        values, vectors = np.linalg.eigh(products(rows, rows, self.w))
        rows = (vectors / np.sqrt(values.clip(1e-12 * longest))).T @ rows
        rows = self.residuals(rows)
        values, vectors = np.linalg.eigh(products(rows, rows, self.w))
        kept = values > min(1e6 * tolerance, 0.5) ** 2
        return np.asarray((vectors[:, kept] / np.sqrt(values[kept])).T @ rows)


def products(a: Floats, b: Floats, w: Floats) -> Floats:
    """Σ w a b, for each row of a with each row of b."""
    if w[0] == 1 and (w == 1).all():  # This saves a copy of the rows.
        return np.asarray(a @ b.T)
    return np.asarray((a * w) @ b.T if len(a) < len(b) else a @ (b * w).T)


def baseline(z: Floats, w: Floats, level: Codes | None = None) -> Basis:
    """The constant, which the levels include if there are any, and the covariates z."""
    base = Basis(np.full((int(level is None), len(w)), len(w) ** -0.5), w, level)
    return base.plus(base.new(z)) if len(z) else base


class Fit(NamedTuple):
    """The regression of x on the probabilities of all groups but the last.

    Each slope is the difference between one group's mean and the last group's.
    """

    #: The constant and the covariates; and all the regressors.
    base: Basis
    basis: Basis
    #: What the constant and the covariates leave of p, and its sums of squares and products.
    c: Floats
    S: Floats
    #: The estimator's weights: each slope is Σ a x.
    a: Floats
    #: The slopes and the residuals, with a row per outcome.
    d: Floats
    e: Floats


def fit(x: Floats, c: Floats, base: Basis) -> Fit:
    """Fit x on a baseline and on c, the residuals of the probabilities on that baseline.

    With two groups and equal weights, S = Σ c², a = c / S, and d = Σ c x / S.
    """
    S = products(c, c, base.w)
    root = np.linalg.inv(np.linalg.cholesky(S))
    q = np.dot(root, c)
    a = np.dot(root.T, q)
    a *= base.w
    basis = base.plus(q)
    return Fit(base, basis, c, S, a, x @ a.T, basis.residuals(x))


class SharedFit(NamedTuple):
    """The regression of x on the groups, when each person is shared out among them."""

    #: A row per outcome: the groups' means, and x less what the covariates explain.
    means: Floats
    y: Floats
    #: How far a unit of residual moves each mean: [mean, group], and [mean, person] for the
    #: part that comes from the covariates.
    by_group: Floats
    by_person: Floats

    def influence(self, contrast: Floats) -> Floats:
        """What each person would add to a contrast of the means, [outcome, group, person]."""
        lever = (contrast @ self.by_group)[:, np.newaxis] + contrast @ self.by_person
        return np.asarray(lever * (self.y[:, np.newaxis] - self.means[..., np.newaxis]))


def fit_shares(x: Floats, shares: Floats, z: Floats) -> SharedFit:
    """Fit x as if each person were in each group, with the weight that `shares` gives.

    The covariates z are centred and orthonormal. Without any, each mean is Σ share · x / Σ share.
    """
    groups, total = len(shares), shares.sum(axis=0)
    mixed = shares @ z.T
    gram = np.block([[np.diag(shares.sum(axis=1)), mixed], [mixed.T, (z * total) @ z.T]])
    # A level of a covariate may have no weight. With z at the groups' scale, it drops out.
    scale = np.r_[np.ones(groups), np.full(len(z), len(total) ** 0.5)]
    scale = np.outer(scale, scale)
    inverse = np.linalg.pinv(gram * scale, rtol=1e-12, hermitian=True) * scale
    means, slopes = np.hsplit(x @ np.vstack([shares, z * total]).T @ inverse, [groups])
    return SharedFit(
        means, x - slopes @ z, inverse[:groups, :groups], inverse[:groups, groups:] @ z
    )
