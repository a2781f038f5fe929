"""Advice on the number of clusters, k."""
