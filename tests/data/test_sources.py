"""The samples and the generators."""

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist
from sklearn import datasets

from explorer_core.data.generators import SHAPES, generate
from explorer_core.data.samples import SAMPLES, Sample
from explorer_core.spec import GeneratorOptions


@pytest.mark.parametrize("name", [name for name in SAMPLES if isinstance(SAMPLES[name], Sample)])
def test_a_sample_is_scikit_learns(name):
    sample, theirs = SAMPLES[name], getattr(datasets, f"load_{name.replace('cancer', 'breast_cancer')}")()
    *columns, labels = sample.load().values()
    assert np.array_equal(np.column_stack(columns), theirs.data)
    assert list(sample.columns) == [column.replace("_", " ") for column in theirs.feature_names]
    assert [sample.levels.index(label) for label in labels] == theirs.target.tolist()
    assert f"{len(labels):,}" in sample.about


def test_the_diagnoses_are_not_swapped():
    assert list(SAMPLES["cancer"].levels) == datasets.load_breast_cancer().target_names.tolist()


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(("n", "dimensions", "groups"), [(10, 1, 1), (10, 2, 20), (333, 7, 3)])
def test_a_shape_has_the_size_asked_for_and_depends_only_on_its_seed(shape, n, dimensions, groups):
    first, again, other = (
        pd.DataFrame(generate(shape, GeneratorOptions(n, dimensions, groups, seed=seed))) for seed in (1, 1, 2)
    )
    X = first.select_dtypes("number").to_numpy()
    assert X.shape == (n, dimensions)
    assert np.isfinite(X).all()
    assert first.equals(again)
    assert not first.equals(other)


@pytest.mark.parametrize("separation", [2.0, 9.0])
def test_separation_is_the_distance_between_the_closest_blobs(separation):
    centres = pd.DataFrame(generate("blobs", GeneratorOptions(20_000, 3, 4, separation))).groupby("group").mean()
    assert pdist(centres).min() == pytest.approx(separation, abs=0.1)
