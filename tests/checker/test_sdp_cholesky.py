"""The bound by Cholesky in strips, against dense eigenvalues and every partition."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.linalg import null_space

from explorer_core.checker.sdp_cholesky import LowRankCeiling, cholesky_bound
from tests.relaxations.sdp.cases import matrix, partitions

N_POINTS, K = 8, 3


def dual(seed):
    """Costs, multipliers, the bound that they prove, and the lowest ceiling."""
    halves = np.random.default_rng(seed).random((2, N_POINTS, N_POINTS))
    costs, multipliers = halves + halves.transpose(0, 2, 1)
    E, Q = multipliers - costs, null_space(np.ones((1, N_POINTS)))
    values, vectors = (part[..., 1 - K :] for part in np.linalg.eigh(Q.T @ E @ Q))
    a = E.mean(axis=1) - (E.mean() + values[0] / N_POINTS) / 2
    ceiling = LowRankCeiling(values[0], Q @ vectors * np.sqrt(values - values[0]), a)
    return costs, multipliers, -E.sum() / N_POINTS - values.sum(), ceiling


def bound(costs, multipliers, ceiling, height=3):
    parts = [np.s_[first : first + height, first:] for first in range(0, N_POINTS, height)]
    return cholesky_bound([(costs[part], multipliers[part]) for part in parts], K, ceiling)


@pytest.mark.parametrize("height", [1, 3, 4, 7, 8, 64])
def test_a_ceiling_is_accepted_just_above_the_matrix_and_refused_just_below(height):
    costs, multipliers, value, ceiling = dual(height)
    above = bound(costs, multipliers, replace(ceiling, t=ceiling.t + 1e-9), height)
    assert value - 1e-8 < above < value
    assert above < (matrix(partitions(N_POINTS, K)) * costs).sum(axis=(1, 2)).min()
    assert bound(costs, multipliers, replace(ceiling, t=ceiling.t - 1e-9), height) is None


@pytest.mark.parametrize("seed", range(20))
def test_a_wrong_ceiling_never_proves_more(seed):
    costs, multipliers, value, ceiling = dual(seed)
    rng = np.random.default_rng(seed)
    G, a = ceiling.G * rng.uniform(0.8, 1.1), ceiling.a + rng.normal(size=N_POINTS) / 100
    found = [bound(costs, multipliers, LowRankCeiling(ceiling.t + lift, G, a)) for lift in np.linspace(-0.1, 2, 43)]
    assert found[0] is None
    assert max(filter(None, found)) <= value


def test_what_is_not_a_number_or_is_negative_proves_nothing():
    costs, multipliers, _, ceiling = dual(0)
    high = replace(ceiling, t=9.0)
    assert bound(costs, multipliers, replace(high, a=np.append(high.a[1:], np.nan))) is None
    multipliers[1, 6] = -1e-9
    with pytest.raises(ValueError, match="negative"):
        bound(costs, multipliers, high)
