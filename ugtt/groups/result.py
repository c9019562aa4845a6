"""The result of an uncertain-group t-test, and how it reads."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd

from ugtt import checks, student, wording
from ugtt.checks import Floats
from ugtt.groups.design import Method
from ugtt.groups.sentence import sentence
from ugtt.groups.sources import RandomizedResponse

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

#: A report on more outcomes than this shows the first ones only.
MOST_REPORTED = 20


class GroupMeans(NamedTuple):
    """The estimated mean of each group."""

    group1: Any
    group2: Any


class Interval(NamedTuple):
    """The ends of an interval."""

    low: Any
    high: Any


class Scatter(NamedTuple):
    """The points around the lines of one or more outcomes that share their rows."""

    mean_p: Floats
    centred: Floats
    plain_spread: Floats
    #: In multiples of `unit`, with a row per outcome if there are several.
    residuals: Floats
    unit: Floats
    parameters: int
    survey: RandomizedResponse | None


@dataclass(frozen=True, repr=False, eq=False)
class TTestResult:
    """What :func:`ttest` found.

    Each number is a read-only array, with one entry per column, if x had two dimensions.
    """

    #: The estimated mean of group 1 minus that of group 2.
    difference: Any
    #: The standard error of the difference.
    stderr: Any
    #: The t statistic, ``difference / stderr``.
    statistic: Any
    #: Its degrees of freedom.
    df: Any
    #: The p-value. One below 1e-300 is given as 1e-300, never as zero.
    pvalue: Any
    #: The estimated means of group 1 and group 2, as a pair.
    means: GroupMeans
    #: The number of people used.
    n: Any
    #: The number of incomplete rows left out.
    n_dropped: Any
    #: The method that gave the standard error.
    method: Method
    #: The alternative hypothesis.
    alternative: student.Alternative
    #: The names of the columns of x, or None if it had one dimension.
    columns: tuple[Hashable, ...] | None
    #: The number of clusters, or None if people were taken as independent.
    n_clusters: Any
    #: The names of the covariates. The means are those at the covariates' means.
    covariates: tuple[str, ...]
    _scatters: tuple[Scatter, ...]

    @property
    def effect_size(self) -> Any:
        """The difference in within-group standard deviations; for known groups, Cohen's d.

        The variance within groups is the residual variance, less the part that is due to
        people's unknown groups. With covariates, it is that among people who share them.
        If nothing is left, the effect size is NaN: the sample is too small to tell, or the
        difference is too large for the assumptions to hold.
        """
        return self._shaped(self._sizes[0])

    @property
    def effective_n(self) -> Any:
        """How many independent people of known group would give this precision.

        It is N V / (p̄(1 − p̄)), where V is the variance that the covariates leave in p.
        With clusters, it is multiplied by the pooled over the clustered variance of the
        estimate. It holds for a small difference; a large one costs somewhat more.
        """
        return self._shaped(self._sizes[1])

    @cached_property
    def _sizes(self) -> Floats:
        parts = []
        for points, d, stderr in self._by_scatter(self.difference, self.stderr):
            n, unit = len(points.centred), np.ravel(points.unit)
            spread, split = (
                points.centred @ points.centred,
                points.mean_p * (1 - points.mean_p),
            )
            residual = np.square(points.residuals).sum(axis=-1) / (n - points.parameters)
            slope, pooled = d / unit, residual / spread
            doubt = np.maximum(split - points.plain_spread / n, 0)
            # On average slope² exceeds δ² by its own variance.
            within = residual - doubt * (slope**2 - pooled)
            effect = slope / np.sqrt(np.where(within > 0, within, np.nan))
            kept = 1 if self.n_clusters is None else pooled / (stderr / unit) ** 2
            parts.append(np.broadcast_arrays(effect, kept * spread / split))
        sizes = np.hstack(parts)
        sizes.flags.writeable = False
        return sizes

    def _by_scatter(self, *values: Any) -> Any:
        """Each scatter, with its outcomes' share of the values."""
        parts = (np.reshape(each, (len(self._scatters), -1)) for each in values)
        return zip(self._scatters, *parts, strict=True)

    def _shaped(self, values: Any) -> Any:
        return np.asarray(values).item() if self.columns is None else values

    def _require_one(self, what: str) -> None:
        if self.columns is not None:
            raise ValueError(
                f"{what} describes one outcome, but x was a table. Test one column of it."
            )

    def confidence_interval(self, confidence_level: float = 0.95) -> Interval:
        """The interval for the difference, as ``(low, high)``.

        It excludes zero exactly when ``pvalue < 1 - confidence_level``, so the interval of
        a one-sided test has one infinite end. With randomized response it allows for the
        estimated prevalence: it is then lopsided, and has no outer end if one group may be
        empty.
        """
        alpha = 1 - checks.level("confidence_level", confidence_level)
        critical = student.critical_value(alpha, self.df, self.alternative)
        if self._scatters[0].survey is None:
            margin = critical * self.stderr
            low, high = self.difference - margin, self.difference + margin
        else:
            parts = self._by_scatter(self.difference, self.stderr, critical)
            low, high = np.hstack([points.survey._widen(*rest) for points, *rest in parts])
        if self.alternative == "less":
            low = np.full_like(low, -np.inf)
        if self.alternative == "greater":
            high = np.full_like(high, np.inf)
        return Interval(self._shaped(low), self._shaped(high))

    def sentence(
        self, *, outcome: str = "outcome", groups: tuple[str, str] = ("group 1", "group 2")
    ) -> str:
        """The result in a sentence for a paper, with your names for x and the groups."""
        self._require_one("A sentence")
        if isinstance(groups, str) or len(groups) != 2:
            raise ValueError("groups must be two names, such as ('sons', 'daughters').")
        return sentence(self, outcome, groups)

    def plot(self, ax: "Axes | None" = None, *, outcome: str = "outcome x") -> "Figure":
        """Draw the people, the fitted line and both means, on `ax` or in a new figure.

        With covariates, both axes show what the covariates leave unexplained. Of more than
        5,000 people an evenly spaced selection is drawn. Returns the figure, which has
        ``savefig``. For a window, pass ``plt.gca()`` and call ``plt.show()``.
        """
        from ugtt.groups import plots

        self._require_one("A plot")
        return plots.plot_result(self, ax, outcome)

    def to_frame(self) -> pd.DataFrame:
        """The numbers as a table with a row per outcome, and the 95% interval."""
        low, high = self.confidence_interval()
        return pd.DataFrame(
            {
                "difference": self.difference,
                "stderr": self.stderr,
                "low": low,
                "high": high,
                "statistic": self.statistic,
                "df": self.df,
                "pvalue": self.pvalue,
                "mean1": self.means.group1,
                "mean2": self.means.group2,
                "n": self.n,
                "n_dropped": self.n_dropped,
                "effect_size": self.effect_size,
                "effective_n": self.effective_n,
            },
            index=list(self.columns or ["x"]),
        )

    def __repr__(self) -> str:
        lines = [f"Uncertain-group t-test ({self.method}, {self.alternative})"]
        if self.method == "original":
            lines.append("  This method rejects too often. Prefer the robust one.")
        table = self.to_frame()
        reports = [_describe(row) for row in table.head(MOST_REPORTED).itertuples()]
        if self.columns is None:
            lines += wording.rows(reports[0])
        else:
            shown = pd.DataFrame(reports, index=table.index[:MOST_REPORTED])
            lines.append(
                shown[["difference", "95% interval", "test", "people"]].to_string()
            )
        if len(table) > MOST_REPORTED:
            lines.append(f"... and {len(table) - MOST_REPORTED:,} more: see to_frame().")
        lines += wording.rows(self._adjustments())
        return "\n".join(lines)

    def _adjustments(self) -> dict[str, str]:
        found = {}
        if self.n_clusters is not None:
            ends = np.unique([np.min(self.n_clusters), np.max(self.n_clusters)])
            found["clusters"] = " to ".join(f"{end:,}" for end in ends)
        if self.covariates:
            found["covariates"] = ", ".join(self.covariates)
        if (survey := self._scatters[0].survey) and len(self._scatters) == 1:
            found["prevalence"] = (
                f"{survey.prevalence:.3f} (standard error {survey.prevalence_stderr:.3f}, "
                "allowed for in the interval)"
            )
        return found


def _describe(row: Any) -> dict[str, str]:
    """One outcome's report. Values in units of x show three digits of the standard error."""
    show = wording.formatter(row.stderr)
    dropped = f" ({row.n_dropped:,} incomplete left out)" if row.n_dropped else ""
    return {
        "difference": show(row.difference),
        "standard error": show(row.stderr),
        "95% interval": f"{show(row.low)} to {show(row.high)}",
        "test": wording.test(row.statistic, row.df, row.pvalue),
        "group means": f"{show(row.mean1)} and {show(row.mean2)}",
        "people": f"{row.n:,}{dropped}",
    }
