"""An independence Metropolis sampler for a density f(point)/r, where f is nearly normal.

Here r is the length of a point's first two coordinates. The pole at r = 0 matters when a
series has hardly any cycle, and a share of the proposals is then drawn from around it.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import scipy
from scipy import special
lazy from arviz_stats import base

from ugtt.checks import Floats

LogDensity = Callable[[Floats], Floats]

CHAINS = 4

#: The limits that every parameter of a returned fit has met.
LEAST_ESS, MOST_R_HAT = 400, 1.01

#: The proposal's degrees of freedom, which give it heavier tails than the posterior has.
TAILS, LONG_TAILS = 10.0, 2.5


class ConvergenceError(ValueError):
    """The sampler could not vouch for its draws, so no fit is returned."""

    def __str__(self) -> str:
        return (
            f"The fit did not converge: {self.args[0]}. Plot the series and look for jumps, "
            "stretches that were filled in, or codes for missing; or try more days or a "
            "simpler model."
        )


@dataclass(frozen=True)
class Proposal:
    """Independent t variables, shifted by `centre` and mixed by a lower triangular `root`."""

    centre: Floats
    root: Floats
    #: Coordinates, other than the first two, in which the target has a long tail.
    long: tuple[int, ...] = ()
    #: Whether the target is f/r, and not f itself.
    pole: bool = True

    @property
    def _tails(self) -> Floats:
        return np.where(np.isin(np.arange(len(self.centre)), self.long), LONG_TAILS, TAILS)

    @property
    def _reach(self) -> float:
        """The scale of r among the proposals around the pole."""
        return float(np.linalg.norm(self.root[:2, :2], 2))

    @property
    def _share(self) -> float:
        """The share of those proposals: none if the pole is out of reach."""
        if not self.pole:
            return 0.0
        distance = np.linalg.norm(np.linalg.solve(self.root[:2, :2], self.centre[:2]))
        return 0.25 if distance < 3 else 0.03 if distance < 8 else 0.0

    def draw(self, count: int, rng: np.random.Generator) -> Floats:
        z = rng.standard_t(self._tails, (count, len(self.centre)))
        polar = rng.random(count) < self._share
        angle = rng.uniform(0, 2 * np.pi, polar.sum())
        pairs = self._reach * abs(z[polar, 0]) * np.array([np.cos(angle), np.sin(angle)])
        z[polar, :2] = np.linalg.solve(self.root[:2, :2], pairs - self.centre[:2, None]).T
        return np.asarray(self.centre + z @ self.root.T)

    def log_weights(self, log_f: LogDensity, points: Floats) -> Any:
        """The log of target over proposal at each point, up to a constant."""
        # SciPy's solvers would wake a second pool of BLAS threads, which fights NumPy's.
        z = np.linalg.inv(self.root) @ (points - self.centre).T
        each = scipy.stats.t.logpdf(z, self._tails[:, None])
        r = np.hypot(points[:, 0], points[:, 1])
        usual = each[0] + each[1] - np.log(self.root[0, 0] * self.root[1, 1])
        polar = scipy.stats.t.logpdf(r, TAILS, scale=self._reach) - np.log(np.pi * r)
        pair = special.logsumexp(
            [usual, polar], b=[[1 - self._share], [self._share]], axis=0
        )
        return log_f(points) - self.pole * np.log(r) - pair - each[2:].sum(axis=0)


def laplace(
    log_f: LogDensity, centre: Floats, covariance: Floats, long: tuple[int, ...] = ()
) -> Proposal:
    """A proposal with the mode and curvature of f, found from a rough guess at them."""
    root, eye = np.linalg.cholesky(covariance), np.eye(len(centre))

    def loss(z: Floats) -> Floats:
        return np.minimum(-log_f(centre + np.atleast_2d(z) @ root.T), 1e100)

    def gradient(z: Floats) -> Any:
        above, below = loss(z + 1e-3 * np.vstack([eye, -eye])).reshape(2, -1)
        return (above - below) / 2e-3

    mode = scipy.optimize.minimize(
        lambda z: loss(z)[0], np.zeros(len(centre)), jac=gradient, options={"maxiter": 200}
    ).x
    hessian = scipy.optimize.approx_fprime(mode, gradient, 0.01)
    try:
        shape: Any = root @ np.linalg.inv((hessian + hessian.T) / 2) @ root.T
        return Proposal(centre + root @ mode, np.linalg.cholesky(shape), long)
    except np.linalg.LinAlgError:
        raise ConvergenceError("the posterior has no clear peak") from None


def warm_up(
    log_f: LogDensity, proposal: Proposal, rng: np.random.Generator, enough: float = 0.5
) -> tuple[Proposal, Floats]:
    """Reshape the proposal until this share of its points counts, and pick the starts."""
    for count in (400, 2000, 2000, 4000, 4000):
        points = proposal.draw(count, rng)
        weights = special.softmax(proposal.log_weights(log_f, points))
        if effective_size(weights) > enough * count:
            break
        # Flatten the weights until enough points have a say in the new shape.
        say = weights
        for _ in range(6):
            if effective_size(say) < 10 * len(proposal.centre):
                say = say**0.5
        try:
            root: Any = np.linalg.cholesky(np.cov(points.T, aweights=say, ddof=0))
        except np.linalg.LinAlgError:
            raise ConvergenceError("the posterior is far from normal") from None
        proposal = replace(
            proposal, centre=np.average(points, axis=0, weights=say), root=root
        )
    return proposal, rng.choice(points, CHAINS, p=weights)


def effective_size(weights: Floats) -> float:
    """How many equally weighted points would be worth as much as these."""
    return float(weights.sum() ** 2 / (weights**2).sum())


@dataclass(frozen=True)
class Run:
    """The outcome of running the chains."""

    #: The kept points, chain after chain.
    points: Floats
    #: The share of proposals that were accepted.
    acceptance: float
    #: The proposals' effective number. It is small if they nearly missed part of the target.
    support: float


def run(
    log_f: LogDensity,
    proposal: Proposal,
    starts: Floats,
    length: int,
    thin: int,
    rng: np.random.Generator,
) -> Run:
    """From each start, take `length` × `thin` steps and keep `length` of them."""
    kept, weights, moves = [], [], 0
    for start in starts:
        points = np.vstack([start, proposal.draw(length * thin, rng)])
        weights.append(proposal.log_weights(log_f, points))
        weight, slack = weights[-1].tolist(), rng.exponential(size=len(points)).tolist()
        current, path = 0, []
        for candidate in range(1, len(points)):
            if weight[candidate] + slack[candidate] > weight[current]:
                current = candidate
                moves += 1
            path.append(current)
        kept.append(points[path[thin - 1 :: thin]])
    support = effective_size(special.softmax(np.concatenate(weights)))
    return Run(np.vstack(kept), moves / (len(starts) * length * thin), support)


def _arviz() -> Any:
    return base.array_stats  # type: ignore[attr-defined]


def diagnose(draws: pd.DataFrame) -> pd.DataFrame:
    """Bulk and tail effective sample size and R-hat, for draws laid out chain after chain."""
    chains = draws.to_numpy().T.reshape(draws.shape[1], CHAINS, -1)
    return pd.DataFrame(
        {
            "ess": _arviz().ess(chains),
            "ess_tail": _arviz().ess(chains, method="tail", prob=(0.05, 0.95)),
            "r_hat": _arviz().rhat(chains),
        },
        index=draws.columns,
    )


def complaint(table: pd.DataFrame) -> str | None:
    """What is wrong with a table of diagnostics, if anything."""
    for name, row in table.iterrows():
        if not row.r_hat < MOST_R_HAT:
            return f"R-hat of {name} is {row.r_hat:.3f}, and must be below {MOST_R_HAT}"
        if not (row.ess >= LEAST_ESS and row.ess_tail >= LEAST_ESS):
            return f"{name} has fewer than {LEAST_ESS} effective draws"
    return None


def hdi(values: Floats, probability: float) -> Any:
    """The ends of the shortest interval that holds this share of each row's values."""
    return _arviz().hdi(values, probability)
