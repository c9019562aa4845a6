"""Probabilities from a randomized-response survey, whose prevalence must be estimated."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ugtt import checks, tdist, wording
from ugtt.checks import Floats
from ugtt.groups.assumptions.signs import LEVEL, Sign, beyond_bounds
from ugtt.groups.bounds import allowed
from ugtt.groups.data import Sample, Study
from ugtt.groups.least_squares import sums
from ugtt.groups.regression import regress
from ugtt.groups.result import TTestResult, gather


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
    if np.isnan(values).all():
        raise ValueError("answers holds no answer. Give 1 for yes and 0 for no.")
    values.flags.writeable = False
    found = RandomizedResponse(values, a, b, checks.labelled_as(answers, values))
    found.survey.refuse_empty_group()
    return found


class Survey(NamedTuple):
    """The design, the share who said yes, and how many independent people that is worth."""

    yes_if_member: Any
    yes_if_not: Any
    yes: Any
    n: Any

    @property
    def prevalence(self) -> Any:
        return (self.yes - self.yes_if_not) / (self.yes_if_member - self.yes_if_not)

    @property
    def prevalence_stderr(self) -> Any:
        variance = self.yes * (1 - self.yes) / self.n
        return variance**0.5 / abs(self.yes_if_member - self.yes_if_not)

    def refuse_empty_group(self) -> None:
        if not 1e-12 < self.prevalence < 1 - 1e-12:
            raise ValueError(
                f"{self.yes:.1%} said yes, which is not between the design's "
                f"{self.yes_if_not:.1%} and {self.yes_if_member:.1%}, so one group seems "
                "to be empty. Check the design and the coding, or ask more people."
            )

    def posteriors(self, yes: Any) -> tuple[Any, Any]:
        """The posteriors after yes and after no, if this share of the population says yes."""
        a, b = self.yes_if_member, self.yes_if_not
        prevalence = (yes - b) / (a - b)
        posteriors = prevalence * a / yes, prevalence * (1 - a) / (1 - yes)
        # An answer that only members can give must not come out a rounding error above 1.
        return (1.0 if b == 0 else posteriors[0], 1.0 if b == 1 else posteriors[1])

    def probabilities(self, answers: Floats) -> Floats:
        after_yes, after_no = self.posteriors(self.yes)
        return np.asarray(answers * after_yes + (1 - answers) * after_no)

    def widen(self, d: Any, stderr: Any, critical: Any) -> tuple[Any, Any]:
        """The ends of the interval for the difference, allowing for the prevalence.

        The difference is a ratio: that of the means after yes and no, over the gap between
        the two posteriors. This is Fieller's interval, with the gap's margin on each side
        taken from Wilson's interval. At zero the gap drops out, so it agrees with the test.
        """
        a, b = self.yes_if_member, self.yes_if_not
        least, most = tdist.wilson(self.yes, self.n, abs(critical))
        # The gap is concave in the share who say yes, and widest at this share.
        peak = (a * b) ** 0.5 / ((a * b) ** 0.5 + ((1 - a) * (1 - b)) ** 0.5 or 1)
        shares = np.array([least, most, np.clip(peak, least, most)])
        gaps = np.subtract(*self.posteriors(shares)) / np.subtract(
            *self.posteriors(self.yes)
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


@dataclass(frozen=True, repr=False, eq=False)
class RandomizedResponse:
    """What :func:`randomized_response` makes of a survey."""

    #: The answers, as 1, 0 or NaN.
    answers: Floats
    #: The probability that a member of group 1 says yes.
    yes_if_member: float
    #: The probability that anyone else says yes.
    yes_if_not: float
    #: The answers again, with their index if they came as a Series.
    given: Any

    @property
    def survey(self) -> Survey:
        """The design and the share who said yes.

        :meta private:
        """
        n = int(np.isfinite(self.answers).sum())
        yes = float(np.nansum(self.answers)) / n
        return Survey(self.yes_if_member, self.yes_if_not, yes, n)

    @property
    def prevalence(self) -> float:
        """The estimated share of group 1."""
        return float(self.survey.prevalence)

    @property
    def prevalence_stderr(self) -> float:
        """Its standard error."""
        return float(self.survey.prevalence_stderr)

    @property
    def probabilities(self) -> Floats:
        """Each person's posterior probability of belonging to group 1."""
        return self.survey.probabilities(self.answers)

    def __repr__(self) -> str:
        survey = self.survey
        after_yes, after_no = survey.posteriors(survey.yes)
        report = {
            "prevalence": f"{self.prevalence:.3f} (standard error {self.prevalence_stderr:.3f})",
            "p after yes": f"{after_yes:.3f}",
            "p after no": f"{after_no:.3f}",
        }
        return "\n".join(
            [f"Randomized response of {survey.n:,} people", *wording.rows(report)]
        )


def resolve(
    study: Study, design: RandomizedResponse
) -> tuple[Study, Survey, Iterator[list[Sign]]]:
    """The study with posteriors in place of the answers; its survey; and its checks, on demand."""
    first = study.samples[0]
    if first.covariates or first.clues or first.known is not None:
        raise ValueError(
            "Randomized response cannot be combined with covariates, clues or true labels: "
            "its p comes from the answers alone, and the prevalence may differ with anything "
            "else. Test each level of a covariate on its own."
        )
    surveys = study.each(lambda sample: _survey(sample, design))
    posteriors = study._replace(
        samples=list(map(_with_posteriors, study.samples, surveys, strict=True))
    )
    each = gather(surveys, study.widths)
    survey = surveys[0]._replace(yes=each["yes"], n=each["n"])
    return posteriors, survey, map(_signs, study.samples, surveys, strict=True)


def _signs(answered: Sample, survey: Survey) -> list[Sign]:
    """The check of the bounds, at whichever plausible prevalence suits the slope best."""
    critical = tdist.critical_value(LEVEL, np.inf, "two-sided")
    pvalues = []
    for yes in (survey.yes, *tdist.wilson(survey.yes, survey.n, critical)):
        other = survey._replace(yes=yes)
        if not 1e-6 < other.prevalence < 1 - 1e-6:
            return [Sign("bounds", np.ones(len(answered.x)))]
        sample = _with_posteriors(answered, other)
        pvalues.append(beyond_bounds(regress(sample).fit, allowed(sample)).pvalue)
    return [Sign("bounds", np.max(pvalues, axis=0))]


def _survey(sample: Sample, design: RandomizedResponse) -> Survey:
    """The survey of the people who are tested."""
    answers, w, n = sample.p[0], sample.w, sample.n
    survey = Survey(design.yes_if_member, design.yes_if_not, w @ answers / n, n)
    survey.refuse_empty_group()
    if sample.cluster is None and (w == 1).all():
        return survey
    surplus, sizes = sums(np.array([w * (answers - survey.yes), w]), sample.cluster)
    variance = (surplus**2 / (1 - sizes / n)).sum() / n**2
    return survey._replace(n=n / max(n * variance / (survey.yes * (1 - survey.yes)), 1))


def _with_posteriors(sample: Sample, survey: Survey) -> Sample:
    p = survey.probabilities(sample.p[0])
    return sample._replace(p=np.array([p, 1 - p]))


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class SurveyResult(TTestResult):
    """A test whose interval allows for the estimated prevalence."""

    survey: Survey

    @property
    def prevalence(self) -> Any:
        return self.survey.prevalence

    @property
    def prevalence_stderr(self) -> Any:
        return self.survey.prevalence_stderr

    def _ends(self, confidence_level: float) -> tuple[Any, Any]:
        low, high = super()._ends(confidence_level)
        critical = tdist.critical_value(1 - confidence_level, self.df, self.alternative)
        down, up = (
            self.survey.widen(np.asarray(self.difference), self.stderr * arm, critical)
            for arm in np.transpose(self.arms)
        )
        return np.where(np.isinf(low), low, down[0]), np.where(np.isinf(high), high, up[1])

    def _details(self) -> list[str]:
        return [*super()._details(), "randomized response with estimated prevalence"]

    def _design(self) -> dict[str, str]:
        if self.columns is not None:
            return super()._design()
        return super()._design() | {
            "prevalence": f"{self.prevalence:.3f} (standard error "
            f"{self.prevalence_stderr:.3f}, allowed for in the interval)"
        }
