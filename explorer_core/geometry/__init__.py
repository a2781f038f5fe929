"""Voronoi and Delaunay diagrams, PCA, views and maps."""
