"""Finds codes for missing, such as −99, among measurements."""

import re
from typing import Any

import numpy as np

from ugtt import checks
from ugtt.checks import Floats

#: What surveys and archives write for no answer: nines, their neighbours, and small negatives.
CODE = re.compile(r"-?(9+(\.9+)?|9+[5-8]|66+|77+|88+)|-[1-9]|-100|-32767|-32768")


def refuse_codes(name: str, values: Floats, real: Any, recurring: bool = False) -> None:
    """Refuse values among which `find_code` finds one."""
    if (code := find_code(values, real, recurring)) is not None:
        raise ValueError(
            f"{name} has the value {spelt(code)} in {(values == code).sum():,} of its rows, far "
            f"from all others, which looks like a code for missing. Replace {code!r} by NaN, "
            f"or pass real={spelt(code)} if it is a measurement."
        )


def find_code(values: Floats, real: Any, recurring: bool = False) -> float | None:
    """The lowest or highest value, if it is a usual code and stands apart from the rest.

    `real` lists the values that the user vouches for, or is True for all. With `recurring`,
    any value that stands apart three times is a code, as after a change of units.
    """
    if real is True or not len(values):
        return None
    for sign, end in [
        (1, np.fmin.reduce(values).item()),
        (-1, np.fmax.reduce(values).item()),
    ]:
        suspect = recurring or is_code(end)
        if not suspect or among(end, checks.numbers("real", real).ravel()):
            continue
        distinct, counts = np.unique(sign * values[~np.isnan(values)], return_counts=True)
        recurs = recurring and counts[0] > 2
        # Several codes may hide each other, and so may a usual one and another below zero.
        for k in range(1, min(len(distinct) - 1, 9)):
            companion = (
                k == 2 and distinct[1] < 0 <= distinct[2] and end < -9 and is_code(end)
            )
            if not (is_code(sign * distinct[k - 1]) or companion or (recurs and k == 1)):
                break
            proof = _proof(end, sign * distinct[k:], recurring)
            if _stands_apart(distinct[k - 1], distinct[k:], counts[k:], proof):
                return float(end)
    return None


def _proof(value: float, others: Floats, recurring: bool) -> int:
    """How wide a gap this value needs: the likelier it is as a measurement, the wider."""
    if 0 < value < 100 and not recurring:
        return 8
    if -7 < value < 0 and not (value == -1 and others[0] + 1 > 0.75 * np.ptp(others)):
        return 5
    # Below a scale that starts at 1, a negative value is no step of it, but another code.
    from_one = -10 < others[0] < 0 < others[-1] and (abs(others) >= 1).all()
    return 1 if value < 0 and (others[0] >= 0 or from_one) and is_code(value) else 3


def spelt(value: float) -> str:
    """The value as a user would type it, even if it was stored with seven digits."""
    return f"{value:.7g}" if abs(value) < 1e5 else f"{value:.15g}"


def among(values: Any, listed: Any) -> Any:
    """Whether each value is one of those listed, to seven digits."""
    return np.isclose(np.asarray(values)[..., np.newaxis], listed, rtol=1e-7, atol=0).any(
        axis=-1
    )


def is_code(value: float) -> bool:
    return bool(CODE.fullmatch(spelt(value)))


def _stands_apart(value: float, others: Floats, counts: Any, proof: int) -> bool:
    """Whether the gap up to the sorted others is too wide to be part of their tail."""
    gap, step = others[0] - value, np.median(np.diff(others))
    # A long tail has wide gaps near its end. A scale that ends, however abruptly, has none.
    sixth = others[np.searchsorted(counts.cumsum(), min(6, counts.sum()))]
    quartiles = others[
        np.searchsorted(counts.cumsum(), counts.sum() * np.array([0.25, 0.75]))
    ]
    return bool(
        gap > max(proof * (sixth - others[0]), proof * np.ptp(quartiles) / 12, 3 * step)
    )
