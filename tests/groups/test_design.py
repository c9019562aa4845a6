import math

import numpy as np
import pytest
from numpy.testing import assert_allclose

from ugtt.groups.design import Design, total


@pytest.mark.parametrize("seed", range(5))
def test_robust_formulas_equal_their_matrix_definitions(seed):
    rng = np.random.default_rng(seed)
    p, x = rng.beta(0.3, 2, 25), rng.standard_t(3, 25)
    columns = np.c_[np.ones(25), p]
    solve = np.linalg.pinv(columns)
    annihilator = np.eye(25) - columns @ solve
    form = annihilator @ np.diag(solve[1] ** 2 / np.diag(annihilator)) @ annihilator
    eigenvalues = np.linalg.eigvalsh(form)

    design = Design(p)
    fit = design.fit(x)
    assert_allclose(design.variance("robust", fit, fit), x @ form @ x)
    assert_allclose(design.df("robust"), eigenvalues.sum() ** 2 / (eigenvalues**2).sum())


@pytest.mark.parametrize("n", [7, 10_000, 10_001, 25_003])
@pytest.mark.parametrize("factors", [1, 2, 3])
def test_total_leaves_nobody_out(n, factors):
    values = np.random.default_rng(1).uniform(1, 2, (factors, 2, n))
    exact = [[math.fsum(row)] for row in values.prod(axis=0)]
    assert_allclose(total(*values), exact, rtol=1e-13)
    assert_allclose(total(*values[:, 0]), exact[0][0], rtol=1e-13)


def test_counts_stand_for_repeated_rows():
    p, counts = np.array([0.1, 0.3, 0.4, 1.0]), np.array([3, 1, 5, 0])
    short, long = Design(p, counts.astype(float)), Design(p.repeat(counts))
    assert_allclose(short.df("robust"), long.df("robust"))
    assert_allclose(short.exact_variance(2, 1, 3), long.exact_variance(2, 1, 3))
    assert not short.rests_on_one
