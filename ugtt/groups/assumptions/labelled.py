"""Checks of the two assumptions, on people whose true groups are known."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
lazy from matplotlib.axes import Axes
lazy from matplotlib.figure import Figure

from ugtt import checks, tdist, wording
from ugtt.checks import Floats
from ugtt.groups import data, encoding
from ugtt.groups.assumptions.prediction import middle_ranks
from ugtt.groups.regression import regress
from ugtt.groups.ttest import ttest
from ugtt.tdist import Interval
lazy from ugtt.groups import result_plots


@dataclass(frozen=True, repr=False, eq=False)
class Check:
    """A slope on p, tested against the value that :func:`ttest` assumes."""

    _TITLE: ClassVar[str] = "Direct effect of p on x, given the group"

    #: The estimated slope.
    slope: float
    #: The value that it has if the assumption holds.
    assumed: float
    #: Its robust standard error.
    stderr: float
    #: The degrees of freedom.
    df: float
    #: The number of people used.
    n: int
    #: The number left out, because their group or another value is missing.
    n_dropped: int
    #: The interval's arms, as in :class:`Contrast`.
    arms: Any

    @property
    def statistic(self) -> float:
        """The t statistic of the slope against the assumed value."""
        return (self.slope - self.assumed) / self.stderr

    @property
    def pvalue(self) -> float:
        """The two-sided p-value. A large one does not show that the assumption holds."""
        return float(tdist.pvalue(self.statistic, self.df, "two-sided", self.arms))

    def confidence_interval(self, confidence_level: float = 0.95) -> Interval:
        """The slopes that the data leave open, as ``(low, high)``."""
        ends = tdist.interval(
            self.slope, self.stderr, self.df, confidence_level, arms=self.arms
        )
        return Interval(*map(float, ends))

    def __repr__(self) -> str:
        show = wording.formatter(self.stderr)
        report = {
            "slope": f"{show(self.slope)} (assumed: {self.assumed:g})",
            "95% interval": " to ".join(map(show, self.confidence_interval())),
            "test": wording.test(self.statistic, self.df, self.pvalue),
            "people": f"{self.n:,} of {self.n + self.n_dropped:,}",
        }
        return "\n".join([self._TITLE, *wording.rows(report)])


@dataclass(frozen=True, repr=False, eq=False)
class Calibration(Check):
    """A :class:`Check` of the true group on p, with a reliability table."""

    _TITLE: ClassVar[str] = "Calibration of p"

    #: A row per bin of p, with ``people``, their ``mean_p``, the ``share`` in group 1, and the
    #: ``low`` and ``high`` end of its 95% Wilson interval, which ignores clusters.
    table: pd.DataFrame

    def plot(self, ax: Axes | None = None) -> Figure:
        """Draw the reliability plot, on `ax` or in a new figure."""
        return result_plots.plot_calibration(ax, self.table)


def check_calibration(
    p: ArrayLike,
    group: ArrayLike,
    *,
    cluster: ArrayLike | None = None,
    covariates: Any = None,
    weights: ArrayLike | None = None,
    real: ArrayLike = (),
    bins: int = 5,
) -> Calibration:
    """Test whether the true chance of group 1 rises one for one with p.

    Parameters
    ----------
    p, cluster, covariates, weights, real
        As for :func:`ttest`, with p as numbers. Incomplete rows are left out and counted.
    group
        1 for group 1, 0 for group 2, and NaN where it is not known. Who is known may depend
        on p, but not on the group or the outcome.
    bins
        The most rows for the reliability table. They hold about equally many people.

    Returns
    -------
    Calibration
        Its slope is the factor by which miscalibration multiplies the estimated difference.
        Probabilities that are all too high by the same amount show in the table only: they
        move both means, but not their difference.

    Notes
    -----
    The standard error is never taken below the one that calibrated p implies. Otherwise a
    confident classifier that happens to make no mistake would be rejected for it.
    """
    bins = checks.count("bins", bins, 1, 1000)
    truth = _groups(group)
    checks.same_index(p=p, group=group)
    _same_length(checks.numbers("p", p), truth)
    (sample,) = data.read(
        group,
        p,
        cluster=cluster,
        covariates=covariates,
        weights=weights,
        real=real,
        nan_policy="omit",
    ).samples
    (truth,), values = sample.x, sample.p[0]
    _, fit, sandwich, (g,) = regress(sample)
    if np.array_equal(values, truth):
        raise ValueError(
            "p equals the true group for everyone, so there is nothing to check."
        )
    robust = np.square(sandwich.scores(g, fit.e)).sum()
    implied = fit.a[0] ** 2 @ (values * (1 - values))
    return Calibration(
        slope=fit.d.item(),
        assumed=1.0,
        stderr=float(max(robust, implied, np.finfo(float).eps ** 2) ** 0.5),
        df=sandwich.df(g),
        n=sample.n,
        n_dropped=sample.n_dropped,
        arms=[1.0, 1.0],
        table=_reliability(values, truth, sample.w, bins),
    )


def check_direct_effect(
    x: ArrayLike,
    p: ArrayLike,
    group: ArrayLike,
    *,
    cluster: ArrayLike | None = None,
    covariates: Any = None,
    weights: ArrayLike | None = None,
    real: ArrayLike = (),
) -> Check:
    """Test whether p still predicts x among people of the same true group.

    Parameters
    ----------
    x, p, cluster, covariates, weights, real
        As for :func:`ttest`, with one outcome and p as numbers. Incomplete rows are left
        out and counted.
    group
        As for :func:`check_calibration`.

    Returns
    -------
    Check
        Its slope is the direct effect, in units of x from p = 0 to p = 1: the amount that
        it adds to the estimated difference. It is taken to be one straight line in both
        groups. Compare its interval with the tipping point from :func:`sensitivity`.
    """
    truth = _groups(group)
    checks.same_index(x=x, p=p, group=group)
    _same_length(checks.numbers("p", p), truth)
    named = encoding.columns("covariate", covariates)
    found = ttest(
        x,
        p,
        cluster=cluster,
        covariates={**named, "the true group": truth},
        weights=weights,
        real=real,
        check=False,
        nan_policy="omit",
    )
    found.require_one("The check")
    return Check(
        found.difference, 0.0, found.stderr, found.df, found.n, found.n_dropped, found.arms
    )


def _groups(group: ArrayLike) -> Floats:
    truth = checks.zero_or_one("group", group, "1 for group 1 and 0 for group 2")
    if not ((truth == 0).any() and (truth == 1).any()):
        raise ValueError(
            "group must include known members of both groups, coded 1 and 0. "
            "Find the true group of more people."
        )
    return truth


def _same_length(p: Floats, truth: Floats) -> None:
    if p.shape != truth.shape:
        raise ValueError(
            f"p has shape {p.shape}, but group has {len(truth)} rows. Give one row per "
            "person in both, with NaN where the group is not known."
        )


def _reliability(p: Floats, truth: Floats, w: Floats, bins: int) -> pd.DataFrame:
    # Binning by middle rank keeps tied probabilities together.
    place = np.unique(middle_ranks(p) * bins // len(p), return_inverse=True)[1]
    people, total = np.bincount(place), np.bincount(place, w)
    mean_p, share = np.bincount(place, w * p) / total, np.bincount(place, w * truth) / total
    critical = tdist.critical_value(0.05, np.inf, "two-sided")
    low, high = np.clip(
        tdist.wilson(share, total**2 / np.bincount(place, w**2), critical), 0, 1
    )
    return pd.DataFrame(
        {"people": people, "mean_p": mean_p, "share": share, "low": low, "high": high}
    )
