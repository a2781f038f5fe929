"""Bounds for k-means from the SDP, by branch and cut."""
