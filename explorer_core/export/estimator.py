"""The solvers as a scikit-learn estimator."""

from dataclasses import replace
from numbers import Integral
from typing import Any, Self

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, ClusterMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted, check_random_state, validate_data

from explorer_core.arrays import Array, Ints
from explorer_core.errors import InputError
from explorer_core.problem.distances import nearest
from explorer_core.solvers.fit import cluster


class ClusterExplorer(ClassNamePrefixFeaturesOutMixin, TransformerMixin, ClusterMixin, BaseEstimator):
    """`cluster` with the interface of scikit-learn's `KMeans`, for any objective.

    Parameters
    ----------
    n_clusters : int
        k.
    objective : {"means", "median", "center", "medoids"}
    on_rows : bool
        Whether the sites must be rows of the data.
    init : None, "k-means++", "farthest", "random" or array of shape (n_clusters, n_features)
        None runs the global search; anything else runs plain Lloyd from that start.
    random_state : int, RandomState or None
        An int is the `seed` of `cluster`.

    Attributes
    ----------
    cluster_centers_ : array of shape (n_clusters, n_features)
    labels_ : array of shape (n_samples,)
    cost_ : float
    result_ : Clustering
        For `prove` and `animate`. It holds the training data, and so does a pickle of the estimator.
    """

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        objective: str = "means",
        on_rows: bool = False,
        init: Any = None,
        random_state: Any = 0,
    ) -> None:
        self.n_clusters = n_clusters
        self.objective = objective
        self.on_rows = on_rows
        self.init = init
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> Self:
        # A copy, so that a later change to the caller's array cannot falsify a proof of `result_`.
        X = self._points(X, reset=True, copy=True)
        state = self.random_state
        seed = int(state if isinstance(state, Integral) else check_random_state(state).randint(2**31 - 1))
        self.result_ = cluster(X, self.n_clusters, self.objective, self.on_rows, seed, self.init)
        self.cluster_centers_, self.labels_, self.cost_ = self.result_.sites, self.result_.labels, self.result_.cost
        self._n_features_out = self.result_.k
        return self

    def predict(self, X: Any) -> Ints:
        """Each row's nearest site."""
        check_is_fitted(self)
        return nearest(self._points(X), self.cluster_centers_)[0]

    def transform(self, X: Any) -> Array:
        """Each row's distance to every site, (n, k)."""
        check_is_fitted(self)
        return cdist(self._points(X), self.cluster_centers_)

    def score(self, X: Any, y: Any = None) -> float:
        """Minus the cost of these rows, so that higher is better."""
        check_is_fitted(self)
        return -replace(self.result_.problem, X=self._points(X)).cost(self.cluster_centers_)

    def _points(self, X: Any, reset: bool = False, copy: bool = False) -> Array:
        try:
            return validate_data(self, X, reset=reset, dtype=np.float64, order="C", copy=copy)
        except ValueError as error:
            raise InputError(str(error)) from error
