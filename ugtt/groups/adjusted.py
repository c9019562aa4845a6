"""Extends the least-squares core to covariates and clusters, for one sample.

With an orthonormal basis Q of the regressors, CR2 needs (I − Q_g Q_gᵀ)^(−1/2) c_g for each
cluster g, where c is p with the covariates projected out. No matrix here has two sides as
long as a cluster. Nothing here checks its input.
"""

import math
from functools import cached_property
from typing import Any

import numpy as np
import scipy
from numpy.typing import NDArray

from ugtt.checks import Floats
from ugtt.groups.design import LARGEST_LEVERAGE, Design, Fit, Method

Codes = NDArray[np.intp]

#: A direction with less than this share of the variance that it had is rounding error.
NEGLIGIBLE = 1e-12

#: Clusters whose leverages add up to less than this are corrected by a power series.
#: Leverages add up to k in all, so at most 50 k clusters need a decomposition.
LIGHT = 0.02

#: If all clusters' k × k matrices have this few entries, one decomposition of all is quicker.
SMALL_BATCH = 4000


class AdjustedDesign(Design):
    """A design in which `centred` and `spread` are what the covariates leave of p.

    `covariates` has a row per covariate. `cluster` numbers the clusters from 0, without
    gaps; without it, each person is a cluster.
    """

    def __init__(self, p: Floats, covariates: Floats | None, cluster: Codes | None) -> None:
        super().__init__(p)
        self.cluster = cluster
        self._others = None if covariates is None else _orthonormal(covariates)
        if self._others is not None:
            self.parameters += len(self._others)
            # The second pass removes what rounding left of the covariates in the first.
            self.centred = self._without_covariates(self._without_covariates(self.centred))
            self.spread = self.total(self.centred, self.centred)

    @property
    def is_constant(self) -> Any:
        return self.spread <= NEGLIGIBLE * self.plain_spread

    @property
    def rests_on_one(self) -> Any:
        weights, unseen = self._correction
        return unseen > 1e-8 or weights @ weights > 1 / (1 - LARGEST_LEVERAGE)

    @cached_property
    def leverage(self) -> Floats:
        return np.asarray(np.einsum("ij,ij->j", self._basis, self._basis))

    def fit(self, x: Floats, out: Floats | None = None) -> Fit:
        mean, slope, residuals = super().fit(x, out)
        return Fit(mean, slope, self._without_covariates(residuals))

    def variance(self, method: Method, a: Fit, b: Fit) -> Floats:
        if method != "robust":
            return super().variance(method, a, b)
        weights = self._correction[0]
        first = self.by_cluster(weights * a.residuals)
        second = first if b is a else self.by_cluster(weights * b.residuals)
        return self.total(first, second) / self.spread

    def df(self, method: Method) -> Any:
        if method != "robust":
            return super().df(method)
        # The clusters' scores have covariance diag(wᵀw) − uᵀu. Satterthwaite's degrees of
        # freedom are its squared trace over its sum of squares.
        weights = self._correction[0]
        u = self.by_cluster(self._basis * weights)
        lengths = np.einsum("ij,ij->j", u, u)
        diagonal = self.by_cluster(weights**2) - lengths
        off_diagonal = np.square(u @ u.T).sum() - lengths @ lengths
        return diagonal.sum() ** 2 / (diagonal @ diagonal + off_diagonal)

    def by_cluster(self, values: Floats) -> Floats:
        """Sum over the people of each cluster."""
        if self.cluster is None:
            return values
        sums = [np.bincount(self.cluster, row) for row in np.atleast_2d(values)]
        return np.reshape(sums, (*values.shape[:-1], -1)).astype(float, copy=False)

    def _without_covariates(self, values: Floats) -> Floats:
        if self._others is None:
            return values
        return np.asarray(values - (values @ self._others.T) @ self._others)

    @cached_property
    def _basis(self) -> Floats:
        """Qᵀ: the constant, the covariates, and last what they leave of p."""
        basis = np.empty((self.parameters, len(self.p)))
        basis[0] = len(self.p) ** -0.5
        if self._others is not None:
            basis[1:-1] = self._others
        np.divide(self.centred, np.sqrt(self.spread), out=basis[-1])
        return basis

    @cached_property
    def _correction(self) -> tuple[Floats, float]:
        """CR2's weights times √S, and the share of S that no residual bears witness to."""
        c = self._basis[-1]
        if self.cluster is None:
            factors = _inverse_root(self.leverage)
            return factors * c, float(np.square(c[factors == 0]).sum())

        k, clusters = self.parameters, int(self.cluster.max()) + 1
        blocks = self._blocks(self.cluster)
        if clusters * k**2 <= SMALL_BATCH:
            grams = (blocks.T @ self._basis.T).reshape(clusters, k, k)
            coefficients, unseen = _apply_inverse_root(grams, np.eye(k)[-1])
            return blocks @ coefficients.ravel(), unseen

        traces = self.by_cluster(self.leverage)
        light = traces < LIGHT
        weights, unseen = _series(blocks, c, traces[light].max(initial=NEGLIGIBLE)), 0.0
        heavy = np.flatnonzero(~light[self.cluster])
        heavy = heavy[self.cluster[heavy].argsort(kind="stable")]
        for rows in np.split(heavy, np.flatnonzero(np.diff(self.cluster[heavy])) + 1):
            q = self._basis.take(rows, axis=1)
            if len(rows) < k:  # Use the smaller of the two Gram matrices.
                weights[rows], lost = _apply_inverse_root(q.T @ q, q[-1])
            else:
                coefficients, lost = _apply_inverse_root(q @ q.T, np.eye(1, k, k - 1)[0])
                weights[rows] = coefficients @ q
            unseen += lost
        return weights, unseen

    def _blocks(self, cluster: Codes) -> Any:
        """A sparse B with Q_g in k columns of its own, so that B Bᵀ holds every Q_g Q_gᵀ."""
        k, n = self._basis.shape
        columns = np.add.outer(np.arange(k), k * cluster)
        return scipy.sparse.csr_array(
            (self._basis.T.ravel(), columns.T.ravel(), np.arange(0, k * n + 1, k))
        )


def _series(blocks: Any, c: Floats, largest: float) -> Floats:
    """(I − H)^(−1/2) c = c + ½ Hc + ⅜ H²c + …, for blocks with no eigenvalue past `largest`."""
    term, total = c, c.copy()
    for j in range(1, math.ceil(math.log(NEGLIGIBLE) / math.log(largest))):
        term = blocks @ ((blocks.T @ term) * (1 - 0.5 / j))
        total += term
    return total


def _apply_inverse_root(grams: Floats, vector: Floats) -> tuple[Floats, float]:
    """(I − M)^(−1/2) v for each matrix M, and the squared length of v that is lost."""
    values, vectors = np.linalg.eigh(grams)
    factors, parts = _inverse_root(values), vector @ vectors
    product = np.einsum("...ij,...j->...i", vectors, factors * parts)
    return product, float(np.square(parts[factors == 0]).sum())


def _inverse_root(leverage: Floats) -> Floats:
    """(1 − h)^(−1/2), or zero where the fit is perfect, as in a pseudo-inverse."""
    left = 1 - leverage
    return np.asarray(np.where(left > NEGLIGIBLE, left, np.inf) ** -0.5)


def _orthonormal(covariates: Floats) -> Floats:
    """Centred, orthonormal rows that span the covariates; redundant ones drop out."""
    rows = covariates - covariates[:, :1]
    size = np.maximum(rows.max(axis=1), -rows.min(axis=1))
    rows /= np.where(size > 0, size, 1)[:, np.newaxis]
    rows -= rows.mean(axis=1, keepdims=True)
    # A direction with less than 10⁻⁹ of the longest one's length is redundant. The rows'
    # products are quick to decompose, but hold squared lengths and so only half the digits.
    # Hence two passes: the first stretches by 10⁶ at most, and the second cuts at 10⁻³.
    values, vectors = np.linalg.eigh(rows @ rows.T)
    longest = values[-1] or 1  # Zero if every covariate is constant.
    rows = (vectors / np.sqrt(values.clip(1e-12 * longest))).T @ rows
    values, vectors = np.linalg.eigh(rows @ rows.T)
    kept = values > 1e-3**2
    return np.asarray((vectors[:, kept] / np.sqrt(values[kept])).T @ rows)
