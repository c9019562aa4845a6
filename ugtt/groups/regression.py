"""Regresses a sample's outcomes on its probabilities, or says why that cannot be done."""

from typing import Literal, NamedTuple, get_args

import numpy as np

from ugtt import checks
from ugtt.checks import Floats
from ugtt.groups import least_squares
from ugtt.groups.arms import arms
from ugtt.groups.data import FEWEST_PEOPLE, ROUNDING, Sample
from ugtt.groups.least_squares import Basis, Fit, products
from ugtt.groups.sandwich import NEGLIGIBLE, Sandwich

Method = Literal["skew-robust", "robust", "pooled", "original"]
METHODS = get_args(Method)
DEFAULT: Method = "skew-robust"

#: The methods whose standard error is HC2 or CR2.
ROBUST = (DEFAULT, "robust")

#: Probabilities whose standard deviation is below this differ by rounding alone.
SMALLEST_SPREAD = 1e-12


class Regression(NamedTuple):
    """A sample, its fit, its sandwich, and the stretched weights g of its slopes."""

    sample: Sample
    fit: Fit
    sandwich: Sandwich
    g: Floats

    @property
    def residual_df(self) -> float:
        return float(self.sample.n - self.fit.basis.size)

    def arms(self, a: Floats, g: Floats, df: float) -> Floats:
        """The default interval's arms for the estimate Σ a x, in a row per outcome."""
        scores = self.sandwich.scores(g, self.fit.e)
        variance, used = np.vecdot(scores, scores), self.fit.basis.size
        return arms(a, g, self.fit.e, self.sample.cluster, variance, df, used)


def refuse_method(method: Method, sample: Sample) -> None:
    """Refuse a method that has no form for this design."""
    checks.choice("method", method, METHODS)
    if method in ROBUST:
        return
    needs = {
        "clusters": sample.cluster is not None,
        "weights": sample.w.min() < sample.w.max(),
        "true labels": sample.known is not None,
    }
    if any(needs.values()):
        raise ValueError(
            f"method={method!r} takes people to be independent and alike, so it cannot allow "
            f"for {next(filter(needs.get, needs))}. Use the default method."
        )
    if method == "original" and sample.covariates:
        raise ValueError(
            "method='original' has no form with covariates. Use the default method."
        )


def baseline(sample: Sample) -> Basis:
    """The basis of the constant and the covariates, if the sample is large enough for them."""
    if sample.n_clusters < FEWEST_PEOPLE:
        raise ValueError(
            f"Too few clusters: the test needs at least {FEWEST_PEOPLE}, but has "
            f"{sample.n_clusters}. Collect more; or, if p varies within them and "
            "the conclusion is about these clusters only, make them a categorical covariate."
        )
    if sample.n**2 < 2 * (sample.w @ sample.w):
        raise ValueError(
            f"One person has {sample.w.max() / sample.n:.1%} of all the weight, which leaves "
            "nobody to compare them with. Check the weights, and any chances of selection."
        )
    base = least_squares.baseline(sample.z, sample.w, sample.level)
    if sample.n < (needed := base.size + len(sample.p) + 1):
        raise ValueError(
            f"Too few rows: with these {'covariates' if base.size > 1 else 'groups'} the test "
            f"needs {needed}, but has {sample.n}. Add people, or use fewer of them."
        )
    return base


def regress(sample: Sample) -> Regression:
    """Fit every outcome, if the probabilities can tell the groups apart."""
    p, w, base = sample.p[:-1], sample.w, baseline(sample)
    c = p - least_squares.mean(p, w)[:, np.newaxis]
    spreads = np.linalg.eigvalsh(products(c, c, w))
    if spreads[0] <= max(sample.n * SMALLEST_SPREAD**2, NEGLIGIBLE * spreads[-1]):
        raise ValueError(
            f"p is constant ({p[0, 0]:g} for everyone), so it cannot tell the groups apart. "
            "Use probabilities that differ from person to person."
            if len(p) == 1
            else "A column of p is constant, or follows from the others, so the groups cannot "
            "all be told apart. Merge the groups whose probabilities move together."
        )
    if base.size > 1:
        # The second pass removes what rounding left of the covariates in the first.
        c = base.residuals(base.residuals(c))
        if np.linalg.eigvalsh(products(c, c, w))[0] <= NEGLIGIBLE * spreads[-1]:
            raise ValueError(
                f"p is determined by the covariates ({', '.join(sample.covariates)}), so "
                "nothing is left of it to tell the groups apart. Leave out a covariate, or "
                "use probabilities that draw on something else as well."
            )
    fit = least_squares.fit(sample.x, c, base)
    sandwich = Sandwich(fit.basis, sample.cluster)
    g = sandwich.stretch(fit.a)
    if any(map(sandwich.rests_on_one, fit.a, g, strict=True)):
        if len(p) == 1 == base.size and sample.cluster is None:
            raise ValueError(
                f"One group rests on one person (with p = {p[0, sandwich.leverage.argmax()]:g}"
                "): all other probabilities are equal or nearly so, and nothing shows how much "
                "that group varies. Add people who are likely to belong to it."
            )
        unit = "person" if sample.cluster is None else "cluster"
        raise ValueError(
            f"The difference rests on one {unit}: without it, p is constant or determined "
            f"by the covariates. Add more, so that p varies beyond that {unit}."
        )
    return Regression(sample, fit, sandwich, g)


def refuse_exact_fit(variance: Floats, a: Floats, sample: Sample) -> None:
    """Refuse an estimate Σ a x whose variance is no more than rounding error."""
    noise = ROUNDING + sample.negligible
    if (exact := variance <= noise**2 * (a @ a)).any():
        cause = (
            "is fitted exactly by p and the covariates, person by person or in every "
            "cluster, so its standard error is zero. Check that it is not a covariate itself."
            if sample.covariates or sample.cluster is not None
            else "lies exactly on a straight line in p, so its standard error is zero. "
            "Check that it was measured, not computed from p."
        )
        raise ValueError(f"{sample.names[exact.argmax()]} {cause}")
