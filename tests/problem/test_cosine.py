import io
from dataclasses import replace

import numpy as np
import pytest

from explorer_core import InputError, choose_k, cluster, prove, verify
from explorer_core.checker.certificate_reader import read
from explorer_core.proofs.certificate_writer import write

rng = np.random.default_rng(0)
TOPICS = np.arange(45) % 3
DIRECTIONS = np.eye(5)[TOPICS] + 0.1 * rng.normal(size=(45, 5))
UNIT = DIRECTIONS / np.linalg.norm(DIRECTIONS, axis=1, keepdims=True)
X = UNIT * 10.0 ** rng.integers(-200, 50, size=(45, 1))


@pytest.mark.parametrize("objective", ["means", "median", "center", "medoids"])
def test_it_is_the_euclidean_problem_of_the_unit_rows(objective):
    weights = 1 + np.arange(45) % 4
    result = cluster(X, 3, objective, distance="cosine", sample_weight=weights)
    plain = cluster(UNIT, 3, objective, sample_weight=weights)
    assert result.labels.tolist() == TOPICS.tolist()
    assert result.cost == pytest.approx(plain.cost)
    np.testing.assert_allclose(result.X, UNIT)


def test_the_verdict_and_the_certificate_name_the_distance():
    proof = prove(cluster(X, 3, distance="cosine"), seconds=60)
    assert "3 groups by cosine distance" in proof.verdict
    assert "3 groups by cosine distance" in verify(proof.certificate()).verdict


def test_a_certificate_for_other_rows_cannot_pass_for_cosine():
    content = prove(cluster([[2, 0], [0, 2]], 2)).certificate()
    with pytest.raises(InputError, match="not of length 1"):
        verify(write(replace(read(io.BytesIO(content), len(content)), distance="cosine")))


def test_places_and_starts_are_directions_too():
    result = cluster(X, 3, distance="cosine", fixed=7 * np.eye(5)[:1], init=9 * np.eye(5)[:3])
    np.testing.assert_array_equal(result.steps[0].sites, np.eye(5)[:3])
    assert result.labels.tolist() == TOPICS.tolist()


def test_choose_k_ignores_lengths():
    advice = choose_k(X, distance="cosine")
    assert (advice.k, advice.clear) == (3, True)


def test_what_has_no_direction_is_refused():
    with pytest.raises(InputError, match="only zeros in row 2"):
        cluster([[1, 0], [0, 0]], 1, distance="cosine")
    with pytest.raises(InputError, match="only 1 distinct direction"):
        cluster([[1, 2], [3, 6]], 2, distance="cosine")
