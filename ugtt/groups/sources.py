"""Probabilities from two common sources: randomized response, and a classifier."""

from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from ugtt import checks, wording
from ugtt.checks import Floats


def shift_base_rate(p: ArrayLike, *, trained: float, target: float) -> Any:
    """Move a classifier's probabilities from its training base rate to yours.

    Parameters
    ----------
    p
        The classifier's probabilities of group 1. Missing values stay missing, and a Series
        keeps its index.
    trained
        The share of group 1 in the data on which it was trained.
    target
        The share of group 1 in the population that you study. It is taken as known.

    Notes
    -----
    This is Bayes' rule. It assumes that each group looks the same to the classifier in
    both populations, so that only the groups' sizes differ.

    References
    ----------
    Saerens, Latinne and Decaestecker (2002), Neural Computation 14(1), 21-41.

    Examples
    --------
    >>> import ugtt
    >>> ugtt.shift_base_rate([0.5, 0.9, 1], trained=0.5, target=0.1).round(3).tolist()
    [0.1, 0.5, 1.0]
    """
    values = checks.probabilities("p", p)
    old, new = checks.level("trained", trained), checks.level("target", target)
    shift = special.logit(new) - special.logit(old)
    return checks.labelled_as(p, special.expit(special.logit(values) + shift))


def randomized_response(
    answers: ArrayLike, *, yes_if_member: float, yes_if_not: float
) -> "RandomizedResponse":
    """Describe a randomized-response survey, to pass to :func:`ttest` in place of p.

    Parameters
    ----------
    answers
        1 or True for yes, 0 or False for no, and NaN for no answer.
    yes_if_member, yes_if_not
        The probability that the design makes a member of group 1 say yes, and anyone else.
        In Warner's design they add up to 1.

    Returns
    -------
    RandomizedResponse
        The estimated prevalence, and each person's posterior probability.

    Notes
    -----
    The posterior depends on the prevalence, which is estimated from the same answers. Given
    this object, :func:`ttest` widens its interval for that. Given only the object's
    ``probabilities``, it cannot. The test of no difference is the same either way.

    People must follow the instructions, whatever their outcome. If the prevalence differs
    between clusters, the interval for a large difference errs on the wide side.

    Examples
    --------
    >>> import ugtt
    >>> answers = [1] * 45 + [0] * 55
    >>> ugtt.randomized_response(answers, yes_if_member=0.75, yes_if_not=0.25)
    Randomized response of 100 people
      prevalence      0.400 (standard error 0.099)
      p after yes     0.667
      p after no      0.182
    """
    a = checks.number("yes_if_member", yes_if_member)
    b = checks.number("yes_if_not", yes_if_not)
    checks.probability_range("yes_if_member", a, a)
    checks.probability_range("yes_if_not", b, b)
    if a == b:
        raise ValueError(
            "yes_if_member equals yes_if_not, so an answer says nothing about the group. "
            "Check the design's probabilities."
        )
    values = checks.zero_or_one("answers", answers, "1 for yes and 0 for no").copy()
    values.flags.writeable = False
    return RandomizedResponse(values, a, b, checks.labels_of(answers))


@dataclass(frozen=True, repr=False, eq=False)
class RandomizedResponse:
    """What :func:`randomized_response` makes of a survey."""

    #: The answers, as 1, 0 or NaN.
    answers: Floats
    #: The probability that a member of group 1 says yes.
    yes_if_member: float
    #: The probability that anyone else says yes.
    yes_if_not: float
    _labels: Any = None
    _design_effect: float = 1.0
    _n: int = field(init=False)
    _yes: float = field(init=False)

    def __post_init__(self) -> None:
        n = int(np.isfinite(self.answers).sum())
        if not n:
            raise ValueError("answers holds no answer. Give 1 for yes and 0 for no.")
        object.__setattr__(self, "_n", n)
        object.__setattr__(self, "_yes", float(np.nansum(self.answers)) / n)
        if not 1e-12 < self.prevalence < 1 - 1e-12:
            raise ValueError(
                f"{self._yes:.1%} said yes, which is not between the design's "
                f"{self.yes_if_not:.1%} and {self.yes_if_member:.1%}, so one group seems "
                "to be empty. Check the design and the coding, or ask more people."
            )

    @property
    def prevalence(self) -> float:
        """The estimated share of group 1."""
        return (self._yes - self.yes_if_not) / (self.yes_if_member - self.yes_if_not)

    @property
    def prevalence_stderr(self) -> float:
        """Its standard error."""
        variance = self._design_effect * self._yes * (1 - self._yes) / self._n
        return float(variance**0.5 / abs(self.yes_if_member - self.yes_if_not))

    @property
    def probabilities(self) -> Floats:
        """Each person's posterior probability of belonging to group 1."""
        after_yes, after_no = self._posteriors(self._yes)
        return np.asarray(self.answers * after_yes + (1 - self.answers) * after_no)

    def _posteriors(self, yes: Any) -> tuple[Any, Any]:
        """The posteriors after yes and after no, if this share of the population says yes."""
        a, b = self.yes_if_member, self.yes_if_not
        prevalence = (yes - b) / (a - b)
        posteriors = prevalence * a / yes, prevalence * (1 - a) / (1 - yes)
        # An answer that only members can give must not come out a rounding error above 1.
        return (1.0 if b == 0 else posteriors[0], 1.0 if b == 1 else posteriors[1])

    def _among(self, rows: Any) -> Self:
        """The survey of these people alone."""
        return replace(self, answers=self.answers[rows], _labels=None)

    def _in_clusters(self, cluster: Any) -> Self:
        """The same survey, allowing for answers that are alike within clusters."""
        surplus = np.bincount(cluster, self.answers - self._yes)
        variance = (surplus**2 / (1 - np.bincount(cluster) / self._n)).sum()
        ratio = variance / (self._n * self._yes * (1 - self._yes))
        return replace(self, _design_effect=max(float(ratio), 1.0))

    def _widen(self, d: Any, stderr: Any, critical: Any) -> tuple[Any, Any]:
        """The ends of the interval for the difference, allowing for the prevalence.

        The difference is a ratio: that of the means after yes and no, over the gap between
        the two posteriors. This is Fieller's interval, with the gap's margin on each side
        taken from Wilson's interval. At zero the gap drops out, so it agrees with the test.
        """
        a, b = self.yes_if_member, self.yes_if_not
        least, most = wilson(self._yes, self._n / self._design_effect, abs(critical))
        # The gap is concave in the share who say yes, and widest at this share.
        peak = (a * b) ** 0.5 / ((a * b) ** 0.5 + ((1 - a) * (1 - b)) ** 0.5 or 1)
        shares = np.array([least, most, np.clip(peak, least, most)])
        gaps = np.subtract(*self._posteriors(shares)) / np.subtract(
            *self._posteriors(self._yes)
        )
        down, up = 1 - gaps.min(axis=0), gaps.max(axis=0) - 1
        margin = abs(critical) * stderr

        @np.errstate(divide="ignore", invalid="ignore")
        def upper(t: Any) -> Any:
            """The root above t of (t − δ)² = 1 + (δ r)², in units of the margin."""
            outward = (t + np.sqrt(1 + down**2 * (t**2 - 1))) / (1 - down**2)
            inward = (t**2 - 1) / (t - np.sqrt(1 + up**2 * (t**2 - 1)))
            return np.where(t < -1, inward, np.where(down < 1, outward, np.inf))

        if np.all(margin == 0):
            return d, d
        low, high = -upper(-d / margin) * margin, upper(d / margin) * margin
        return (low, high) if np.all(critical > 0) else (high, low)

    def __repr__(self) -> str:
        after_yes, after_no = self._posteriors(self._yes)
        report = {
            "prevalence": f"{self.prevalence:.3f} (standard error {self.prevalence_stderr:.3f})",
            "p after yes": f"{after_yes:.3f}",
            "p after no": f"{after_no:.3f}",
        }
        return "\n".join(
            [f"Randomized response of {self._n:,} people", *wording.rows(report)]
        )


def wilson(share: Any, n: Any, critical: Any) -> tuple[Any, Any]:
    """Wilson's interval for a proportion."""
    extra = critical**2 / n
    margin = np.sqrt(extra * (share * (1 - share) + extra / 4))
    middle = share + extra / 2
    return (middle - margin) / (1 + extra), (middle + margin) / (1 + extra)
