"""Turns a user's outcomes and probabilities into arrays that are safe to test."""

from typing import Any, Literal, NamedTuple, get_args

import numpy as np
import pandas as pd

from ugtt import checks
from ugtt.checks import Floats
from ugtt.groups import covariates as coding
from ugtt.groups.adjusted import AdjustedDesign, Codes
from ugtt.groups.design import SMALLEST_SPREAD, Design

NanPolicy = Literal["raise", "omit"]
NAN_POLICIES = get_args(NanPolicy)

#: Two people in each group are the fewest that show how much each group varies.
FEWEST_PEOPLE = 4


def read(x: Any, p: Any, nan_policy: NanPolicy) -> tuple[Floats, Floats, bool]:
    """Return x with people along its last axis, p, and whether nothing is missing."""
    checks.choice("nan_policy", nan_policy, NAN_POLICIES)
    if isinstance(x, str) or isinstance(p, str):
        raise ValueError(
            "x and p must hold a value per person, not the name of a column. "
            "Pass the columns themselves, as in table['score']."
        )
    outcomes, probabilities = checks.numbers("x", x), checks.numbers("p", p)
    if probabilities.ndim != 1:
        raise ValueError(
            f"p must hold one probability per person, but has shape {probabilities.shape}. "
            "If it has a column for each group, pass the column of group 1."
        )
    if outcomes.ndim not in (1, 2) or outcomes.shape[1:] == (0,):
        raise ValueError(
            f"x must hold one value per person, but has shape {outcomes.shape}. "
            "Pass one column, or a table with a column for each outcome."
        )
    if len(outcomes) != len(probabilities):
        raise ValueError(
            f"x and p must have the same length, but x has {len(outcomes)} rows and p has "
            f"{len(probabilities)}. Give one row per person in both."
        )
    checks.same_index(x=x, p=p)
    complete = _is_complete("x", outcomes, nan_policy)
    # Anything that is missing, infinite or out of range fails this one comparison.
    if not 0 <= probabilities.min(initial=1) <= probabilities.max(initial=0) <= 1:
        complete &= _is_complete("p", probabilities, nan_policy)
        checks.probabilities("p", probabilities)
    return outcomes.T, probabilities, complete


class Structure(NamedTuple):
    """The covariates and clusters of a sample, either of which may be absent."""

    covariates: Floats | None = None
    cluster: Codes | None = None
    names: tuple[str, ...] = ()
    complete: bool = True

    def known(self) -> Any:
        """Whether each row has all its covariates and its cluster."""
        known: Any = True
        if self.covariates is not None:
            known = ~np.isnan(self.covariates).any(axis=0)
        return known if self.cluster is None else known & (self.cluster >= 0)

    def among(self, rows: Any) -> "Structure":
        """The structure of these rows alone."""
        return Structure(
            None if self.covariates is None else self.covariates[:, rows],
            None if self.cluster is None else pd.factorize(self.cluster[rows])[0],
            self.names,
        )


PLAIN = Structure()


def read_structure(
    n: int, cluster: Any, covariates: Any, nan_policy: NanPolicy, **labelled: Any
) -> Structure:
    """Read the clusters and covariates of n people, whose other data are `labelled`."""
    if cluster is None and covariates is None:
        return PLAIN
    named = {} if covariates is None else coding.columns(covariates)
    values, names = coding.encode(named, n) if named else (None, ())
    codes = None if cluster is None else coding.codes("cluster", cluster, n)
    checks.same_index(
        **labelled, cluster=cluster, **{f"covariates[{k!r}]": v for k, v in named.items()}
    )
    complete = values is None or _is_complete("covariates", values.T, nan_policy)
    if codes is not None and codes.min(initial=0) < 0:
        complete = _is_complete("cluster", np.where(codes < 0, np.nan, 0), nan_policy)
    return Structure(values, codes, names, complete)


def _is_complete(name: str, values: Floats, nan_policy: NanPolicy) -> bool:
    if np.count_nonzero(np.isfinite(values)) == values.size:
        return True
    if np.isinf(values).any():
        raise ValueError(
            f"{name} has an infinite value at position {np.isinf(values).nonzero()[0][0]}. "
            "Correct it, or replace it with NaN and pass nan_policy='omit'."
        )
    if nan_policy == "raise":
        rows = np.isnan(values).nonzero()[0]
        if name == "covariates":  # One missing category is missing in all its indicators.
            rows = np.unique(rows)
        raise ValueError(
            f"{name} has missing values ({len(rows)}, the first at position {rows[0]}). "
            "Pass nan_policy='omit' to drop those rows and count them."
        )
    return False


def usable_design(p: Floats, structure: Structure = PLAIN) -> Design:
    """The design of complete probabilities, if they can separate two groups."""
    if len(p) < FEWEST_PEOPLE:
        raise ValueError(
            f"Too few rows: the test needs at least {FEWEST_PEOPLE} complete ones, but has "
            f"{len(p)}. Collect more data."
        )
    plain = structure.covariates is None and structure.cluster is None
    design = (
        Design(p) if plain else AdjustedDesign(p, structure.covariates, structure.cluster)
    )
    if design.plain_spread <= len(p) * SMALLEST_SPREAD**2:
        raise ValueError(
            f"p is constant ({p[0]:g} for everyone), so it cannot tell the groups apart. "
            "Use probabilities that differ from person to person."
        )
    if not plain:
        _check_adjusted(design, structure)
    elif design.rests_on_one:
        raise ValueError(
            f"One group rests on one person (with p = {p[design.leverage.argmax()]:g}): all "
            "other probabilities are equal or nearly so, and nothing shows how much that "
            "group varies. Add people who are likely to belong to it."
        )
    return design


def _check_adjusted(design: Design, structure: Structure) -> None:
    if structure.cluster is not None and structure.cluster.max() + 1 < FEWEST_PEOPLE:
        raise ValueError(
            f"Too few clusters: the test needs at least {FEWEST_PEOPLE}, but has "
            f"{structure.cluster.max() + 1}. Collect more; or, if p varies within them and "
            "the conclusion is about these clusters only, make them a categorical covariate."
        )
    if len(design.p) < design.parameters + 2:
        raise ValueError(
            f"Too few rows: with these covariates the test needs {design.parameters + 2}, "
            f"but has {len(design.p)}. Add people, or use fewer covariates or levels."
        )
    if design.is_constant:
        raise ValueError(
            f"p is determined by the covariates ({', '.join(structure.names)}), so nothing "
            "is left of it to tell the groups apart. Leave out a covariate, or use "
            "probabilities that draw on something else as well."
        )
    if design.rests_on_one:
        unit = "person" if structure.cluster is None else "cluster"
        raise ValueError(
            f"The difference rests on one {unit}: without it, p is constant or determined "
            f"by the covariates. Add more, so that p varies beyond that {unit}."
        )
