"""The groups' means from a few true labels, with no assumption about p.

Each labelled person stands for r = 1/π people, where π is the chance of being picked, and r
is 0 for everyone else. With m a prediction of the true group G, a person's share in a group is

    r G + λ (1 − r) m.

Its expectation is G whatever m is, since r averages 1. That is augmented inverse-probability
weighting (Robins, Rotnitzky and Zhao, 1994). The λ that gives the least variance is estimated,
as in PPI++ (Angelopoulos, Duchi and Zrnic, 2023); λ = 0 uses the labelled people alone.
"""

from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
from scipy import special

from ugtt.checks import Codes, Floats
from ugtt.groups import regression
from ugtt.groups.assumptions.prediction import Leftover, ranks
from ugtt.groups.assumptions.signs import Sign, predictors, verdict
from ugtt.groups.bounds import DIFFERENCE
from ugtt.groups.classifier import FOLDS, cross_fit, standardised
from ugtt.groups.data import Sample, Study
from ugtt.groups.least_squares import Basis, SharedFit, baseline, fit_shares, mean, sums
from ugtt.groups.regression import DEFAULT, Method, Regression
from ugtt.groups.sandwich import pair_variances
from ugtt.groups.slope import Difference

#: With fewer, the covariates' coefficients are too uncertain for the interval to hold.
LABELS_PER_COLUMN = 8

REMEDY = (
    "Label people whom you pick at random, or give each person's chance of being picked as "
    "selection=. If whole clusters were picked, name them with cluster=. With check=False "
    "the labels are taken to be random regardless."
)


class Labelled(NamedTuple):
    """What the true labels give for one outcome, in the sample's units."""

    means: Floats
    covariance: Floats
    #: The arms that unseen surprises call for, as [group, other group, arm].
    arms: Floats
    #: How many times larger the variance is with the labelled people alone.
    worth: float
    #: The variance within the groups.
    within: float
    #: The first difference's variance, if everyone were labelled and sampled independently.
    ideal: float


def labels(sample: Sample) -> tuple[Floats, Floats, Any]:
    """G, with a row per group and zeros for people without a label; r; and 1/π."""
    G = np.asarray(sample.known == np.c_[: len(sample.p)], float)
    if (counts := G.sum(axis=1)).min() < 2:
        raise ValueError(
            f"known must include at least 2 members of every group, but has {counts.min():.0f} "
            f"of group {counts.argmin() + 1} (of {len(G)}). Label more people."
        )
    picked = G.sum(axis=0)
    inverse = 1 if sample.selection is None else 1 / sample.selection
    inverse = inverse / mean(picked * inverse, sample.w)  # So that r averages 1 exactly.
    return G, picked * inverse, inverse


def labelled_alone(sample: Sample) -> Regression:
    """The regression on the true groups, among the people whose groups are known."""
    G, r, _ = labels(sample)
    n, columns = int(G.sum()), len(sample.z)
    if n < min(LABELS_PER_COLUMN * columns, sample.n):
        raise ValueError(
            f"Too few true labels: the covariates take {columns:,} columns, counting levels, "
            f"and each needs {LABELS_PER_COLUMN} labels, but there are {n:,}. Label more "
            "people, or use fewer covariates or levels."
        )
    try:
        alone = regression.regress(sample._replace(p=G, w=sample.w * r).among(r > 0))
        if (exact := abs(alone.fit.e).max(axis=1) <= sample.negligible).any():
            raise ValueError(
                f"{sample.names[exact.argmax()]} does not vary within their groups. Label more "
                "people, and check that it is not the group or a covariate itself."
            )
    except ValueError as error:
        raise ValueError(
            f"The {n:,} people with a true label will not do. {error}"
        ) from None
    return alone


def estimate(sample: Sample, alone: Regression, outcome: int) -> Labelled:
    """The groups' means of one outcome. `alone` is what `labelled_alone` found."""
    (G, r, _), w, z = labels(sample), sample.w, regression.baseline(sample).rows[1:]
    # Everyone can help to take the covariates out, even from levels that have no label.
    x = Basis(z, w).residuals(sample.x[[outcome]])
    m = predict(sample.x[outcome], sample)

    def errors(fit: SharedFit) -> tuple[Floats, Floats, Floats]:
        """φ[mean, group, person]; and what each cluster's labels and predictions add."""
        phi = np.concatenate([fit.influence(row) for row in np.eye(len(G))])
        actual, predicted = (G * phi).sum(axis=1), (m * phi).sum(axis=1)
        predicted -= mean(predicted, w)[:, np.newaxis]
        actual -= mean(actual, w * r)[:, np.newaxis]
        A, B = sums(w * np.array([r * actual, (1 - r) * predicted]), sample.cluster)
        return phi, A, B

    _, A, B = errors(fit_shares(x, w * r * G, z))
    plain = _size(A @ A.T) + 1e-300
    lam = np.clip(-_size(A @ B.T) / (_size(B @ B.T) + 1e-12 * plain), 0, 1)

    fit = fit_shares(x, w * (r * G + lam * (1 - r) * m), z)
    phi, A, B = errors(fit)
    unseen, third = _unseen(phi, m, sample)
    covariance = (A + lam * B) @ (A + lam * B).T + unseen
    variances = pair_variances(covariance)

    # Residuals are smaller than errors, by about as much as among the labelled people alone.
    scores = alone.sandwich.scores(alone.g, alone.fit.e[outcome])
    inflation = _size(np.pad(scores @ scores.T, (0, 1))) / plain
    skew = np.clip(third / np.maximum(variances, 1e-100) ** 1.5, -1, 1)
    return Labelled(
        means=fit.means[0],
        covariance=inflation * covariance,
        arms=1 + np.stack([-skew, skew], axis=-1).clip(0),
        worth=plain / (_size(covariance) + 1e-300),
        within=mean((G * (fit.y - fit.means.T) ** 2).sum(axis=0), w * r).item(),
        ideal=inflation * (w * r) @ (G * (phi[0] - phi[1]) ** 2).sum(axis=0),
    )


def difference(sample: Sample, method: Method) -> Difference:
    """The difference that a few true labels give."""
    alone = labelled_alone(sample)
    found = [estimate(sample, alone, j) for j in range(len(sample.x))]
    means, covariance, arms, worth, within, ideal = map(np.array, zip(*found, strict=True))
    d = means @ DIFFERENCE
    variance = covariance @ DIFFERENCE @ DIFFERENCE
    df = alone.sandwich.df(alone.g[0])
    arms = np.fmax(arms[:, 0, 1], alone.arms(alone.fit.a[0], alone.g[0], df))
    return Difference(
        difference=d * sample.unit,
        stderr=np.sqrt(variance) * sample.unit,
        df=df,
        mean1=sample.origin + means[:, 0] * sample.unit,
        mean2=sample.origin + means[:, 1] * sample.unit,
        effect_size=d / np.sqrt(within * alone.sample.n / alone.residual_df),
        effective_n=sample.n * ideal / variance,
        n=sample.n,
        n_dropped=sample.n_dropped,
        n_clusters=sample.n_clusters,
        arms=arms if method == DEFAULT else np.ones_like(arms),
        n_known=alone.sample.n,
        worth=worth,
    )


def _size(covariance: Floats) -> float:
    """The variances of the differences between all pairs of groups, added up."""
    return float(len(covariance) * covariance.trace() - covariance.sum())


def _unseen(phi: Floats, m: Floats, sample: Sample) -> tuple[Floats, Floats]:
    """What the people without a label say about the error.

    The error comes from surprises: extreme people in an unexpected group. Few labels may hold
    none, but x is known for everyone, and m says how many to expect. If fewer were seen, half
    the shortfall is added to the covariance. The expected surprises also give the third
    moment of each difference.
    """
    (G, r, inverse), w = labels(sample), sample.w
    others = np.maximum(inverse - 1, 0)  # Var(r)
    surprise = phi - (m * phi).sum(axis=1, keepdims=True)
    # A logistic curve is too sure of extreme people, so m is pulled a little to the middle.
    usual = mean(m, w)[:, np.newaxis]
    unsure = mean(1 - (m * m).sum(axis=0), w) / (1 - usual.T @ usual)
    m = m + 0.05 * unsure * (usual - m)
    expected, seen = (
        np.tensordot(surprise * weight, surprise, axes=([1, 2], [1, 2]))
        for weight in (w**2 * others * m, w**2 * r * (r - 1) * G)
    )
    shortfall = np.clip(1 - _size(seen) / (_size(expected) + 1e-300), 0, 1)
    third, weight = np.zeros((len(G), len(G))), w**3 * others * (others - 1) * m
    for a, b in combinations(range(len(G)), 2):
        gap = surprise[a] - surprise[b]
        third[a, b] = np.vdot(weight * gap, gap * gap)
    return expected * shortfall / 2, third - third.T


def predict(x: Floats, sample: Sample) -> Floats:
    """m: each person's chance of each group, learnt from the labels in other folds.

    It is a logistic regression that starts from p, listens readily to x, and only
    reluctantly to single clues, of which p is already a summary.
    """
    (G, r, _), w = labels(sample), sample.w
    log_odds = special.logit(sample.p.clip(0.001, 0.999))[: len(G) if len(G) > 2 else 1]
    log_odds -= mean(log_odds, w)[:, np.newaxis]
    clues = np.vstack([sample.z, *sample.clues.values()])
    z, rank = standardised(np.array([x, ranks(x)]))
    main = [z.clip(-5, 5), rank]
    if len(clues):  # How far x lies from what the clues suggest says most about the group.
        main.append(baseline(np.vstack([log_odds, clues]), w).residuals(z).clip(-5, 5))
    minor = standardised(np.vstack([rank**2, log_odds * rank, clues])).clip(-5, 5)
    sd = np.r_[0.3, np.ones(len(main)), np.full(len(minor), 0.2)]
    centre = np.eye(len(sd))[0]
    fold, weight = _folds(x, sample, r > 0), w * r / (w * r)[r > 0].mean()
    m = np.array(
        [
            cross_fit(np.vstack([start, main, minor]), member, weight, fold, centre, sd)
            for start, member in zip(log_odds, G, strict=False)
        ]
    )
    return np.vstack([m, 1 - m]) if len(G) == 2 else m / m.sum(axis=0)


def _folds(x: Floats, sample: Sample, labelled: Any) -> Codes:
    """Deal out the clusters that have a label, in an order that ignores that of the rows."""
    keys = sums(np.array([x, sample.p[0], labelled]), sample.cluster)
    units = np.flatnonzero(keys[2])
    fold = np.full(keys.shape[1], -1)
    fold[units[np.lexsort(keys[:2, units].round(9))]] = np.arange(len(units)) % FOLDS
    return fold if sample.cluster is None else fold[sample.cluster]


def check(study: Study) -> tuple[str, ...]:
    """Refuse labels that plainly were not drawn as claimed."""
    return verdict(study.each(_random_labels), study.columns, lambda _: "", REMEDY)


def _random_labels(sample: Sample) -> list[Sign]:
    """If the labels were drawn as claimed, r averages 1 among people of every kind."""
    _, r, _ = labels(sample)
    base = baseline(np.empty((0, sample.n)), sample.w)

    def terms(values: Floats) -> Floats:
        order = ranks(values)
        return np.array([order, order**2, values])

    shared = {
        "p": np.vstack([terms(p) for p in sample.p[:-1]]),
        "the weights": terms(sample.w),
        **sample.covariates,
        **sample.clues,
    }
    left = Leftover.even((r - 1)[np.newaxis], base, sample)
    found = [
        predictors("random labels", {"x": terms(x)} | shared, left)[0] for x in sample.x
    ]
    culprits = [f"they differ in {sign.culprit[0]}" for sign in found]
    return [
        Sign("random labels", np.concatenate([sign.pvalue for sign in found]), culprits)
    ]
