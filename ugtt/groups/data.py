"""Users' input, checked once. Past this module there are only complete arrays of numbers."""

from collections.abc import Callable, Hashable, Mapping
from functools import partial
from typing import Any, Literal, NamedTuple, get_args

import numpy as np
import pandas as pd

from ugtt import checks
from ugtt.checks import Codes, Floats
from ugtt.codes import refuse_codes
from ugtt.groups import encoding

NanPolicy = Literal["raise", "omit"]
NAN_POLICIES = get_args(NanPolicy)

#: Two people in each group are the fewest that show how much each group varies.
FEWEST_PEOPLE = 4
MOST_GROUPS = 20

#: Variation below this fraction of the largest |x| is rounding error.
ROUNDING = 4 * np.finfo(float).eps


class Sample(NamedTuple):
    """Complete data, with people along the last axis of every array."""

    #: A row per outcome, as (outcome − origin) / unit, so that squares cannot overflow.
    x: Floats
    origin: Floats
    unit: Floats
    #: What a message calls each outcome.
    names: list[str]
    #: A row per group. Each person's probabilities add up to 1.
    p: Floats
    #: The sampling weights, with mean 1.
    w: Floats
    #: The clusters, numbered from 0 without gaps.
    cluster: Codes | None
    #: For each covariate and clue, one row of numbers or a row of indicators per level.
    covariates: dict[str, Floats]
    clues: dict[str, Floats]
    #: The levels of a covariate that has too many for rows, numbered like the clusters.
    level: Codes | None
    #: The number of each person's true group, or −1 if it is not known.
    known: Codes | None
    #: Each person's chance of having been picked for a true label.
    selection: Floats | None
    n_dropped: int

    @property
    def n(self) -> int:
        return len(self.w)

    @property
    def n_clusters(self) -> int:
        return self.n if self.cluster is None else int(self.cluster.max()) + 1

    @property
    def z(self) -> Floats:
        """All the rows of the covariates."""
        return np.concatenate([np.empty((0, self.n)), *self.covariates.values()])

    @property
    def negligible(self) -> Floats:
        """For each outcome, a residual so small that a fit's arithmetic could have left it."""
        return np.asarray(1e-10 * self.x.max(axis=1))

    def among(self, rows: Any) -> "Sample":
        """The sample of these people alone."""
        w, pick = self.w[rows], partial(np.compress, rows, axis=1)
        return self._replace(
            x=pick(self.x),
            p=pick(self.p),
            w=w / w.mean() if len(w) else w,
            cluster=None if self.cluster is None else pd.factorize(self.cluster[rows])[0],
            level=None if self.level is None else pd.factorize(self.level[rows])[0],
            covariates={name: pick(each) for name, each in self.covariates.items()},
            clues={name: pick(each) for name, each in self.clues.items()},
            known=None if self.known is None else self.known[rows],
            selection=None if self.selection is None else self.selection[rows],
        )


class Study(NamedTuple):
    """One sample, or one for each outcome if they have different gaps."""

    samples: list[Sample]
    #: The names of the columns of x, or None if it had one dimension.
    columns: tuple[Hashable, ...] | None
    groups: tuple[Hashable, ...]

    @property
    def widths(self) -> list[int] | None:
        """The number of outcomes in each sample, if x was a table."""
        return None if self.columns is None else [len(each.x) for each in self.samples]

    def each[Record](self, estimator: Callable[[Sample], Record]) -> list[Record]:
        """What the estimator finds in each sample."""
        found = []
        for sample in self.samples:
            try:
                found.append(estimator(sample))
            except ValueError as error:
                raise _explained(error, sample) from None
        return found


def read(
    x: Any,
    p: Any,
    *,
    nan_policy: NanPolicy,
    cluster: Any = None,
    covariates: Any = None,
    weights: Any = None,
    clues: Any = None,
    known: Any = None,
    selection: Any = None,
    real: Any = (),
    table: bool = False,
) -> Study:
    """Check everything that a user passed. With `table`, p has a column for each group."""
    checks.choice("nan_policy", nan_policy, NAN_POLICIES)
    if isinstance(x, str) or isinstance(p, str):
        raise ValueError(
            "x and p must hold a value per person, not the name of a column. "
            "Pass the columns themselves, as in table['score']."
        )
    outcomes, columns = _outcomes(x)
    probabilities, groups = _table(p) if table else _two_groups(p)
    if (n := outcomes.shape[1]) != probabilities.shape[1]:
        raise ValueError(
            f"x and p must have the same length, but x has {n} rows and p has "
            f"{probabilities.shape[1]}. Give one row per person in both."
        )
    covariates = encoding.columns("covariate", covariates)
    clues = encoding.columns("clue", clues)
    # With true labels, every level is also a feature from which to predict the group.
    held, level = encoding.encode("covariate", covariates, n, absorb=known is None)
    shown, _ = encoding.encode("clue", clues, n)
    everyone = Sample(
        x=outcomes,
        origin=np.zeros(len(outcomes)),
        unit=np.ones(len(outcomes)),
        names=["x"] if columns is None else [f"Column {name!r} of x" for name in columns],
        p=probabilities,
        w=np.ones(n) if weights is None else _weights(weights, n),
        cluster=None if cluster is None else encoding.codes("cluster", cluster, n),
        covariates=held,
        clues={name: _filled(rows) for name, rows in shown.items()},
        level=level,
        known=None if known is None else _known(known, groups if table else None, n),
        selection=None if selection is None else _selection(selection, known, n),
        n_dropped=0,
    )
    checks.same_index(
        x=x,
        **({f"p[{k!r}]": v for k, v in p.items()} if isinstance(p, Mapping) else {"p": p}),
        cluster=cluster,
        weights=weights,
        known=known,
        selection=selection,
        **{f"covariates[{k!r}]": v for k, v in covariates.items()},
        **{f"clues[{k!r}]": v for k, v in clues.items()},
    )
    numeric = {
        f"The covariate {k!r}": v[0]
        for k, v in everyone.covariates.items()
        if k in covariates
    }
    for name, values in [*zip(everyone.names, outcomes, strict=True), *numeric.items()]:
        refuse_codes(name, values[everyone.w != 0] if weights is not None else values, real)
    return Study(_complete(everyone, nan_policy), columns, groups)


def _outcomes(x: Any) -> tuple[Floats, tuple[Hashable, ...] | None]:
    values = checks.numbers("x", x)
    if values.ndim not in (1, 2) or values.shape[1:] == (0,):
        raise ValueError(
            f"x must hold one value per person, but has shape {values.shape}. "
            "Pass one column, or a table with a column for each outcome."
        )
    if values.ndim == 1:
        return values[np.newaxis], None
    return values.T, tuple(getattr(x, "columns", range(values.shape[1])))


def _two_groups(p: Any) -> tuple[Floats, tuple[Hashable, ...]]:
    values = checks.numbers("p", p)
    if values.ndim != 1:
        raise ValueError(
            f"p must hold one probability per person, but has shape {values.shape}. With two "
            "groups, pass the column of group 1. With more, pass the whole table to "
            "ugtt.group_means: testing one column at a time gives wrong answers."
        )
    checks.probabilities("p", values)
    both = np.tile(values, (2, 1))
    np.subtract(1, values, out=both[1])
    return both, ("group 1", "group 2")


def _table(p: Any) -> tuple[Floats, tuple[Hashable, ...]]:
    values = checks.numbers("p", list(p.values()) if isinstance(p, Mapping) else p)
    values = values if isinstance(p, Mapping) else values.T
    if values.ndim != 2 or not 2 <= len(values) <= MOST_GROUPS:
        raise ValueError(
            f"p must have a row per person, and a column for each of 2 to {MOST_GROUPS} "
            f"groups, but has shape {values.T.shape}. For one column, use ugtt.ttest."
        )
    groups = tuple(
        p if isinstance(p, Mapping) else getattr(p, "columns", range(len(values)))
    )
    if len(set(groups)) < len(groups):
        raise ValueError("Two columns of p have the same name. Rename one.")
    totals = checks.probabilities("p", values).sum(axis=0)
    # Rounding to two decimals moves each probability by up to 0.005.
    if (off := abs(totals - 1) > 0.005 * len(values) + 1e-6).any():
        raise ValueError(
            f"Each person's probabilities must add up to 1, but those at position "
            f"{off.argmax()} add up to {totals[off][0]:g}. Give every group a column, with "
            "one for everybody else if need be."
        )
    return values / totals, groups


def _filled(clue: Floats) -> Floats:
    """A clue with its gaps filled, and a further row that says where they were."""
    checks.refuse_infinite("clues", clue)
    if not (gaps := np.isnan(clue).any(axis=0)).any():
        return clue
    usual = clue[:, ~gaps].sum(axis=1, keepdims=True) / max(int((~gaps).sum()), 1)
    return np.vstack([np.where(gaps, usual, clue), gaps])


def _weights(weights: Any, n: int) -> Floats:
    values = checks.numbers("weights", encoding.column("weights", weights, n))
    if (values < 0).any():
        raise ValueError(
            f"weights must not be negative, but the smallest is {np.nanmin(values):g}. "
            "Turn codes for missing into NaN."
        )
    return values


def _known(known: Any, groups: tuple[Hashable, ...] | None, n: int) -> Codes:
    labels = encoding.column("known", known, n)
    if groups is None:
        values = checks.zero_or_one("known", labels, "1 for group 1 and 0 for group 2")
        return np.where(np.isnan(values), -1, 1 - values).astype(np.intp)
    codes = pd.Index(groups, dtype=object).get_indexer(pd.Index(labels, dtype=object))
    if (strange := (codes < 0) & labels.notna().to_numpy()).any():
        raise ValueError(
            f"known holds {labels[strange].tolist()[0]!r}, but the groups are "
            f"{', '.join(map(repr, groups))}. Name them alike, and leave the rest missing."
        )
    return np.asarray(codes)


def _selection(selection: Any, known: Any, n: int) -> Floats:
    if known is None:
        raise ValueError(
            "selection= gives the chances of a true label, so it needs known=."
        )
    values = checks.probabilities("selection", encoding.column("selection", selection, n))
    if not (values > 0).all():
        raise ValueError(
            "selection must give everyone a chance above 0, whether they were labelled or "
            f"not, but data row {(values > 0).argmin() + 1} has none. Labels say nothing about "
            "people who could never have been picked."
        )
    return values


def _complete(everyone: Sample, nan_policy: NanPolicy) -> list[Sample]:
    """The samples that are left without incomplete rows, and without weights of zero."""
    gaps = _gaps("x", everyone.x, nan_policy)
    keep = everyone.w != 0
    others = [("p", everyone.p[:1]), ("weights", everyone.w[np.newaxis])]
    others += [("covariates", rows) for rows in everyone.covariates.values()]
    for name, codes in [("covariates", everyone.level), ("cluster", everyone.cluster)]:
        if codes is not None:
            others.append((name, np.where([codes < 0], np.nan, 0)))
    for name, rows in others:
        if (missing := _gaps(name, rows, nan_policy)) is not None:
            keep &= ~missing.any(axis=0)
    if gaps is None:
        return [_ready(everyone, keep)]
    return [
        _ready(everyone._replace(x=everyone.x[[j]], names=[name]), keep & ~gaps[j])
        for j, name in enumerate(everyone.names)
    ]


def _gaps(name: str, rows: Floats, nan_policy: NanPolicy) -> Any:
    """Where values are missing, or None if nowhere."""
    if np.isfinite(rows).all():
        return None
    checks.refuse_infinite(name, rows)
    if nan_policy == "raise":
        people = np.isnan(rows).any(axis=0)
        raise ValueError(
            f"{name} has missing values ({people.sum()}, the first at position "
            f"{people.argmax()}). Pass nan_policy='omit' to drop those rows and count them."
        )
    return np.isnan(rows)


def _ready(everyone: Sample, keep: Any) -> Sample:
    """The people to keep, with their outcomes and weights rescaled."""
    sample = everyone
    if not keep.all():
        sample = everyone.among(keep)._replace(n_dropped=int((~keep).sum()))
    if sample.n < FEWEST_PEOPLE:
        error = ValueError(
            f"Too few rows: the test needs at least {FEWEST_PEOPLE} complete ones, but has "
            f"{sample.n}. Collect more data."
        )
        raise _explained(error, sample)
    low, high = sample.x.min(axis=1), sample.x.max(axis=1)
    # Dividing by a power of two, and measuring x from one of its values, loses no digit.
    unit = np.ldexp(1.0, np.frexp(np.fmax(high, -low))[1] - 1)
    if (constant := high / unit - low / unit <= ROUNDING).any():
        error = ValueError(
            f"{sample.names[constant.argmax()]} is constant, so there is no variation to "
            "compare. Check that it is the right column."
        )
        raise _explained(error, sample)
    x = np.divide(sample.x, unit[:, np.newaxis], order="C")
    x -= (low / unit)[:, np.newaxis]
    return sample._replace(x=x, origin=low, unit=unit, w=sample.w / sample.w.mean())


def _explained(error: ValueError, sample: Sample) -> ValueError:
    """Add that rows were left out, which may be the real cause."""
    if not sample.n_dropped:
        return error
    name = sample.names[0] if len(sample.names) == 1 else "x"
    return ValueError(
        f"{name}, without its incomplete rows ({sample.n_dropped}), cannot be tested. {error}"
    )
