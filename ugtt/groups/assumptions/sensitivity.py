"""How far the assumptions would have to fail to change a conclusion."""

from dataclasses import dataclass

import numpy as np
lazy from matplotlib.axes import Axes
lazy from matplotlib.figure import Figure

from ugtt import checks, wording
from ugtt.groups.result import TTestResult
from ugtt.tdist import Interval
lazy from ugtt.groups import result_plots


def sensitivity(
    result: TTestResult, *, relevant: float = 0, confidence_level: float = 0.95
) -> "Sensitivity":
    """How large a direct effect, or what miscalibration, would change the conclusion.

    Parameters
    ----------
    result
        What :func:`ttest` found for one outcome.
    relevant
        The smallest size of difference that matters, in units of x. The conclusion in
        question is that the interval lies wholly beyond it, on the side of the estimate or
        of a one-sided alternative. With 0, that is the test's own verdict.
    confidence_level
        The level of that interval.

    Returns
    -------
    Sensitivity
        The two tipping points, each with the other assumption intact.

    Notes
    -----
    The slope estimates κδ + β. The direct effect β is how much the mean of x rises from
    p = 0 to p = 1 *within* a group. The calibration slope κ is how much the true chance of
    group 1 rises per unit of p. The test assumes β = 0 and κ = 1. No positive κ changes
    the sign of the difference or the test of zero.

    Examples
    --------
    >>> import ugtt
    >>> result = ugtt.ttest([1, 2, 3, 6, 7, 8], [0.1, 0.2, 0.1, 0.8, 0.9, 0.8])
    >>> found = ugtt.sensitivity(result, relevant=2)
    >>> low, high = result.confidence_interval()
    >>> found.direct_effect == low - 2, found.calibration_slope == low / 2
    (True, True)
    """
    if not isinstance(result, TTestResult):
        raise ValueError("result must be what ugtt.ttest returned. Run the test first.")
    result.require_one("A sensitivity analysis")
    if result.n_known is not None:
        raise ValueError(
            "A result from true labels rests on neither assumption, so it has no tipping "
            "points. For those of the slope, run the test without known=."
        )
    relevant = checks.number("relevant", relevant)
    if relevant < 0:
        raise ValueError(f"relevant is a size, so give {-relevant:g}, not {relevant:g}.")
    low, high = result.confidence_interval(confidence_level)
    upwards = {"greater": True, "less": False}.get(
        result.alternative, result.difference >= 0
    )
    sign, end = (1, low) if upwards else (-1, high)
    return Sensitivity(
        holds=sign * end > relevant,
        direct_effect=end - sign * relevant,
        calibration_slope=sign * end / relevant if relevant and sign * end > 0 else None,
        threshold=sign * relevant + 0.0,
        confidence_level=confidence_level,
        result=result,
        _upwards=upwards,
    )


@dataclass(frozen=True, repr=False, eq=False)
class Sensitivity:
    """What :func:`sensitivity` found."""

    #: Whether the interval lies wholly beyond the threshold if both assumptions hold.
    holds: bool
    #: The direct effect at which that changes. One equal to the estimate explains it all.
    direct_effect: float
    #: The calibration slope at which it changes, or None if no positive one does.
    calibration_slope: float | None
    #: The smallest relevant difference, with its sign.
    threshold: float
    #: The level of the interval.
    confidence_level: float
    #: The test in question.
    result: TTestResult
    _upwards: bool

    def interval(
        self, *, direct_effect: float = 0, calibration_slope: float = 1
    ) -> Interval:
        """The interval for the difference, if these are the true β and κ."""
        beta = checks.number("direct_effect", direct_effect)
        kappa = checks.positive("calibration_slope", calibration_slope)
        low, high = self.result.confidence_interval(self.confidence_level)
        return Interval((low - beta) / kappa, (high - beta) / kappa)

    def plot(self, axes: tuple[Axes, Axes] | None = None) -> Figure:
        """Draw the interval against β and against κ, on two axes or in a new figure."""
        estimate = self.result.difference, self.result.stderr, np.array(self.interval())
        tipping = self.threshold, self.direct_effect, self.calibration_slope
        return result_plots.plot_sensitivity(axes, *estimate, *tipping)

    def __repr__(self) -> str:
        show = wording.formatter(self.result.stderr)
        side = "above" if self._upwards else "below"
        slope = self.calibration_slope
        report = {
            "conclusion": f"the difference is {'' if self.holds else 'not shown to be '}"
            f"{side} {self.threshold:g}",
            "direct effect": f"{show(self.direct_effect)} changes that;\n"
            f"{show(self.result.difference)} explains all of it",
            "calibration": "no positive slope changes that"
            if slope is None
            else f"a slope of {slope:.2f} changes that",
        }
        title = f"Sensitivity of the slope's {100 * self.confidence_level:g}% interval"
        return "\n".join([title, *wording.rows(report)])
