"""What the estimators of a difference found, and how it reads."""

import math
import textwrap
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
lazy from matplotlib.axes import Axes
lazy from matplotlib.figure import Figure

from ugtt import tdist, wording
from ugtt.checks import Floats
from ugtt.tdist import Interval
lazy from ugtt.groups import result_plots

#: A report on more outcomes than this shows the first ones only.
MOST_REPORTED = 20
MOST_POINTS = 5000


class GroupMeans(NamedTuple):
    """The estimated mean of each group."""

    group1: Any
    group2: Any


def thinned(values: Floats) -> Floats:
    """A copy of the values, or of an evenly spaced selection if they are too many to plot."""
    if len(values) <= MOST_POINTS:
        return values.copy()
    return values.take(np.linspace(0, len(values) - 1, MOST_POINTS).round().astype(np.intp))


def gather(records: Sequence[Any], widths: Sequence[int] | None) -> dict[str, Any]:
    """The fields of records that cover this many outcomes each, as read-only arrays.

    Without widths, x had one dimension, and the fields are Python's numbers.
    """
    if widths is None:
        return {
            name: np.asarray(value).squeeze().tolist()
            for name, value in records[0]._asdict().items()
        }
    fields = {}
    for name, values in zip(records[0]._fields, zip(*records, strict=True), strict=True):
        parts = zip(values, widths, strict=True)
        fields[name] = _shaped(
            np.concatenate([v if np.ndim(v) else [v] * k for v, k in parts])
        )
    return fields


def _shaped(values: Any) -> Any:
    if not np.ndim(values):
        return float(values)
    values.flags.writeable = False
    return values


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Bounds:
    """What :func:`bounds` found.

    Each number is a read-only array, with one entry per column, if x had two dimensions.
    """

    #: The smallest difference that calibrated probabilities allow.
    low: Any
    #: The largest.
    high: Any
    #: The difference of the means weighted by p and by 1 − p. It lies within the bounds, and
    #: is right if x says nothing about the group once p is known.
    weighted: Any
    #: The standard errors of the two ends.
    stderr: Any
    #: Their degrees of freedom.
    df: Any
    #: How far the interval moves each end outwards, because a sample flatters the bounds.
    allowance: Any
    #: The number of people used.
    n: Any
    #: The number of rows left out.
    n_dropped: Any
    #: The names of the columns of x, or None if it had one dimension.
    columns: tuple[Hashable, ...] | None = None

    def confidence_interval(self, confidence_level: float = 0.95) -> Interval:
        """An interval that holds the whole range, and so the difference, as ``(low, high)``."""
        down, up = np.transpose(
            tdist.interval(
                np.asarray(self.allowance),
                np.asarray(self.stderr),
                self.df,
                confidence_level,
            ).high
        )
        return Interval(_shaped(self.low - down), _shaped(self.high + up))

    def to_frame(self) -> pd.DataFrame:
        """The numbers as a table with a row per outcome, and the 95% interval."""
        ends = dict(
            zip(["interval_low", "interval_high"], self.confidence_interval(), strict=True)
        )
        numbers = {"low": self.low, "high": self.high, **ends, "weighted": self.weighted}
        return pd.DataFrame(numbers | {"n": self.n}, index=list(self.columns or ["x"]))

    def __repr__(self) -> str:
        title = "Bounds on the difference, by calibration alone"
        if self.columns is not None:
            return f"{title}\n{self.to_frame().to_string(max_rows=MOST_REPORTED)}"
        show = wording.formatter(max(self.stderr))
        report = {
            "bounds": f"{show(self.low)} to {show(self.high)}",
            "95% interval": " to ".join(map(show, self.confidence_interval())),
            "weighted": show(self.weighted),
            "people": people(self.n, self.n_dropped),
        }
        return "\n".join([title, *wording.rows(report)])


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Contrast:
    """The difference between two groups' means, and its test."""

    #: The estimated mean of group 1 minus that of group 2.
    difference: Any
    #: The standard error of the difference.
    stderr: Any
    #: The degrees of freedom.
    df: Any
    #: How many times as far as a plain t interval this one reaches below the estimate, and
    #: above it. The p-value allows for the same. Both are 1 except with the default method.
    arms: Any
    #: The alternative hypothesis.
    alternative: tdist.Alternative
    #: What calibration alone allows, as :class:`Bounds`. None with true labels or no check.
    bounds: Bounds | None

    @cached_property
    def statistic(self) -> Any:
        """The t statistic, ``difference / stderr``."""
        return _shaped(self.difference / self.stderr)

    @cached_property
    def pvalue(self) -> Any:
        """The p-value. One below 1e-300 is given as 1e-300, never as zero."""
        return _shaped(tdist.pvalue(self.statistic, self.df, self.alternative, self.arms))

    def confidence_interval(self, confidence_level: float = 0.95) -> Interval:
        """The interval for the difference, as ``(low, high)``.

        It excludes zero exactly when ``pvalue < 1 - confidence_level``, so the interval of
        a one-sided test has one infinite end. With randomized response it allows for the
        estimated prevalence: it is then lopsided, and has no outer end if one group may be
        empty.
        """
        return Interval(*map(_shaped, self._ends(confidence_level)))

    def _ends(self, confidence_level: float) -> tuple[Any, Any]:
        return tdist.interval(
            self.difference,
            self.stderr,
            self.df,
            confidence_level,
            self.alternative,
            self.arms,
        )

    def _reports(self) -> list[dict[str, str]]:
        """A report per outcome. Values in units of x show three digits of the standard error."""
        limits = (self.bounds.low, self.bounds.high) if self.bounds else (0, 0)
        numbers = self.difference, self.stderr, *self.confidence_interval(), *limits
        table = np.c_[np.broadcast_arrays(*numbers, self.statistic, self.df, self.pvalue)]
        reports = []
        for d, stderr, low, high, least, most, *test in table.reshape(-1, 9)[
            :MOST_REPORTED
        ]:
            show = wording.formatter(stderr)
            limit = {"bounds": f"{show(least)} to {show(most)}"} if self.bounds else {}
            reports.append(
                {
                    "difference": show(d),
                    "standard error": show(stderr),
                    "95% interval": f"{show(low)} to {show(high)}",
                    **limit,
                    "test": wording.test(*test),
                }
            )
        return reports

    def __repr__(self) -> str:
        return "\n".join(
            [f"Contrast ({self.alternative})", *wording.rows(self._reports()[0])]
        )


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Analysis:
    """Who was analysed, and what was checked."""

    #: The number of people used.
    n: Any
    #: The number of rows left out, as incomplete or of weight 0.
    n_dropped: Any
    #: The number of clusters, or None if people were taken as independent.
    n_clusters: Any
    #: The number of true labels, or None without ``known``.
    n_known: Any
    #: How many labels on their own each of those is worth, or None without ``known``.
    worth: Any
    #: The names of the covariates. The means are those at the covariates' means.
    covariates: tuple[str, ...]
    #: Whether sampling weights were used.
    weighted: bool
    #: The method that gave the standard error.
    method: str
    #: The names of the checks that the data passed; empty with ``check=False``.
    checked: tuple[str, ...]

    def _design(self) -> dict[str, str]:
        found = {}
        for label, counts in [("clusters", self.n_clusters), ("true labels", self.n_known)]:
            if counts is not None:
                ends = np.unique([np.min(counts), np.max(counts)])
                found[label] = " to ".join(f"{end:,}" for end in ends)
        if isinstance(self.worth, float):
            found["true labels"] += f", worth {self.n_known * self.worth:,.0f} on their own"
        if self.covariates:
            found["covariates"] = ", ".join(self.covariates)
        return found | ({"weights": "sampling weights"} if self.weighted else {})

    def _assumptions(self) -> dict[str, str]:
        if self.n_known is not None:
            if not self.checked:
                return {"unchecked": "that the labels are a random subset"}
            return {
                "checked": "random labels",
                "cannot check": "labels chosen by their group",
            }
        if not self.checked:
            return {"unchecked": "calibration, and no direct effect"}
        skipped = {} if "clues" in self.checked else {"not checked": "the clues behind p"}
        return {
            "checked": textwrap.fill(", ".join(self.checked), 30),
            **skipped,
            "cannot check": "calibration;\na straight direct effect",
        }


def people(n: int, dropped: int, weighted: bool = False) -> str:
    """The people who were used, for a report."""
    why = "incomplete or weightless" if weighted else "incomplete"
    return f"{n:,} ({dropped:,} {why} left out)" if dropped else f"{n:,}"


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class TTestResult(Contrast, Analysis):
    """What :func:`ttest` found.

    Each number is a read-only array, with one entry per column, if x had two dimensions.
    """

    #: The estimated means of group 1 and group 2, as a pair.
    means: GroupMeans
    #: The difference in within-group standard deviations; for known groups, Cohen's d.
    #: The variance within groups is the residual variance, less the part that is due to
    #: people's unknown groups. With covariates, it is that among people who share them.
    #: If nothing is left, the effect size is NaN: the sample is too small to tell, or the
    #: difference is too large for the assumptions to hold.
    effect_size: Any
    #: How many independent people of known group would give this precision. It is the variance
    #: within groups, over p̄(1 − p̄) times the variance of the estimate. For a small difference
    #: and independent people that is N V / (p̄(1 − p̄)), where V is the variance that the
    #: covariates leave in p. A large difference lowers it. It takes the groups to be equally
    #: variable, is as rough as the effect size, and is 0 where that is NaN.
    effective_n: Any
    #: The names of the columns of x, or None if it had one dimension.
    columns: tuple[Hashable, ...] | None
    #: The ``p`` and ``x`` that :meth:`plot` draws.
    points: tuple[Floats, Floats]

    def require_one(self, what: str) -> None:
        """Refuse a result for several outcomes.

        :meta private:
        """
        if self.columns is not None:
            raise ValueError(
                f"{what} describes one outcome, but x was a table. Test one column of it."
            )

    def sentence(
        self, *, outcome: str = "outcome", groups: tuple[str, str] = ("group 1", "group 2")
    ) -> str:
        """The result in a sentence for a paper, with your names for x and the groups."""
        self.require_one("A sentence")
        if isinstance(groups, str) or len(groups) != 2:
            raise ValueError("groups must be two names, such as ('sons', 'daughters').")
        show = wording.formatter(self.stderr, digits=2)
        low, high = self.confidence_interval()
        pvalue = (
            "< .001" if self.pvalue < 0.001 else f"= {self.pvalue:.3f}".replace("0.", ".")
        )
        if self.alternative != "two-sided":
            pvalue += f" (one-sided, {groups[0]} {self.alternative})"
        size = f", standardised difference {self.effect_size:.2f}"
        limits = self.bounds and (
            " If the probabilities are calibrated but have a direct effect, the difference "
            f"may lie anywhere from {show(self.bounds.low)} to {show(self.bounds.high)}."
        )
        return (
            f"An uncertain-group t-test ({'; '.join(self._details())}) estimated the mean "
            f"{outcome} at {show(self.means.group1)} for {groups[0]} and "
            f"{show(self.means.group2)} for {groups[1]}, a difference of "
            f"{show(self.difference)}, 95% CI [{show(low)}, {show(high)}], "
            f"{wording.t_statistic(self.statistic, self.df)}, p {pvalue}"
            f"{'' if math.isnan(self.effect_size) else size}.{limits or ''}"
        )

    def _details(self) -> list[str]:
        kind = self.method.removeprefix("skew-") if self.n_clusters is None else "CR2"
        how = f"{kind} standard error"
        if self.n_known is not None:
            how = f"augmented inverse-probability weighting of {self.n_known:,} true labels"
        details = [
            how + ", allowing for skew" * (self.method == "skew-robust"),
            f"N = {self.n:,}",
        ]
        if self.n_clusters is not None:
            details[1] += f" in {self.n_clusters:,} clusters"
        optional = {
            f"{self.n_dropped:,} {'' if self.weighted else 'incomplete '}left out": self.n_dropped,
            f"effective N = {self.effective_n:,.0f}": self.effective_n,
            f"adjusted for {', '.join(self.covariates)}": self.covariates,
            "with sampling weights": self.weighted,
            "assumptions unchecked": not self.checked,
        }
        return details + [text for text, applies in optional.items() if applies]

    def plot(self, ax: Axes | None = None, *, outcome: str = "outcome x") -> Figure:
        """Draw the people, both means and the slope's line, on `ax` or in a new figure.

        With covariates, the slope's plot shows what they leave unexplained. Of more than
        5,000 people an evenly spaced selection is drawn. Returns the figure, which has
        ``savefig``. For a window, pass ``plt.gca()`` and call ``plt.show()``.
        """
        self.require_one("A plot")
        line = self.n_known is None
        adjusted = ", adjusted" if self.covariates and line else ""
        return result_plots.plot_people(
            ax, *self.points, self.n, self.means, line, outcome, adjusted
        )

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
        kind = self.method if self.n_known is None else "true labels"
        lines = [f"Uncertain-group t-test ({kind}, {self.alternative})"]
        if self.method == "original":
            lines.append("  This method rejects too often. Prefer the default.")
        table, reports = self.to_frame(), self._reports()
        for report, (_, row) in zip(reports, table.iterrows(), strict=False):
            show = wording.formatter(row["stderr"])
            report["group means"] = f"{show(row['mean1'])} and {show(row['mean2'])}"
            report["people"] = people(int(row["n"]), int(row["n_dropped"]), self.weighted)
        if self.columns is None:
            if self.bounds:
                slack = 1e-9 * self.stderr
                inside = (
                    self.bounds.low - slack <= self.difference <= self.bounds.high + slack
                )
                reports[0]["bounds"] += "\nby calibration alone" + (
                    "" if inside else ";\nthe estimate overshoots them"
                )
            lines += wording.rows(reports[0])
        else:
            shown = pd.DataFrame(reports, index=table.index[:MOST_REPORTED])
            lines.append(shown.drop(columns=["standard error", "group means"]).to_string())
        if len(table) > MOST_REPORTED:
            lines.append(f"... and {len(table) - MOST_REPORTED:,} more: see to_frame().")
        return "\n".join(lines + wording.rows(self._design() | self._assumptions()))
