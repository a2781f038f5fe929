"""Bounds for many rows, as the sum of the bounds of blocks of rows."""
