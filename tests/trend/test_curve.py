import numpy as np
import pytest

from ugtt.trend import curve


@pytest.mark.parametrize("period", [303.0, 337.0, 365.0, 391.0, 425.0])
def test_the_period_of_a_long_series_is_found_among_its_lesser_peaks(period):
    x = np.arange(-50_000.0, 50_000, 20)
    noise = np.random.default_rng(1).normal(size=len(x))
    y = 0.3 * np.cos(2 * np.pi * x / period) + noise
    assert curve.best_period(x, y, 1) == pytest.approx(period, abs=0.2)
