"""A fitted seasonal trend, and how it reads."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
lazy from matplotlib.figure import Figure

from ugtt import checks, wording
from ugtt.trend import curve, sampler
lazy from ugtt.trend.plots import plot_fit


def days_from_middle(series: "pd.Series[float]", dates: "pd.Index[Any]") -> checks.Floats:
    """The model's time: days since the point midway between the first and last reading."""
    first, last = series.index[[0, -1]]
    return np.asarray((dates - first).days - (last - first).days / 2, dtype=float)


def middle_day(series: "pd.Series[float]") -> float:
    """That point's day of the year, with 1 January as day 1."""
    first, last = series.index[[0, -1]]
    whole, half = divmod((last - first).days, 2)
    return float((first + pd.Timedelta(days=whole)).day_of_year + half / 2)


@dataclass(frozen=True, repr=False, eq=False)
class SeasonalTrendFit:
    """What :func:`fit_seasonal_trend` found. Its draws have passed the convergence checks.

    ===================  ===============================================================
    Column of ``draws``  Meaning
    ===================  ===============================================================
    ``intercept``        The trend line's height midway between the first and last day.
    ``trend``            Its rise per year.
    ``amplitude``        The height of the first sinusoid's peak above the line.
    ``peak_day``         That peak's day of the year, with 1 January as 1. Draws near New
                         Year run below 1 or past 366, so that they stay together.
    ``sigma``, ``nu``    The scale and degrees of freedom of a day's fresh noise. The
                         default's noise is normal if the series is not daily: no ``nu``.
    ``ar1``              The share of a departure that lasts a day, if the model has spells.
    ``ar2``              With slow noise, what the day before yesterday adds to that.
    ``slow``             With slow noise, the SD of the seasons' levels.
    ``slow_ar1``         The share of a season's level that lasts into the next.
    ``period``           The period in days, if it was estimated.
    ``cos2``, ``sin2``   The second harmonic's coefficients, if there is one; and so on.
    ===================  ===============================================================
    """

    #: The posterior draws, one per row, with the four chains one after another.
    draws: pd.DataFrame
    #: The observed values, in order of date. A month's value is dated to its middle.
    series: "pd.Series[float]"
    #: The model of the errors.
    errors: str
    #: The number of sinusoids.
    harmonics: int
    #: The number of values in the likelihood. With spells, their past must be observed.
    n: int
    #: The share of the sampler's proposals that it accepted.
    acceptance: float
    #: Each parameter's effective sample size in bulk and tails, and its R-hat.
    diagnostics: pd.DataFrame

    def summary(self, probability: float = 0.95) -> pd.DataFrame:
        """A row per parameter, and these columns.

        ``mean`` and ``sd``; ``hdi_low`` and ``hdi_high``, the ends of the shortest interval
        with this probability; ``p_positive``, the share of draws above zero; and the
        diagnostics ``ess``, ``ess_tail`` and ``r_hat``.
        """
        probability = checks.level("probability", probability)
        low, high = sampler.hdi(self.draws.to_numpy().T, probability).T
        return pd.DataFrame(
            {
                "mean": self.draws.mean(),
                "sd": self.draws.std(),
                "hdi_low": low,
                "hdi_high": high,
                "p_positive": (self.draws > 0).mean(),
            }
        ).join(self.diagnostics)

    def curves(self, count: int = 20) -> pd.DataFrame:
        """The curves of widely separated draws: a column each, and a row for every day."""
        count = checks.count("count", count, 1, 1000)
        dates = pd.date_range(self.series.index[0], self.series.index[-1])
        x = days_from_middle(self.series, dates)
        rows = np.linspace(0, len(self.draws) - 1, count).astype(int)
        values = [self._curve(draw, x) for draw in self.draws.iloc[rows].to_dict("records")]
        return pd.DataFrame(np.transpose(values), index=dates, columns=rows)

    def residuals(self) -> "pd.Series[float]":
        """Departures from the posterior mean curve, for every day, with NaN in the gaps.

        The mean is taken over 200 widely separated draws.
        """
        return self.series - self.curves(200).mean(axis=1)

    def yearly(self) -> pd.DataFrame:
        """Each calendar year's ``mean``, and the trend's ``line`` with its 95% band.

        The seasons are taken out first, so that a missing summer does not cool its year.
        A year with under half as many values as the usual one is left out. The curve
        follows typical days, so the line is moved to run through the mean.
        """
        x = days_from_middle(self.series, self.series.index) / curve.YEAR
        curves, line = self.curves(200), self.draws[["intercept", "trend"]].to_numpy()
        intercept, trend = line[curves.columns].mean(axis=0)
        waves = curves.mean(axis=1)[self.series.index] - intercept - trend * x
        values = pd.DataFrame({"mean": self.series - waves, "x": x})
        years = values.groupby(pd.DatetimeIndex(self.series.index).year.rename("year"))
        table = years.mean()[years.size() >= years.size().median() / 2]
        lines = line[:, :1] + line[:, 1:] * table.pop("x").to_numpy()
        lines += table["mean"].mean() - lines.mean()
        low, high = np.quantile(lines, [0.025, 0.975], axis=0)
        return table.assign(line=lines.mean(axis=0), low=low, high=high)

    def plot(self, label: str | None = None) -> Figure:
        """Draw the yearly means with the trend's band; the series; and each posterior.

        The label of the vertical axes defaults to the name of the series.
        """
        if label is None:
            label = "value" if self.series.name is None else str(self.series.name)
        tables = self.yearly(), self.series, self.curves(), self.draws, self.summary()
        return plot_fit(*tables, self.errors, label)

    def _curve(self, draw: dict[Any, float], x: checks.Floats) -> Any:
        period = draw.get("period", curve.YEAR)
        phase = 2 * np.pi * (draw["peak_day"] - middle_day(self.series)) / period
        further = [f"{f}{k}" for k in range(2, self.harmonics + 1) for f in ("cos", "sin")]
        coefficients = [
            draw["amplitude"] * np.cos(phase),
            draw["amplitude"] * np.sin(phase),
            *(draw[name] for name in [*further, "intercept", "trend"]),
        ]
        return curve.design(x, period, self.harmonics) @ coefficients

    def __repr__(self) -> str:
        trend = self.summary().loc["trend"].to_dict()
        show = wording.formatter(trend["sd"], digits=2)
        p = trend["p_positive"]
        chance = "above 0.99" if p > 0.99 else "below 0.01" if p < 0.01 else f"{p:.2f}"
        first, last = self.series.index[[0, -1]]
        days = days_from_middle(self.series, self.series.index)
        kind = "slow noise" if self.errors == "slow" else f"{self.errors} errors"
        report = {
            "trend per year": show(trend["mean"]),
            "95% HDI": f"{show(trend['hdi_low'])} to {show(trend['hdi_high'])}",
            "P(trend > 0)": chance,
            "days"
            if len(curve.followers(days))
            else "values": f"{self.n:,}, from {first:%Y-%m-%d} to {last:%Y-%m-%d}",
        }
        return "\n".join([f"Seasonal trend ({kind})", *wording.rows(report)])
