"""Distances that are Euclidean once each row has been put in another space."""
