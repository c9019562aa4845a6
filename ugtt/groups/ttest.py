"""The uncertain-group t-test: reads the input, and hands it to `slope` or to `known`."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import Any

import pandas as pd
from numpy.typing import ArrayLike

from ugtt import checks, tdist
from ugtt.checks import Floats
from ugtt.groups import bounds, data
from ugtt.groups import known as labelled
from ugtt.groups import randomized_response as dice
from ugtt.groups.assumptions.signs import Sign, beyond_bounds, in_residuals, verdict
from ugtt.groups.data import Sample, Study
from ugtt.groups.least_squares import Fit, mean
from ugtt.groups.randomized_response import RandomizedResponse, SurveyResult
from ugtt.groups.regression import (
    Method,
    refuse_method,
    regress,
)
from ugtt.groups.result import Bounds, GroupMeans, TTestResult, gather, thinned
from ugtt.groups.slope import Difference, slope


def ttest(
    x: ArrayLike | pd.DataFrame,
    p: ArrayLike | RandomizedResponse,
    *,
    cluster: ArrayLike | None = None,
    covariates: ArrayLike | pd.DataFrame | Mapping[str, Any] | None = None,
    weights: ArrayLike | None = None,
    clues: ArrayLike | pd.DataFrame | Mapping[str, Any] | None = None,
    known: ArrayLike | None = None,
    selection: ArrayLike | None = None,
    check: bool = True,
    method: Method = "skew-robust",
    alternative: tdist.Alternative = "two-sided",
    nan_policy: data.NanPolicy = "raise",
    real: ArrayLike = (),
) -> TTestResult:
    """Compare two means when only each person's probability of membership is known.

    Parameters
    ----------
    x
        The outcome, one row per person. If it has several columns, each is tested on its
        own, with no correction for multiple testing.
    p
        Each person's probability of belonging to group 1, from 0 to 1; or the result of
        :func:`randomized_response`.
    cluster
        A label per person, such as the family or school, if people who share one may be
        alike. The standard error is then CR2. There must be at least 4 clusters.
    covariates
        What to hold constant: one column, a table or a dict of columns. Text and pandas
        categories are categorical, and numbers enter as straight lines. Redundant columns
        do no harm. The limits are 1,000 columns, counting levels, and 10⁸ cells.
    weights
        Sampling weights: how many people each row stands for, on any scale. The standard
        error is then CR2, as in R's estimatr. Rows of weight 0 are left out and counted.
    clues
        What p was computed from, given like the covariates. They make the check of the
        assumptions much sharper, and help to predict the group if some are ``known``. A gap
        in a clue counts as a value, and drops nobody.
    known
        The true group of a random subset: 1 for group 1, 0 for group 2, and missing for
        everyone else. The estimate then needs no assumption about p. Each covariate, or
        level of one, takes 8 labels.
    selection
        Each person's chance of being in that subset, if the chances were unequal. Only their
        proportions matter.
    check
        Whether to refuse data that contradict the assumptions. With ``False`` the estimate
        is given regardless, without bounds, and its report and sentence call it unchecked.
    method
        ``"robust"`` uses the HC2 standard error with Bell-McCaffrey degrees of freedom, as
        R's estimatr does, and allows the groups' variances to differ. For known groups it
        has Welch's t. ``"skew-robust"`` starts from that, and lengthens the interval on the
        side where the estimate has its long tail: see :ref:`test-skew`. ``"pooled"`` is an exact
        test of no difference for normal groups of equal variance, and is Student's test
        when every p is 0 or 1. ``"original"`` follows the talk of von Oertzen and
        colleagues (2020); it rejects too often, and is here for study.
    alternative
        ``"two-sided"``, ``"greater"`` (group 1 has the larger mean) or ``"less"``.
    nan_policy
        ``"raise"`` refuses missing values. ``"omit"`` drops incomplete rows, column by
        column, and counts them in ``n_dropped``.
    real
        Values that look like codes for missing, such as 99, but are measurements; or ``True``
        for all. A usual code that stands far from the other values is otherwise refused.

    Returns
    -------
    TTestResult
        The estimate, its test and both group means. It prints as a short report.

    Raises
    ------
    AssumptionError
        If the data contradict the assumptions. The message says what was found, gives the
        bounds, and names the ways on.
    ValueError
        If the data cannot be tested. The message gives the cause and the remedy.

    Notes
    -----
    Without ``known``, all methods estimate the difference by the least-squares slope of x on
    p. That is unbiased if p is calibrated, and says nothing about the mean of x once the true
    group is known. The checks find many failures, but cannot find all: see :ref:`limits`.
    People, or else clusters, must be independent of each other. With covariates, p must be
    calibrated among people who share their values, so a covariate that predicts the group
    should have gone into p.

    With ``known``, the labels give the estimate, and p, x and the clues only make it more
    precise: see :ref:`labels`.

    Time and memory are proportional to the size of x, however large the clusters.

    References
    ----------
    Bell and McCaffrey (2002), Survey Methodology 28(2), 169-181.

    Examples
    --------
    >>> import ugtt
    >>> x = [4.1, 5.6, 3.9, 6.2, 5.0, 4.4, 6.8, 5.1, 5.9, 7.0]
    >>> p = [0.05, 0.1, 0.2, 0.35, 0.5, 0.55, 0.7, 0.8, 0.9, 1.0]
    >>> ugtt.ttest(x, p, check=False)
    Uncertain-group t-test (skew-robust, two-sided)
      difference      1.945
      standard error  0.827
      95% interval    -0.223 to 4.110
      test            t(4.7) = 2.35, p = 0.0688
      group means     6.343 and 4.398
      people          10
      unchecked       calibration, and no direct effect
    """
    checks.choice("alternative", alternative, tdist.ALTERNATIVES)
    study = data.read(
        x,
        p.given if isinstance(p, RandomizedResponse) else p,
        cluster=cluster,
        covariates=covariates,
        weights=weights,
        clues=clues,
        known=known,
        selection=selection,
        nan_policy=nan_policy,
        real=real,
    )
    refuse_method(method, study.samples[0])
    design: dict[str, Any] = {
        "method": method,
        "alternative": alternative,
        "columns": study.columns,
        "covariates": tuple(study.samples[0].covariates),
        "weighted": weights is not None,
    }
    if isinstance(p, RandomizedResponse):
        posteriors, survey, excused = dice.resolve(study, p)
        return SurveyResult(
            **design, **_by_slope(posteriors, method, check, excused), survey=survey
        )
    if known is not None:
        return TTestResult(**design, **_by_labels(study, method, check))
    return TTestResult(**design, **_by_slope(study, method, check))


def _by_slope(
    study: Study, method: Method, check: bool, excused: Iterable[list[Sign]] | None = None
) -> dict[str, Any]:
    """The slope's part of a result. `excused` stands in for the usual signs."""

    def estimate(sample: Sample) -> tuple[Fit, Difference]:
        regression = regress(sample)
        return regression.fit, slope(regression, method)

    fits, found = zip(*study.each(estimate), strict=True)
    sample, fit = study.samples[0], fits[0]
    # The plot shows people as they would lie if all had average covariates.
    c, e = thinned(fit.c[0]), thinned(fit.e[0])
    x = mean(sample.x[0], sample.w) + fit.d[0, 0] * c + e
    fields = _fields(study, found, mean(sample.p[0], sample.w) + c, x)
    if check:
        # These come first, so that their arrays and those of the bounds take turns in memory.
        others = (
            [] if excused else list(map(in_residuals, fits, study.samples, strict=True))
        )
        allowed = study.each(bounds.allowed)
        ends = [bounds.ends(each, bounds.DIFFERENCE) for each in allowed]
        outcomes = [
            ({"the difference": each}, j) for each in ends for j in range(len(each.low))
        ]
        seen = list(
            excused
            or (
                [beyond_bounds(fit, each), *rest]
                for fit, each, rest in zip(fits, allowed, others, strict=True)
            )
        )
        fields["checked"] = verdict(
            seen, study.columns, lambda j: bounds.sentence(*outcomes[j])
        )
        fields["bounds"] = Bounds(**gather(ends, study.widths), columns=study.columns)
    return fields | {"n_known": None, "worth": None}


def _by_labels(study: Study, method: Method, check: bool) -> dict[str, Any]:
    """The true labels' part of a result."""
    sample = study.samples[0]
    fields = _fields(
        study,
        study.each(partial(labelled.difference, method=method)),
        thinned(sample.p[0]),
        thinned(sample.x[0]),
    )
    return fields | {"checked": labelled.check(study) if check else ()}


def _fields(
    study: Study, found: Sequence[Difference], p: Floats, x: Floats
) -> dict[str, Any]:
    """The fields of an unchecked result, whose plot shows these p and x."""
    fields, sample = gather(found, study.widths), study.samples[0]
    means = GroupMeans(fields.pop("mean1"), fields.pop("mean2"))
    if sample.cluster is None:
        fields["n_clusters"] = None
    points = p, sample.origin[0] + sample.unit[0] * x
    return fields | {"means": means, "points": points, "checked": (), "bounds": None}
