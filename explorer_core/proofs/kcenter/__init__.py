"""Bounds for k-center."""
