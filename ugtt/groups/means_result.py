"""What `group_means` found, and how it reads."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy import special
lazy from matplotlib.axes import Axes
lazy from matplotlib.figure import Figure

from ugtt import tdist, wording
from ugtt.groups.result import Analysis, Contrast, people
lazy from ugtt.groups import result_plots


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class GroupMeansResult(Analysis):
    """What :func:`group_means` found."""

    #: The estimated mean of each group, as a Series.
    means: "pd.Series[float]"
    #: Their standard errors. They are NaN if each cluster has its own level of a covariate.
    stderr: "pd.Series[float]"
    #: The degrees of freedom of those.
    mean_df: "pd.Series[float]"
    #: The ``down`` and ``up`` arms of their intervals, as in :class:`Contrast`.
    mean_arms: pd.DataFrame
    #: The covariance of the means, as a table.
    covariance: pd.DataFrame
    #: The F statistic of the test that all the means are equal.
    statistic: float
    #: Its two degrees of freedom.
    df: tuple[int, float]
    #: The ``low`` and ``high`` that calibration alone allows for each mean. None with true
    #: labels or no check.
    bounds: pd.DataFrame | None
    #: The :class:`Contrast` of each pair of groups, in the order of the columns.
    pairs: Mapping[tuple[Hashable, Hashable], Contrast]

    @property
    def pvalue(self) -> float:
        """The p-value of the test that all the means are equal."""
        return max(float(special.fdtrc(*self.df, self.statistic)), tdist.SMALLEST_PVALUE)

    def contrast(self, first: Hashable, second: Hashable) -> Contrast:
        """The mean of one group minus that of another, with no allowance for other tests."""
        if (first, second) in self.pairs:
            return self.pairs[first, second]
        if (second, first) not in self.pairs:
            raise ValueError(
                f"Name two different groups among {', '.join(map(repr, self.means.index))}, "
                f"not {first!r} and {second!r}."
            )
        found = self.pairs[second, first]
        b = found.bounds
        mirrored = b and replace(
            b,
            low=-b.high,
            high=-b.low,
            weighted=-b.weighted,
            stderr=b.stderr[::-1],
            df=b.df[::-1],
            allowance=b.allowance[::-1],
        )
        return replace(
            found, difference=-found.difference, arms=found.arms[::-1], bounds=mirrored
        )

    def contrasts(self) -> pd.DataFrame:
        """Every pair, with its 95% interval, and in ``holm`` a p-value that allows for all."""
        table = pd.DataFrame(
            [
                (*pair, c.difference, c.stderr, *c.confidence_interval(), c.df, c.pvalue)
                for pair, c in self.pairs.items()
            ],
            columns=[
                "first",
                "second",
                "difference",
                "stderr",
                "low",
                "high",
                "df",
                "pvalue",
            ],
        )
        rising = table["pvalue"].sort_values()
        holm = (rising * np.arange(len(rising), 0, -1)).cummax().clip(upper=1)
        return table.assign(holm=holm).set_index(["first", "second"])

    def to_frame(self) -> pd.DataFrame:
        """The means as a table, with their standard errors and 95% intervals."""
        low, high = tdist.interval(
            self.means, self.stderr, self.mean_df, 0.95, arms=self.mean_arms.to_numpy()
        )
        return pd.DataFrame(
            {"mean": self.means, "stderr": self.stderr, "low": low, "high": high}
        )

    def plot(self, ax: Axes | None = None, *, outcome: str = "outcome x") -> Figure:
        """Draw each mean with its 95% interval and bounds, on `ax` or in a new figure."""
        return result_plots.plot_means(ax, self.to_frame(), self.bounds, outcome)

    def __repr__(self) -> str:
        pairs, means = self.contrasts(), self.to_frame()
        show = wording.formatter(pairs["stderr"].min())

        def span(table: pd.DataFrame) -> list[str]:
            ends = table[["low", "high"]].to_numpy()
            return ["none" if np.isnan(a) else f"{show(a)} to {show(b)}" for a, b in ends]

        limits = {} if self.bounds is None else {"bounds": span(self.bounds)}
        first = pd.DataFrame(
            {"mean": means["mean"].map(show), "95% interval": span(means)} | limits
        )
        second = pd.DataFrame(
            {
                "difference": list(map(show, pairs["difference"])),
                "95% interval": span(pairs),
                "Holm's p": [f"{value:.3g}" for value in pairs["holm"]],
            },
            index=[f"{a} - {b}" for a, b in self.pairs],
        )
        df = f"{self.df[0]}, {wording.degrees(self.df[1])}"
        report = {
            "all equal": f"F({df}) = {self.statistic:.2f}, {wording.p_value(self.pvalue)}",
            "people": people(self.n, self.n_dropped, self.weighted),
        }
        if self.stderr.isna().any():
            report["no interval"] = "for a mean, since the covariates\nabsorb the clusters"
        kind = self.method if self.n_known is None else "true labels"
        sided = next(iter(self.pairs.values())).alternative
        lines = [f"Means of {len(means)} uncertain groups ({kind}, {sided})"]
        lines += wording.rows(report | self._design() | self._assumptions())
        return "\n\n".join(["\n".join(lines), first.to_string(), second.to_string()])
