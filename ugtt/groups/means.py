"""The means of three or more uncertain groups."""

from collections.abc import Mapping
from itertools import combinations
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ugtt import checks, tdist
from ugtt.checks import Floats
from ugtt.groups import bounds, data
from ugtt.groups import known as labelled
from ugtt.groups.assumptions import signs
from ugtt.groups.data import Sample
from ugtt.groups.least_squares import mean
from ugtt.groups.means_result import GroupMeansResult
from ugtt.groups.regression import (
    DEFAULT,
    ROBUST,
    Regression,
    refuse_exact_fit,
    refuse_method,
    regress,
)
from ugtt.groups.result import Bounds, Contrast, gather
from ugtt.groups.sandwich import pair_variances


def group_means(
    x: ArrayLike,
    p: ArrayLike | pd.DataFrame | Mapping[Any, Any],
    *,
    cluster: ArrayLike | None = None,
    covariates: Any = None,
    weights: ArrayLike | None = None,
    clues: Any = None,
    known: ArrayLike | None = None,
    selection: ArrayLike | None = None,
    check: bool = True,
    method: Literal["skew-robust", "robust", "pooled"] = "skew-robust",
    alternative: tdist.Alternative = "two-sided",
    nan_policy: data.NanPolicy = "raise",
    real: ArrayLike = (),
) -> GroupMeansResult:
    """Compare the means of several groups, of which only the probabilities are known.

    Parameters
    ----------
    x
        One outcome.
    p
        A table or dict with a column of probabilities for each of up to 20 groups, whose
        names are the columns'. Each row must add up to 1; rounding to two decimals is undone.
    known
        The name of the true group for a random subset, and missing for everyone else.
    method
        As for :func:`ttest`, but for ``"original"``. For known groups ``"pooled"`` is the
        analysis of variance.
    alternative
        That of the contrasts. The overall test has no direction.
    cluster, covariates, weights, clues, selection, check, nan_policy, real
        As for :func:`ttest`.

    Returns
    -------
    GroupMeansResult
        The means, the test that all are equal, and the contrast of any two.

    Notes
    -----
    The means are the coefficients of one regression of x on all the probabilities. The
    assumptions and their checks are those of :func:`ttest`. The robust overall test is the
    approximate Hotelling test, which R's clubSandwich calls HTZ. The default shrinks its
    statistic by as much as that of the clearest contrast. With two groups, all agrees with
    :func:`ttest`.

    References
    ----------
    Pustejovsky and Tipton (2018), Journal of Business & Economic Statistics 36(4), 672-683.

    Examples
    --------
    >>> import ugtt
    >>> p = {
    ...     "a": [0.8, 0.1, 0.1, 0.7, 0.2, 0.1, 1, 0, 0],
    ...     "b": [0.1, 0.8, 0.1, 0.2, 0.6, 0.2, 0, 1, 0],
    ...     "c": [0.1, 0.1, 0.8, 0.1, 0.2, 0.7, 0, 0, 1],
    ... }
    >>> found = ugtt.group_means([3, 5, 9, 4, 7, 6, 2, 5, 8], p)
    >>> found.means.round(1).to_dict()
    {'a': 2.3, 'b': 5.5, 'c': 8.5}
    >>> round(found.contrast("c", "a").difference, 1)
    6.2
    """
    checks.choice("method", method, (*ROBUST, "pooled"))
    checks.choice("alternative", alternative, tdist.ALTERNATIVES)
    given = {
        "cluster": cluster,
        "covariates": covariates,
        "weights": weights,
        "clues": clues,
        "real": real,
    }
    study = data.read(
        x, p, nan_policy=nan_policy, known=known, selection=selection, table=True, **given
    )
    if study.columns is not None:
        raise ValueError(
            "group_means takes one outcome, but x is a table. Pass one column."
        )
    (sample,), groups = study.samples, list(study.groups)
    refuse_method(method, sample)
    (found,) = study.each(lambda sample: estimate(sample, method))

    rows, unit = np.eye(len(groups)), sample.unit.item()
    checked: tuple[str, ...] = ()
    allowed = limits = None
    if check and known is not None:
        checked = labelled.check(study)
    elif check:
        allowed = bounds.allowed(sample)
        ends = [bounds.ends(allowed, row) for row in rows]
        limits = pd.DataFrame(
            [(*each.low, *each.high) for each in ends], groups, ["low", "high"]
        )
        ranges = bounds.sentence(
            {f"the mean of {name!r}": each for name, each in zip(groups, ends, strict=True)}
        )
        fit = found.regression.fit
        seen = [signs.beyond_bounds(fit, allowed), *signs.in_residuals(fit, sample)]
        checked = signs.verdict([seen], None, lambda _: ranges)

    def contrast(a: int, b: int) -> Contrast:
        row = rows[a] - rows[b]
        return Contrast(
            difference=float(row @ found.means * unit),
            stderr=float((row @ found.covariance @ row) ** 0.5 * unit),
            df=found.df[a, b].item(),
            arms=found.arms[a, b].tolist(),
            alternative=alternative,
            bounds=allowed and Bounds(**gather([bounds.ends(allowed, row)], None)),
        )

    return GroupMeansResult(
        means=pd.Series(sample.origin + found.means * unit, groups),
        stderr=pd.Series(found.covariance.diagonal() ** 0.5 * unit + found.unknown, groups),
        mean_df=pd.Series(found.df.diagonal(), groups),
        mean_arms=pd.DataFrame(found.arms.diagonal().T, groups, ["down", "up"]),
        covariance=pd.DataFrame(found.covariance, groups, groups) * unit * unit,
        statistic=found.statistic,
        df=(len(groups) - 1, found.joint_df),
        pairs={
            (groups[a], groups[b]): contrast(a, b)
            for a, b in combinations(range(len(groups)), 2)
        },
        bounds=limits,
        n=sample.n,
        n_dropped=sample.n_dropped,
        n_clusters=None if cluster is None else sample.n_clusters,
        n_known=None if known is None else found.regression.sample.n,
        worth=found.worth,
        covariates=tuple(sample.covariates),
        weighted=weights is not None,
        method=method,
        checked=checked,
    )


class Means(NamedTuple):
    """The means and their tests, in the sample's units."""

    regression: Regression
    means: Floats
    covariance: Floats
    #: NaN for a mean whose variance the residuals cannot show, and otherwise 0.
    unknown: Floats
    #: For each difference; the diagonals are for the means themselves.
    df: Floats
    arms: Floats
    statistic: float
    joint_df: float
    worth: float | None


def estimate(sample: Sample, method: str) -> Means:
    """Each mean is x̄ + Σ (1[this group] − p̄) d over the slopes d, or comes from true labels."""
    regression = (
        regress(sample) if sample.known is None else labelled.labelled_alone(sample)
    )
    fitted, fit, sandwich, _ = regression
    K, (e,) = len(sample.p), fit.e
    a = fitted.w / fitted.n + (np.eye(K, K - 1) - mean(fitted.p[:-1], fitted.w)) @ fit.a
    g = sandwich.stretch(a)

    if method == "pooled":
        covariance = a @ a.T * (e @ e) / regression.residual_df
        df, joint_df, shrinkage = (
            np.full((K, K), regression.residual_df),
            regression.residual_df,
            1.0,
        )
    else:
        scores = sandwich.scores(g, e)
        covariance, df = scores @ scores.T, np.diag([sandwich.df(row) for row in g])
        for j, k in combinations(range(K), 2):
            df[j, k] = df[k, j] = sandwich.df(g[j] - g[k])
        eta = sandwich.joint_df(regression.g)
        joint_df, shrinkage = eta - K + 2, (eta - K + 2) / eta
    means, arms, worth = a @ fitted.x[0], np.ones((K, K, 2)), None
    if sample.known is not None:
        means, covariance, arms, worth, *_ = labelled.estimate(sample, regression, 0)
    if method == DEFAULT:
        arms = np.fmax(arms, _arms(regression, a, g, df))
    else:
        arms[:] = 1

    to_last = np.c_[np.eye(K - 1), -np.ones(K - 1)]
    d, V = to_last @ means, to_last @ covariance @ to_last.T
    refuse_exact_fit(V.diagonal().max(keepdims=True), fit.a[0], sample)
    if joint_df <= 0 or np.linalg.matrix_rank(V, hermitian=True) < K - 1:
        raise ValueError(
            f"The data cannot show how all {K} groups vary: there are too few people or "
            "clusters, or x is constant within two groups. Merge groups, or collect more."
        )
    # The test is as cautious as that of its clearest contrast.
    t = np.subtract.outer(means, means) / np.sqrt(pair_variances(covariance) + np.eye(K))
    shrinkage *= ((t / arms[..., 0]).max() / (t.max() or 1)) ** 2
    statistic = float(shrinkage * d @ np.linalg.solve(V, d) / (K - 1))
    unknown = np.where(list(map(sandwich.rests_on_one, a, g, strict=True)), np.nan, 0)
    return Means(
        regression, means, covariance, unknown, df, arms, statistic, joint_df, worth
    )


@np.errstate(divide="ignore", invalid="ignore")  # A mean may have no variance to show.
def _arms(regression: Regression, a: Floats, g: Floats, df: Floats) -> Floats:
    """The arms of each difference, as [group, other group, arm], and of each mean."""
    arms = np.empty((len(a), len(a), 2))
    for j, k in combinations(range(len(a)), 2):
        arms[j, k] = regression.arms(a[j] - a[k], g[j] - g[k], df[j, k])
        arms[k, j] = arms[j, k, ::-1]
    for j in range(len(a)):
        arms[j, j] = regression.arms(a[j], g[j], df[j, j])
    return arms
