"""Generates the trials of a simulation, and tallies each method's verdicts on them.

Every effect shares one set of draws. Since x = noise + effect × group, d is linear in the
effect and its variance is quadratic, so a few coefficients stand for a whole trial.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, cast

import numpy as np
import pandas as pd

from ugtt import montecarlo, student
from ugtt.checks import Floats
from ugtt.groups.design import METHODS, Design, Fit, Method, total
from ugtt.groups.probabilities import Population

#: Student's test on the true groups and on p > ½: who is in group 1, among the rows of `_cells`.
RIVALS = {"known": np.tile([1.0, 1, 0, 0], 2), "threshold": np.tile([1.0, 0, 1, 0], 2)}


@dataclass(frozen=True)
class Study:
    """How people are generated and analysed."""

    population: Population
    effects: Floats
    methods: list[str]
    alternative: student.Alternative
    alpha: float
    sd_ratio: float
    distortion: Callable[[Floats], Floats]
    noise: Callable[[np.random.Generator, tuple[int, int]], Floats]
    seed: list[int]

    def draw(self, n: int, trials: range) -> tuple[Floats, Floats, Floats]:
        """The probabilities that the analyst sees, the true groups and the noise."""
        rng = np.random.Generator(np.random.SFC64([*self.seed, n, trials.start]))
        shape = (len(trials), n)
        p = self.population.draw(shape, rng)
        group = rng.random(shape)
        np.less(group, p, out=group)
        noise = self.noise(rng, shape)
        if self.sd_ratio != 1:
            noise *= 1 + (self.sd_ratio - 1) * group
        return self.distortion(p), group, noise

    def run(self, n: int, blocks: list[range]) -> Floats:
        """The sums of `_tally` over some blocks of trials, by effect and method."""
        parts = [self._condense(*self.draw(n, block)) for block in blocks]
        found = {name: np.hstack([part[name] for part in parts]) for name in parts[0]}
        for method in RIVALS.keys() & self.methods:
            found[method] = _rival(RIVALS[method], *_cells(found["totals"], n))
        return np.stack([self._tally(*found[method]) for method in self.methods], axis=-1)

    @np.errstate(divide="ignore", invalid="ignore", over="ignore")
    def _condense(self, p: Floats, group: Floats, noise: Floats) -> dict[str, Floats]:
        """All that the tally needs of a block, with a column per trial. Spoils the draws."""
        found = {}
        if RIVALS.keys() & self.methods:
            found["totals"] = _totals(p, group, noise)
        if chosen := [cast(Method, each) for each in self.methods if each in METHODS]:
            design = Design(p)
            fits = design.fit(noise, out=noise), design.fit(group, out=group)
            refused = design.rests_on_one
            found |= {each: _coefficients(design, each, *fits, refused) for each in chosen}
        return found

    @np.errstate(invalid="ignore", over="ignore")
    def _tally(self, estimated: Floats, df: Floats, *coefficients: Floats) -> Floats:
        """Count rejections, covers, defined tests and estimates; sum errors and squares."""
        effect = self.effects[:, np.newaxis]  # Effects are rows, and trials are columns.
        d0, d1, v0, v1, v2 = coefficients
        error = np.where(estimated, d0, 0) + effect * np.where(estimated, d1 - 1, 0)
        variance = v0 + effect * (v1 + effect * v2)
        defined = variance > 0
        variance[~defined] = np.nan
        shared = (
            df == df[0]
        ).all()  # Critical values are slow, and only robust ones differ.
        critical = student.critical_value(
            self.alpha, df[0] if shared else df, self.alternative
        )
        margin = critical * np.sqrt(variance)
        events = [
            student.evidence(effect + error, self.alternative) > margin,
            student.evidence(error, self.alternative) <= margin,
            defined,
        ]
        return np.array(
            [
                *(each.sum(axis=1, dtype=np.int32) for each in events),
                np.full(len(effect), estimated.sum()),
                total(error)[:, 0],
                total(error, error)[:, 0],
            ]
        )

    @np.errstate(divide="ignore", invalid="ignore")
    def summarise(self, n: int, trials: int, sums: Floats) -> pd.DataFrame:
        rejected, covered, defined, estimated, error, squares = sums.reshape(6, -1)
        columns: dict[str, Any] = {
            "n": n,
            "effect": np.repeat(self.effects, len(self.methods)),
            "method": self.methods * len(self.effects),
            "trials": trials,
        }
        for name, events in [
            ("rejection_rate", rejected),
            ("undefined_rate", trials - defined),
            ("coverage", covered),
        ]:
            rate = columns[name] = events / trials
            columns[f"{name.removesuffix('_rate')}_mcse"] = montecarlo.mcse(rate, trials)
        bias = columns["bias"] = error / estimated
        columns["bias_mcse"] = np.sqrt((squares / estimated - bias**2) / (estimated - 1))
        return pd.DataFrame(columns)


def _coefficients(
    design: Design, method: Method, noise: Fit, group: Fit, refused: Any = False
) -> Floats:
    """Whether d exists, the df, and the polynomials in the effect for d and its variance."""
    constant = design.is_constant
    columns = [
        ~constant,
        np.broadcast_to(design.df(method), constant.shape),
        noise.slope,
        group.slope,
        np.where(constant | refused, np.nan, design.variance(method, noise, noise)),
        2 * design.variance(method, noise, group),
        design.variance(method, group, group),
    ]
    return np.array(columns)[..., 0]


def _totals(p: Floats, group: Floats, noise: Floats) -> Floats:
    """The numbers in group 1 with high p, in group 1 and with high p; their noise; all noise."""
    high = np.greater(p, 0.5, out=np.empty(p.shape))
    parts = group * high, group, high
    columns = [*map(total, parts), *(total(part, noise) for part in parts)]
    return np.array([*columns, total(noise), total(noise, noise)])[..., 0]


def _cells(totals: Floats, n: int) -> tuple[Floats, Floats]:
    """Shrink each trial to eight weighted rows that give the same Student's tests.

    Those need only the size and mean of each cell of true group by pile, and the sum of
    squares within the cells. Half of each cell is put above its mean and half below, to keep it.
    """

    def by_cell(*sums: Any) -> Floats:
        both, row, column, everyone = sums
        return np.array([both, row - both, column - both, everyone - row - column + both])

    counts = by_cell(*totals[:3], n)
    means = by_cell(*totals[3:7]) / np.maximum(counts, 1)
    within = totals[7] - (counts * means**2).sum(axis=0)
    offset = np.sqrt(within.clip(0) / n)
    return np.vstack([counts, counts]).T / 2, np.vstack([means + offset, means - offset]).T


@np.errstate(divide="ignore", invalid="ignore")
def _rival(members: Floats, counts: Floats, noise: Floats) -> Floats:
    design = Design(members, counts)
    return _coefficients(design, "pooled", design.fit(noise), design.fit(RIVALS["known"]))
