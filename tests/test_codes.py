import numpy as np
import pytest

import ugtt
from ugtt.codes import find_code

MARKS = np.random.default_rng(1).normal(58, 8, 40).round()
LIKERT = np.resize([1.0, 2, 3, 3, 4, 4, 5], 50)


@pytest.mark.parametrize(
    ("values", "codes"),
    [
        ([55, 57, 56, 59, 58, 61], [-99]),
        (MARKS, [999]),
        (MARKS, [-9, -8, -8]),
        (MARKS, [-1]),
        (MARKS, [-999.9] * 30),
        (LIKERT, [9]),
        (LIKERT, [99, 98, 97]),
        (LIKERT, [88]),
        (LIKERT, [99, 88, 77, 66]),
        (LIKERT, [99, 98, 97, 96]),
        (LIKERT, [-100, -99, -98, -97]),
        (LIKERT, [-9, -8, -7, -1]),
        (MARKS, [-99, -55]),
        (np.linspace(0, 100, 10), [-99]),
    ],
)
def test_codes_are_found(values, codes):
    assert find_code(np.r_[values, codes, np.nan], ()) == codes[0]
    assert find_code(np.r_[values, codes], True) is None


@pytest.mark.parametrize(
    "values",
    [
        np.r_[MARKS, 4321],
        np.r_[MARKS, 85, 92, 99],
        np.arange(-9.0, 10),
        np.r_[np.zeros(50), MARKS],
        np.r_[np.zeros(50), 9],
        np.r_[LIKERT - 1, -1],
    ],
)
def test_outliers_and_ends_of_scales_pass(values):
    assert find_code(values, ()) is None


@pytest.mark.parametrize("scale", [1, 10, 100])
def test_long_tails_pass(scale):
    samples = (scale * np.random.default_rng(1).lognormal(size=(4000, 50))).round()
    assert np.mean([find_code(each, ()) is not None for each in samples]) < 0.004


@pytest.mark.parametrize("function", [ugtt.ttest, ugtt.bounds])
def test_a_code_is_refused_unless_it_is_vouched_for(function):
    x, p = np.r_[MARKS, -99], np.linspace(0, 1, 41)
    with pytest.raises(ValueError, match=r"x has the value -99 in 1 of .* real=-99"):
        function(x, p)
    assert function(x, p, real=-99).n == 41
    with pytest.raises(ValueError, match="covariate 'age' has the value -99"):
        function(np.sin(np.arange(41)), p, covariates={"age": x})


def test_a_recurring_low_is_no_code_for_being_negative():
    year = np.r_[-0.4, np.linspace(5, 80, 364)]
    assert find_code(np.tile(year, 17), (), recurring=True) is None
