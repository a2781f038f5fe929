"""Lagrangian bounds for costs that are sums."""
