"""`ClusterExplorer`: the solvers as a scikit-learn estimator."""

from numbers import Integral
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, ClusterMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted, check_random_state, validate_data

from explorer_core.arrays import Array, Ints
from explorer_core.errors import InputError
from explorer_core.problem.predictor import Predictor
from explorer_core.problem.validate_problem import as_amounts, metric_named
from explorer_core.solvers.fit import cluster


class ClusterExplorer(ClassNamePrefixFeaturesOutMixin, TransformerMixin, ClusterMixin, BaseEstimator):
    """Cluster an array with the interface of scikit-learn's `KMeans`, for any objective.

    Parameters
    ----------
    n_clusters : int
        The number of clusters, k.
    objective : {"means", "median", "center", "medoids"}
        What is minimised: the sum of squared distances, their sum, the largest, or their sum with sites on rows.
    on_rows : bool
        Whether the sites must be rows of the data.
    init : None, "k-means++", "farthest", "random" or array of shape (n_clusters, n_features)
        None runs the global search; anything else runs plain Lloyd from that start.
    random_state : int, RandomState or None
        An int is the `seed` of `cluster`.
    distance : {"euclidean", "cosine", "haversine", "precomputed", "shape"}
        How the distance from a row to a site is measured.
    min_size, max_size : float or None
        Limits on each cluster's rows, or on its weight, in `fit`.
    outliers : int or float
        How many rows `fit` may set aside with the label −1; below 1, what share of the weight. `predict` gives −1 to
        a row that is farther from every site than any row that was kept.

    Attributes
    ----------
    cluster_centers_ : array of shape (n_clusters, n_features)
        The sites.
    labels_ : array of shape (n_samples,)
        Each row's cluster, from 0, or −1 for an outlier.
    cost_, inertia_ : float
        The cost under the objective.
    n_iter_ : int
        The steps after the start, or 1 if none was needed.
    result_ : Clustering
        For `prove` and `animate`. It holds the training data, and so does a pickle of the estimator.

    Examples
    --------
    >>> from explorer_core import ClusterExplorer
    >>> model = ClusterExplorer(2).fit([[0, 0], [0, 1], [4, 0], [4, 1]])
    >>> model.cost_
    1.0
    >>> model.cluster_centers_[model.predict([[5, 1]])].tolist()
    [[4.0, 0.5]]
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
        outliers: float = 0,
    ) -> None:
        self.n_clusters = n_clusters
        self.objective = objective
        self.on_rows = on_rows
        self.init = init
        self.random_state = random_state
        self.distance = distance
        self.min_size = min_size
        self.max_size = max_size
        self.outliers = outliers

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Cluster the rows of X (n, d), each counting `sample_weight` times, and return the estimator. y is unused."""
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
            outliers=self.outliers,
        )
        self.cluster_centers_ = result.sites
        self.labels_ = result.labels
        self.cost_ = self.inertia_ = result.cost
        self.n_iter_ = max(1, len(result.steps) - 1)
        self._n_features_out = result.k
        return self

    def predict(self, X: Any) -> Ints:
        """Return each row's nearest site. After a fit with size limits, the borders lie where the limits moved them."""
        predictor = self._predictor()
        return predictor.assign(predictor.problem(self._points(X))).labels

    def transform(self, X: Any) -> Array:
        """Return each row's distance to every site, (n, k)."""
        predictor = self._predictor()
        return np.sqrt(predictor.problem(self._points(X)).squared_to_each(predictor.sites).T)

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """Return minus the cost of these rows at the sites that `predict` gives them, so that higher is better."""
        predictor = self._predictor()
        points = self._points(X)
        weights = None if sample_weight is None else as_amounts(sample_weight, "weight", len(points))
        return -predictor.assign(predictor.problem(points, weights)).cost

    def _predictor(self) -> Predictor:
        check_is_fitted(self)
        return Predictor.of(self.result_)

    def _points(self, X: Any, reset: bool = False) -> Array:
        finite = not metric_named(self.distance).may_lack_routes
        try:
            return validate_data(self, X, reset=reset, dtype=np.float64, order="C", ensure_all_finite=finite)
        except ValueError as error:
            raise InputError(str(error)) from error
