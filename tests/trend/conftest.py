import pandas as pd
import pytest

import ugtt
from book._tools import madison
from ugtt.trend.simulation import simulate_series


@pytest.fixture(scope="session")
def weather():
    return simulate_series(years=4, trend=0.5, rng=1)


@pytest.fixture(scope="session")
def fit(weather):
    return ugtt.fit_seasonal_trend(weather, rng=1)


@pytest.fixture(scope="session")
def clemson(root):
    table = pd.read_csv(root / "book/data/clemson.csv", index_col="date", parse_dates=True)
    return (table.tmin + table.tmax) / 2


@pytest.fixture
def city():
    if not madison.folder():
        pytest.skip("The Dayton files may not ship: set UGTT_DATA to their folder")

    def read(name):
        path = madison.folder() / name
        if not path.exists():
            pytest.skip(f"UGTT_DATA has no {name}")
        return ugtt.read_dayton(path)

    return read
