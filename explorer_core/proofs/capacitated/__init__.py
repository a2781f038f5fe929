"""Bounds under limits on size: the Lagrangian relaxation with a knapsack for each site."""
