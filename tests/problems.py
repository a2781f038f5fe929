"""Shorthands for the cost and the clustering of given sites."""

from explorer_core.problem.clustering import Clustering
from explorer_core.problem.objectives import OBJECTIVES
from explorer_core.problem.problem import Problem


def cost(X, sites, objective):
    return Problem(X, len(sites), OBJECTIVES[objective]).cost(sites)


def clustering_at(X, sites, objective, on_rows):
    return Clustering.at(Problem(X, len(sites), OBJECTIVES[objective], on_rows), sites)
