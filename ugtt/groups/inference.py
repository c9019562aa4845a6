"""The uncertain-group t-test."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ugtt import checks, student
from ugtt.checks import Floats
from ugtt.groups import sample
from ugtt.groups.adjusted import AdjustedDesign
from ugtt.groups.design import METHODS, Design, Fit, Method, extreme
from ugtt.groups.result import GroupMeans, Scatter, TTestResult
from ugtt.groups.sources import RandomizedResponse

#: Variation below this fraction of the largest |x| is rounding error.
ROUNDING = 4 * np.finfo(float).eps


def ttest(
    x: ArrayLike | pd.DataFrame,
    p: ArrayLike | RandomizedResponse,
    *,
    cluster: ArrayLike | None = None,
    covariates: ArrayLike | pd.DataFrame | Mapping[str, Any] | None = None,
    method: Method = "robust",
    alternative: student.Alternative = "two-sided",
    nan_policy: sample.NanPolicy = "raise",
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
    method
        ``"robust"`` uses the HC2 standard error with Bell-McCaffrey degrees of freedom, and
        allows the groups' variances to differ. For known groups it has Welch's t, with
        degrees of freedom that depend on the groups' sizes alone. ``"pooled"`` is an exact
        test of no difference for normal groups of equal variance, and is Student's test
        when every p is 0 or 1. ``"original"`` follows the talk of von Oertzen and
        colleagues (2020); it rejects too often, and is here for study.
    alternative
        ``"two-sided"``, ``"greater"`` (group 1 has the larger mean) or ``"less"``.
    nan_policy
        ``"raise"`` refuses missing values. ``"omit"`` drops incomplete rows, column by
        column, and counts them in ``n_dropped``.

    Returns
    -------
    TTestResult
        The estimate, its test and both group means. It prints as a short report.

    Raises
    ------
    ValueError
        If the data cannot be tested. The message gives the cause and the remedy.

    Notes
    -----
    All methods estimate the difference by the least-squares slope of x on p. That is
    unbiased if p is calibrated, and says nothing about the mean of x once the true group is
    known. The test can check neither. People, or else clusters, must be independent of
    each other. With covariates, p must be calibrated among people who share their values,
    so a covariate that predicts the group should have gone into p.

    Time and memory are proportional to the size of x, however large the clusters.

    References
    ----------
    Bell and McCaffrey (2002), Survey Methodology 28(2), 169-181.

    Examples
    --------
    >>> import ugtt
    >>> x = [4.1, 5.6, 3.9, 6.2, 5.0, 4.4, 6.8, 5.1, 5.9, 7.0]
    >>> p = [0.05, 0.1, 0.2, 0.35, 0.5, 0.55, 0.7, 0.8, 0.9, 1.0]
    >>> ugtt.ttest(x, p)
    Uncertain-group t-test (robust, two-sided)
      difference      1.945
      standard error  0.827
      95% interval    -0.219 to 4.110
      test            t(4.7) = 2.35, p = 0.0685
      group means     6.343 and 4.398
      people          10
    """
    checks.choice("method", method, METHODS)
    checks.choice("alternative", alternative, student.ALTERNATIVES)
    survey = None
    if isinstance(p, RandomizedResponse):
        checks.same_index(x=x, answers=p._labels, cluster=cluster)
        survey, p = p, p.probabilities
    outcomes, probabilities, complete = sample.read(x, p, nan_policy)
    structure = sample.read_structure(
        len(probabilities), cluster, covariates, nan_policy, x=x, p=p
    )
    _check_combination(method, structure, survey)
    columns, names = None, ["x"]
    if outcomes.ndim == 2:
        columns = tuple(x.columns if isinstance(x, pd.DataFrame) else range(len(outcomes)))
        names = [f"Column {name!r} of x" for name in columns]

    if complete and structure.complete:
        lines = [_estimate(outcomes, probabilities, structure, survey, method, names)]
    else:
        lines = [
            _estimate_complete_rows(column, probabilities, structure, survey, method, name)
            for column, name in zip(np.atleast_2d(outcomes), names, strict=True)
        ]
    summaries, scatters = zip(*lines, strict=True)
    found = summaries[0] if columns is None else _side_by_side(summaries)
    # One outcome gives Python's numbers, and a table gives arrays.
    real, whole = (float, int) if columns is None else (_read_only, _read_only)
    statistic = found.difference / found.stderr
    return TTestResult(
        difference=real(found.difference),
        stderr=real(found.stderr),
        statistic=real(statistic),
        df=real(found.df),
        pvalue=real(student.pvalue(statistic, found.df, alternative)),
        means=GroupMeans(real(found.mean1), real(found.mean2)),
        n=whole(found.n),
        n_dropped=whole(len(probabilities) - found.n),
        method=method,
        alternative=alternative,
        columns=columns,
        n_clusters=None if cluster is None else whole(found.clusters),
        covariates=structure.names,
        _scatters=scatters,
    )


class _Summary(NamedTuple):
    """The numbers of one outcome, or of several that share their rows."""

    difference: Any
    stderr: Any
    df: Any
    mean1: Any
    mean2: Any
    n: Any
    clusters: Any


def _side_by_side(summaries: Sequence[_Summary]) -> _Summary:
    """One summary, in which each number is an array with an entry per outcome."""
    fields = zip(*(np.broadcast_arrays(*each) for each in summaries), strict=True)
    return _Summary(*(np.concatenate(parts, axis=None) for parts in fields))


def _read_only(values: Any) -> Any:
    values.flags.writeable = False
    return values


def _check_combination(
    method: Method, structure: sample.Structure, survey: RandomizedResponse | None
) -> None:
    if structure.cluster is not None and method != "robust":
        raise ValueError(
            f"method={method!r} takes people to be independent, so it cannot allow for "
            "clusters. Use the default, method='robust'."
        )
    if structure.names and method == "original":
        raise ValueError(
            "method='original' has no form with covariates. Use the default, method='robust'."
        )
    if structure.names and survey is not None:
        raise ValueError(
            "Randomized response cannot be combined with covariates, since the prevalence "
            "may differ with them. Test each level of the covariate on its own."
        )


def _estimate_complete_rows(
    x: Floats,
    p: Floats,
    structure: sample.Structure,
    survey: RandomizedResponse | None,
    method: Method,
    name: str,
) -> tuple[_Summary, Scatter]:
    keep = ~(np.isnan(x) | np.isnan(p)) & structure.known()
    try:
        # The prevalence that matters is that among the people who are tested.
        survey = None if survey is None else survey._among(keep)
        p = p[keep] if survey is None else survey.probabilities
        return _estimate(x[keep], p, structure.among(keep), survey, method, [name])
    except ValueError as error:
        dropped = (
            f"{name}, without its incomplete rows ({(~keep).sum()}), cannot be tested."
        )
        raise ValueError(f"{dropped} {error}") from None


def _estimate(
    x: Floats,
    p: Floats,
    structure: sample.Structure,
    survey: RandomizedResponse | None,
    method: Method,
    names: list[str],
) -> tuple[_Summary, Scatter]:
    """Fit one complete outcome, or a row for each of several."""
    design = sample.usable_design(p, structure)
    low, high = extreme(np.minimum, x), extreme(np.maximum, x)
    # Squares of x could overflow or vanish; dividing by a power of two loses no digit.
    unit = np.ldexp(1.0, np.frexp(np.fmax(high, -low))[1] - 1)
    _refuse(
        high / unit - low / unit <= ROUNDING,
        names,
        "is constant, so there is no variation to compare. Check that it is the right column.",
    )
    # Measured from one of its own values, x keeps its digits however far it is shifted.
    origin = low / unit
    scaled = x / unit
    scaled -= origin
    fit = design.fit(scaled, out=scaled)
    variance = design.variance(method, fit, fit)
    if _any(variance * design.spread < ROUNDING):
        # Long sums of repeated values can leave a trace of an exact line. A refit removes it.
        trace = design.fit(fit.residuals)
        fit = Fit(fit.mean + trace.mean, fit.slope + trace.slope, trace.residuals)
        variance = design.variance(method, fit, fit)
    _refuse_without_variance(variance, fit.slope, design, method, names)

    mean2 = origin + fit.mean - design.mean * fit.slope
    clusters = len(p)
    if structure.cluster is not None:
        clusters = structure.cluster.max() + 1
        survey = None if survey is None else survey._in_clusters(structure.cluster)
    summary = _Summary(
        fit.slope * unit,
        variance**0.5 * unit,
        design.df(method),
        (mean2 + fit.slope) * unit,
        mean2 * unit,
        len(p),
        clusters,
    )
    return summary, Scatter(
        design.mean,
        design.centred,
        design.plain_spread,
        fit.residuals,
        unit,
        design.parameters,
        survey,
    )


def _refuse_without_variance(
    variance: Floats, slope: Floats, design: Design, method: Method, names: list[str]
) -> None:
    cause = (
        "has a variance estimate that is not positive under method='original', so the "
        "talk's t is undefined. Use the default, method='robust'."
        if method == "original"
        else "lies exactly on a straight line in p, so its standard error is zero. "
        "Check that it was measured, not computed from p."
    )
    noise = ROUNDING**2 * (1 + design.n * slope**2)
    if isinstance(design, AdjustedDesign):
        cause = (
            "is fitted exactly by p and the covariates, person by person or in every "
            "cluster, so its standard error is zero. Check that it is not a covariate itself."
        )
        noise = noise * 100 * design.parameters**2
    _refuse(variance * design.spread <= noise, names, cause)


def _refuse(bad: Any, names: list[str], cause: str) -> None:
    if _any(bad):
        raise ValueError(f"{names[bad.argmax()]} {cause}")


def _any(flags: Any) -> Any:
    return flags.any() if flags.ndim else flags  # On a single flag, `any` is slow.
