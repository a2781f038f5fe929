"""Projections on the fractional openings that a relaxation allows."""

import numpy as np

from explorer_core.arrays import Array


def project_on_counts(values: Array, least: int, most: int, cap: float = 1) -> Array:
    """Return the nearest numbers from 0 to `cap` whose sum lies from `least` to `most`."""
    clipped = np.clip(values, 0, cap)
    if least <= (total := clipped.sum()) <= most:
        return clipped
    return project_on_capped_simplex(values, least if total < least else most, cap)


def project_on_capped_simplex(values: Array, total: float, cap: float = 1) -> Array:
    """Return the nearest numbers from 0 to `cap` that add up to `total`: all are lowered alike, then clipped."""
    # As the shift falls the sum is piecewise linear: a value starts to count at itself, and stops `cap` below.
    shifts = np.concatenate([values, values - cap])
    order = np.argsort(-shifts)
    shifts, slopes = shifts[order], np.where(order < len(values), 1, -1).cumsum()
    sums = np.zeros(len(shifts))
    np.cumsum(slopes[:-1] * (shifts[:-1] - shifts[1:]), out=sums[1:])
    return np.minimum(np.maximum(values - np.interp(total, sums, shifts), 0), cap)
