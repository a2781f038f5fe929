"""The solvers as a scikit-learn estimator."""

from numbers import Integral
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, ClusterMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted, check_random_state, validate_data

from explorer_core.arrays import Array, Ints
from explorer_core.errors import InputError
from explorer_core.problem.problem import Problem
from explorer_core.problem.solution import Solution
from explorer_core.problem.validate_problem import for_new_rows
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
    distance : {"euclidean", "cosine", "haversine", "precomputed", "shape"}
    min_size, max_size : float or None
        Limits on each cluster's rows, or on its weight, in `fit`.

    Attributes
    ----------
    cluster_centers_ : array of shape (n_clusters, n_features)
    labels_ : array of shape (n_samples,)
    cost_, inertia_ : float
        The cost under the objective.
    n_iter_ : int
        The steps after the start, or 1 if none was needed.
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
        distance: str = "euclidean",
        min_size: float | None = None,
        max_size: Any = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.objective = objective
        self.on_rows = on_rows
        self.init = init
        self.random_state = random_state
        self.distance = distance
        self.min_size = min_size
        self.max_size = max_size

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        state = self.random_state
        seed = int(state if isinstance(state, Integral) else check_random_state(state).randint(2**31 - 1))
        self.result_ = result = cluster(
            self._points(X, reset=True),
            self.n_clusters,
            self.objective,
            self.on_rows,
            seed,
            self.init,
            sample_weight=sample_weight,
            distance=self.distance,
            min_size=self.min_size,
            max_size=self.max_size,
        )
        self.cluster_centers_ = result.sites
        self.labels_ = result.labels
        self.cost_ = self.inertia_ = result.cost
        self.n_iter_ = max(1, len(result.steps) - 1)
        self._n_features_out = result.k
        return self

    def predict(self, X: Any) -> Ints:
        """Each row's nearest site. After a fit with size limits, the borders lie where the limits moved them."""
        return self._assigned(X).labels

    def transform(self, X: Any) -> Array:
        """Each row's distance to every site, (n, k)."""
        return np.sqrt(self._problem(X).squared_to_each(self.result_.solution.sites).T)

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """Minus the cost of these rows at the sites that `predict` gives them, so that higher is better."""
        return -self._assigned(X, sample_weight).cost

    def _assigned(self, X: Any, sample_weight: Any = None) -> Solution:
        problem = self._problem(X, sample_weight)
        fitted = self.result_.solution
        if fitted.offsets is None:
            return problem.assign(fitted.sites)
        costs = problem.objective.terms(problem.squared_to_each(fitted.sites)) + fitted.offsets[:, None]
        return problem.labelled(fitted.sites, costs.argmin(axis=0))

    def _problem(self, X: Any, sample_weight: Any = None) -> Problem:
        check_is_fitted(self)
        return for_new_rows(self.result_.problem, self._points(X), sample_weight)

    def _points(self, X: Any, reset: bool = False) -> Array:
        finite = self.distance != "precomputed"  # a table may say that there is no route
        try:
            return validate_data(self, X, reset=reset, dtype=np.float64, order="C", ensure_all_finite=finite)
        except ValueError as error:
            raise InputError(str(error)) from error
