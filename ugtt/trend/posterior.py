"""The posterior density of the seasonal trend, in coordinates where it is nearly normal.

A point holds, in order: the cosine and sine coefficient of each harmonic; the intercept; the
trend; log(σ(ν + 1)/ν); log(ν − 1); artanh of the AR(1) coefficient, if there is one; and the
period, if it is estimated. The series is standardised first, so no prior depends on its units.
"""

from typing import Any

import numpy as np
import scipy
from scipy import special

from ugtt.checks import Floats
from ugtt.trend import curve, daily

# The constants of the post's priors.
PRECISION, GAMMA, MEAN_EXCESS = 1e-12, 0.001, 29

#: With more days than this equal to the one before, the posterior collapses onto a random walk.
MOST_TIES = 2 / 3

#: Residuals computed at a time: few enough to stay in the processor's cache.
BLOCK = 100_000

#: Days that share a logarithm. Their product overflows only if they average 10⁹ scales off.
BUNDLE = 16


class Posterior:
    """The posterior given values y on days x, which are sorted and centred."""

    def __init__(
        self, x: Floats, y: Floats, *, ar1: bool, harmonics: int, estimate_period: bool
    ) -> None:
        self.x, self.ar1, self.harmonics = x, ar1, harmonics
        self.estimate_period = estimate_period
        self.size = 2 * harmonics + 2
        # The likelihood levels off as ν grows, which gives log(ν − 1) a long tail.
        self.long = (self.size + 1,)
        self.today = curve.followers(x) if ar1 else np.arange(len(x))
        if len(self.today) < daily.FEWEST_VALUES:
            raise ValueError(
                f"errors='ar1' needs {daily.FEWEST_VALUES} days whose previous day is "
                f"observed, but series has {len(self.today)}. If the readings are so far "
                "apart that they are unrelated, use errors='independent'."
            )
        if ar1 and (ties := np.mean(y[self.today] == y[self.today - 1])) > MOST_TIES:
            raise ValueError(
                f"{ties:.0%} of the values equal the day before's, so the fresh noise has no "
                "scale. This model needs a finer scale of measurement, and gaps left unfilled."
            )
        self.period = curve.best_period(x, y, harmonics) if estimate_period else curve.YEAR
        self.columns = curve.design(x, self.period, harmonics)
        used = self.columns[self.today]
        if np.linalg.cond(used / abs(self.columns).max(axis=0)) > 1e4:
            raise ValueError(
                "The dates cover too little of the year to estimate its cycle. Give days "
                "from every season, or ask for fewer harmonics."
            )
        self.centre = float(np.median(y))
        rough = curve.resistant_fit(self.columns, y - self.centre)
        self.unit = curve.spread(y - self.centre - self.columns @ rough)
        if self.unit <= 1e-9 * curve.spread(y):
            raise ValueError(
                "series lies exactly on a trend and a cycle, so its noise has no scale. "
                "Give the measurements, not values that were fitted to them."
            )
        self.y, self.rough = (y - self.centre) / self.unit, rough / self.unit
        table = np.column_stack([self.y, self.columns])
        lags = (0, 1) if ar1 else (0,)
        self._lagged = np.vstack([table[self.today - lag].T for lag in lags])

    def guess(self) -> tuple[Floats, Floats]:
        """A rough centre and covariance, from a resistant regression."""
        today, n = self.today, len(self.today)
        residuals = self.y - self.columns @ self.rough
        slopes = self.columns
        if self.estimate_period:
            nudged = curve.design(self.x, self.period + 1e-4, self.harmonics)
            slopes = np.column_stack([slopes, (nudged - slopes) @ self.rough / 1e-4])
        phi = 0.0
        if self.ar1:
            phi = float(np.clip(curve.persistence(residuals, today), -0.99, 0.99))
        sigma = curve.spread(residuals[today] - phi * residuals[today - 1])
        slopes = slopes[today] - phi * slopes[today - 1]

        centre = [*self.rough, np.log(1.1 * sigma), 2.0]
        variances = [1 / n, 1 / (1 + n / 100)]
        if self.ar1:
            centre.append(np.arctanh(phi))
            variances.append(1 / (n * (1 - phi**2)))
        covariance = scipy.linalg.block_diag(
            sigma**2 * np.linalg.inv(slopes.T @ slopes), np.diag(variances)
        )
        if self.estimate_period:
            centre.append(self.period)
            order = [*range(self.size), *range(self.size + 1, len(centre)), self.size]
            covariance = covariance[np.ix_(order, order)]
        return np.array(centre), covariance

    def log_density(self, points: Floats) -> Floats:
        """The log posterior at each row, up to a constant and but for a factor 1/amplitude.

        That factor, the Jacobian of the first harmonic, has a pole: the sampler supplies it.
        """
        with np.errstate(all="ignore"):  # Points far out in the tails overflow.
            beta, sigma, nu, phi, period = self._unpack(points)
            tau, n = sigma**-2, len(self.today)
            likelihood = -n * (special.betaln(nu / 2, 0.5) + np.log(nu) / 2 + np.log(sigma))
            likelihood -= (nu + 1) / 2 * self._misfit(beta, sigma * nu**0.5, phi, period)
            vague = np.column_stack([beta[:, 2:-1], beta[:, -1] / curve.YEAR])
            prior = (
                -PRECISION / 2 * (vague**2).sum(axis=1)
                + GAMMA * (np.log(tau) - tau)
                + points[:, self.size + 1]
                - (nu - 1) / MEAN_EXCESS
                + np.log1p(-(phi**2))
            )
            total = likelihood + prior
        allowed = (curve.PERIODS[0] < period) & (period < curve.PERIODS[1])
        return np.asarray(np.where(allowed & np.isfinite(total), total, -np.inf))

    def parameters(self, points: Floats) -> dict[str, Floats]:
        """The parameters in the series' units. thresh is the peak, in days from x = 0."""
        beta, sigma, nu, phi, period = self._unpack(points)
        beta = beta * self.unit
        wave = beta[:, 0] + 1j * beta[:, 1]
        # Cut the circle opposite the mean direction, so that a peak is never split in two.
        direction = np.mean(wave / abs(wave))
        phase = np.angle(direction) + np.angle(wave / direction)
        named = {
            "intercept": beta[:, -2] + self.centre,
            "trend": beta[:, -1],
            "amplitude": abs(wave),
            "thresh": phase * period / (2 * np.pi),
            "sigma": sigma * self.unit,
            "nu": nu,
        }
        if self.ar1:
            named["ar1"] = phi
        if self.estimate_period:
            named["period"] = period
        for k in range(2, self.harmonics + 1):
            named[f"cos{k}"], named[f"sin{k}"] = beta[:, 2 * k - 2], beta[:, 2 * k - 1]
        return named

    def _unpack(self, points: Floats) -> tuple[Any, Any, Any, Any, Any]:
        rest = points[:, self.size :].T
        nu = 1 + np.exp(rest[1])
        sigma = np.exp(rest[0]) * nu / (nu + 1)
        phi = np.tanh(rest[2]) if self.ar1 else np.zeros(len(points))
        period = rest[-1] if self.estimate_period else np.full(len(points), curve.YEAR)
        return points[:, : self.size], sigma, nu, phi, period

    def _misfit(self, beta: Floats, scale: Floats, phi: Floats, period: Floats) -> Floats:
        """The sum over days of log(1 + (innovation/scale)²), for each point."""
        weights = np.column_stack([np.ones(len(beta)), -beta]) / scale[:, None]
        if self.ar1:
            weights = np.hstack([weights, -phi[:, None] * weights])
        total = np.empty(len(beta))
        step = max(BLOCK // len(self.x), 4)
        for start in range(0, len(beta), step):
            rows = slice(start, start + step)
            if self.estimate_period:
                e = self._residuals(beta[rows], period[rows]) / scale[rows, None]
                if self.ar1:
                    e = (e[:, 1:] - phi[rows, None] * e[:, :-1])[:, self.today - 1]
            else:  # The innovations are linear in the data, so one product gives them all.
                e = weights[rows] @ self._lagged
            np.square(e, out=e)
            total[rows] = _sum_of_logs(np.add(e, 1, out=e))
        return total

    def _residuals(self, beta: Floats, period: Floats) -> Any:
        """Residuals in a row per point, when each point has a period of its own."""
        residuals = self.y - beta[:, -2:] @ self.columns[:, -2:].T
        angles = np.outer(2 * np.pi / period, self.x)
        for k in range(1, self.harmonics + 1):
            a, b = beta[:, [2 * k - 2]], beta[:, [2 * k - 1]]
            residuals -= np.hypot(a, b) * np.cos(k * angles - np.arctan2(b, a))
        return residuals


def _sum_of_logs(factors: Floats) -> Any:
    """Σ log along each row. Logarithms are slow, so each is of a product of many factors."""
    whole, rest = np.split(factors, [factors.shape[1] // BUNDLE * BUNDLE], axis=1)
    products = whole.reshape(len(factors), BUNDLE, -1).prod(axis=1)
    return np.log(products).sum(axis=1) + np.log(rest.prod(axis=1))
