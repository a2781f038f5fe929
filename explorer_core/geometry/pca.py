"""Principal component analysis: exact, and randomised for wide data."""

import numpy as np

from explorer_core.arrays import Array

_SPARE = 8  # directions followed beyond those wanted, so that the last of those converge too
_ITERATIONS = 3  # separate directions whose spreads differ by a half


def leading_axes(centred: Array, count: int) -> Array:
    """Return the `count` ≤ d principal axes of centred points (n, d), as orthonormal columns, widest first.

    Each has its largest entry positive. Where the points span fewer directions, any others complete them.
    """
    n, d = centred.shape
    if d <= n:
        leading = np.linalg.eigh(centred.T @ centred)[1][:, ::-1][:, :count]
    else:  # the same from the smaller Gram matrix
        leading = centred.T @ np.linalg.eigh(centred @ centred.T)[1][:, ::-1][:, :count]
    missing = np.zeros((d, count - leading.shape[1]))
    axes = np.linalg.qr(np.hstack([leading, missing]))[0]
    return axes * np.sign(axes[np.abs(axes).argmax(axis=0), np.arange(count)])


def approximate_axes(centred: Array, count: int) -> Array:
    """Approximate up to `count` principal axes of centred points (n, d), in time linear in n and in d.

    This is randomised subspace iteration (Halko, Martinsson and Tropp), from a fixed seed.
    """
    d = centred.shape[1]
    if d <= count + _SPARE:
        return leading_axes(centred, min(count, d))
    basis = np.random.default_rng(0).standard_normal((d, count + _SPARE))
    for _ in range(_ITERATIONS):
        basis = np.linalg.qr(centred.T @ np.linalg.qr(centred @ basis)[0])[0]
    return basis @ leading_axes(centred @ basis, min(count, basis.shape[1]))
