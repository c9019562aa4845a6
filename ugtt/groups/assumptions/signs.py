"""The signs of a failed assumption that show without a single true label.

Under A1 and A2 the mean of x is a straight line in p, whose slope is a difference that two
real groups could have, and nothing that went into p adds to it.
"""

from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple

import numpy as np
from scipy import special

from ugtt import tdist
from ugtt.checks import Floats
from ugtt.groups.assumptions.prediction import REDUNDANT, Leftover, curves
from ugtt.groups.bounds import Allowed
from ugtt.groups.data import Sample
from ugtt.groups.least_squares import Basis, Fit, mean
from ugtt.groups.sandwich import linearised

#: The chance that each sign appears in sound data, shared out among the outcomes.
LEVEL = 0.002

#: The covariates must leave this share of the variance of p.
LEAST_OWN_VARIATION = 0.03

#: What a report calls each check, and what a refusal says if it fails.
FINDINGS = {
    "bounds": "the slope lies beyond what calibrated probabilities allow",
    "bend": "the mean of x bends in p, where it should follow a straight line",
    "clues": "the clues still predict x at equal p",
    "curved covariates": "x and p both curve in the covariates, which enter as straight lines",
    "own variation": "the covariates leave p almost no variation of its own",
    "random labels": "the people with a true label are not a random subset",
}


REMEDY = (
    "You can learn the true group of a random subset (known=), report the bounds "
    "(ugtt.bounds), or take the slope regardless (check=False)."
)


class AssumptionError(ValueError):
    """The data contradict an assumption of the method that was asked for."""

    #: The names of the checks that failed, as in a result's ``checked``.
    failed: tuple[str, ...] = ()
    #: The columns of x that are at fault, if x was a table.
    columns: tuple[Hashable, ...] = ()


class Sign(NamedTuple):
    """One check, with a p-value for each outcome."""

    name: str
    pvalue: Floats
    #: For each outcome, what is most to blame.
    culprit: Sequence[str] = ()


def in_residuals(fit: Fit, sample: Sample) -> list[Sign]:
    """Every check that these data make possible, other than `beyond_bounds`."""
    # The unseen groups add δ² p(1 − p) to a person's variance, and the rest is spread evenly.
    d, p = _possible_slopes(fit, sample), sample.p[:-1]
    unseen = np.maximum(d**2 @ p - (d @ p) ** 2, 0)
    variances = unseen + np.mean(fit.e**2 - unseen, axis=1, keepdims=True).clip(0)

    found, left = [], Leftover(fit.e, variances, fit.basis, sample)
    if sample.covariates:
        terms = _covariate_curves(fit, sample)
        found += _covariate_signs(fit, terms, left)
        # What is due to curved covariates should not be blamed on p or the clues as well.
        basis = fit.basis.plus(fit.basis.new(terms, REDUNDANT))
        e = basis.residuals(fit.e)
        kept = np.mean(e**2, axis=1) / np.mean(fit.e**2, axis=1)
        left = Leftover(e, variances * kept[:, np.newaxis], basis, sample)
    distinct = sample.p if len(sample.p) > 2 else p
    if bends := left.each_pvalue({str(k): curves(row) for k, row in enumerate(distinct)}):
        found.append(Sign("bend", np.min(list(bends.values()), axis=0)))
    return found + predictors("clues", sample.clues, left)


def _possible_slopes(fit: Fit, sample: Sample) -> Floats:
    """The slopes, shrunk if the groups' means would otherwise vary more than x itself does."""
    p, w, d = sample.p[:-1], sample.w, fit.d
    centre = d @ mean(p, w)
    between = d**2 @ mean(p, w) - centre**2
    total = mean((fit.e + d @ p - centre[:, np.newaxis]) ** 2, w)
    return np.asarray(d * np.sqrt(total / np.maximum(between, total))[:, np.newaxis])


def beyond_bounds(fit: Fit, allowed: Allowed) -> Sign:
    """Does the line need more from the unseen groups than they have room for?

    If the line is right, E[(G − p) x] is δ p(1 − p) on average.
    """
    sample, _, rooms = allowed
    p, w, n = sample.p, sample.w, sample.n
    pvalues, possible = [], _possible_slopes(fit, sample)
    for k in range(len(p) if len(p) > 2 else 1):
        doubt = p[k] * (np.c_[np.arange(len(p) - 1) == k] - p[:-1])
        needed, a = fit.d @ doubt, mean(doubt, w) @ fit.a
        sign = np.sign(mean(needed, w))[:, np.newaxis]
        room = np.where(sign > 0, rooms[k].cautious[1], rooms[k].cautious[0])
        excess = mean(sign * needed - room, w)
        parts = w * (sign * needed - room - excess[:, np.newaxis]) / n + sign * a * fit.e
        stderr, df = linearised(parts, sample.cluster)
        # A classifier that happens to make few mistakes leaves little room, and little to
        # show how much that varies. The error is at least that from the unseen groups alone.
        spread = p[k] * (1 - p[k])
        delta = abs(possible @ mean(doubt, w)) / (mean(spread, w) + 1e-300)
        lever = (1 - 2 * p[k]) * w / n
        least = delta * np.sqrt((abs(a) + abs(lever)) ** 2 @ spread)
        if sample.cluster is not None:
            least *= np.maximum(stderr / linearised(parts, None)[0], 1)
        t = excess / np.maximum(stderr, least + 1e-9)
        pvalues.append(tdist.pvalue(t, n - 2 if sample.cluster is None else df, "greater"))
    return Sign("bounds", len(pvalues) * np.min(pvalues, axis=0))


def predictors(name: str, blocks: dict[str, Floats], left: Leftover) -> list[Sign]:
    """Do the blocks predict what is left, one by one or together? Each way gets half the level."""
    if not (alone := left.each_pvalue(blocks)):
        return []
    table = np.array(list(alone.values()))
    found = table.min(axis=0)
    if len(alone) > 1:
        together = left.pvalue(np.vstack(list(blocks.values())))
        found = 2 * np.minimum(found, 1 if together is None else together)
    return [Sign(name, found, [list(alone)[j] for j in table.argmin(axis=0)])]


def _covariate_curves(fit: Fit, sample: Sample) -> Floats:
    """Curves in each measured covariate, and in the mix of them all that predicts p.

    A term needs five spare people. If there are too few, the single covariates go first.
    """
    log_odds = special.logit(sample.p[:-1].clip(1e-6, 1 - 1e-6))
    mixes = log_odds - fit.base.residuals(log_odds)
    measured = [rows[0] for rows in sample.covariates.values() if len(rows) == 1]
    spare = min((sample.n - fit.basis.size) // 20, 25)
    # Rounding must not split the people of one level into several ranks.
    chosen = [*mixes.round(9), *measured][:spare]
    return np.vstack([np.empty((0, sample.n)), *map(curves, chosen)])


def _covariate_signs(fit: Fit, terms: Floats, left: Leftover) -> list[Sign]:
    """A curve that the covariates share with both x and p passes for a difference."""
    sample = left.sample
    w, base = sample.w, fit.base
    bent = base.new(terms, REDUNDANT)
    own = Basis(bent, w).residuals(fit.c)
    centred = sample.p[:-1] - mean(sample.p[:-1], w)[:, np.newaxis]
    shares = np.linalg.solve((centred * w) @ centred.T, (own * w) @ own.T)
    share = np.linalg.eigvals(shares).real.min() / (1 - (base.size + len(bent)) / sample.n)
    enough = np.full(len(fit.e), float(share >= LEAST_OWN_VARIATION))
    found = [Sign("own variation", enough, [f"{max(share, 0):.1%} is left"] * len(enough))]
    in_x = left.pvalue(fit.c - own) if len(bent) else None
    if in_x is not None:
        # Only a curve in p does harm. That needs less proof, since x must curve as well.
        of_p = Leftover.even(fit.c, base, sample)
        in_p = of_p.each_pvalue({str(j): term[np.newaxis] for j, term in enumerate(terms)})
        curved = len(fit.c) * np.min(list(in_p.values()), initial=1) < 10 * LEVEL
        found.append(Sign("curved covariates", in_x if curved else np.ones_like(in_x)))
    return found


def verdict(
    found: Sequence[Sequence[Sign]],
    columns: tuple[Hashable, ...] | None,
    ranges: Callable[[int], str],
    remedy: str = REMEDY,
) -> tuple[str, ...]:
    """The names of the checks that passed, or else an AssumptionError.

    `found` has the signs of each sample, and `ranges` gives a sentence on an outcome's bounds.
    """
    level = LEVEL / (len(columns) if columns else 1)
    faults = [
        {
            sign.name: f" ({sign.culprit[j]})" if sign.culprit else ""
            for sign in signs
            if sign.pvalue[j] < level
        }
        for signs in found
        for j in range(len(signs[0].pvalue))
    ]
    if not (guilty := [j for j, fault in enumerate(faults) if fault]):
        return tuple(dict.fromkeys(sign.name for signs in found for sign in signs))
    lines = []
    for j in guilty[:5]:
        where = "" if columns is None else f" in column {columns[j]!r}"
        findings = "; ".join(
            FINDINGS[name] + culprit for name, culprit in faults[j].items()
        )
        lines += [f"The data contradict the assumptions{where}: {findings}.", ranges(j)]
    if len(guilty) > 5:
        listed = ", ".join(repr(columns[j]) for j in guilty[5:50] if columns)
        lines.append(
            f"So do {len(guilty) - 5:,} more columns: {listed}{'…' * (len(guilty) > 50)}."
        )
    failed = tuple(dict.fromkeys(name for fault in faults for name in fault))
    if "own variation" in failed:
        lines.append("The slope would rest on the shape of a curve: leave out a covariate.")
    elif "curved covariates" in failed:
        lines.append("Add the covariates' squares or products as further covariates.")
    elif failed == ("clues",):
        lines.append("If other clues move p too, the one at fault can be made a covariate.")
    error = AssumptionError(" ".join(filter(None, [*lines, remedy])))
    error.failed, error.columns = failed, tuple(columns[j] for j in guilty if columns)
    raise error
