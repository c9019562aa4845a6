import numpy as np
import pytest
from scipy import integrate, stats

import ugtt
from ugtt.montecarlo import rate_agrees


@pytest.mark.parametrize(
    ("looks", "rate", "constant"),
    [
        (1, 0.05, 1.96),
        (2, 0.083, 2.178),
        (3, 0.107, 2.289),
        (4, 0.126, 2.361),
        (5, 0.142, 2.413),
        (10, 0.193, 2.555),
    ],
)
def test_published_tables(looks, rate, constant):
    assert round(ugtt.repeated_testing_rate(looks), 3) == rate
    assert round(ugtt.pocock_constant(looks), 3) == constant


@pytest.mark.parametrize("alpha", [1e-9, 0.05, 0.9])
def test_two_looks_by_direct_integration(alpha):
    z = stats.norm.isf(alpha / 2)
    late = integrate.quad(
        lambda s: 2 * stats.norm.pdf(s) * stats.norm.sf(z * 2**0.5 - s), -z, z, epsabs=0
    )[0]
    assert ugtt.repeated_testing_rate(2, alpha=alpha) / (alpha + late) == pytest.approx(
        1, 1e-8
    )


@pytest.mark.parametrize(("looks", "trials"), [(200, 40_000), (1000, 10_000)])
def test_many_looks_against_random_walks(looks, trials):
    walks = np.random.default_rng(1).normal(size=(trials, looks)).cumsum(axis=1)
    crossed = (abs(walks) > 1.959964 * np.sqrt(np.arange(1, looks + 1))).any(axis=1)
    assert rate_agrees(crossed.mean(), ugtt.repeated_testing_rate(looks), trials)


@pytest.mark.parametrize("function", [ugtt.repeated_testing_rate, ugtt.pocock_constant])
def test_bad_input(function):
    with pytest.raises(ValueError, match="looks must be a whole number from 1 to 1,000"):
        function(2.5)
    with pytest.raises(ValueError, match="alpha must lie"):
        function(2, alpha=5)
