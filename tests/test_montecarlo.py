import numpy as np

from ugtt.montecarlo import mean_agrees, rate_agrees


def test_rates_agree_up_to_the_tolerance():
    # The standard error of ½ in 10,000 trials is 0.005.
    assert rate_agrees([0.478, 0.522], 0.5, 10_000)
    assert not rate_agrees([0.5, 0.523], 0.5, 10_000)
    assert not rate_agrees(0.477, 0.5, 10_000)
    assert not rate_agrees(np.nan, 0.5, 10_000)


def test_means_agree_up_to_the_tolerance():
    draws = np.tile([-1, 1], 5000)
    assert mean_agrees(draws, 0.044)
    assert not mean_agrees(draws, 0.046)
    assert not mean_agrees(draws, -0.046)
    assert mean_agrees(draws + 3, 3)
    assert not mean_agrees(draws + 3, -3)
