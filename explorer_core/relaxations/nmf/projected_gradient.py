"""Accelerated projected gradient descent, which every form of NMF uses."""

from collections.abc import Callable, Iterator

import numpy as np

from explorer_core.arrays import Array

_SMALLEST_STEP = 1e-14


def descend(
    U: Array, loss: Callable[[Array], tuple[float, Array]], project: Callable[[Array], Array]
) -> Iterator[tuple[Array, float]]:
    """U ← project(U − α∇f) with its loss, without end. `loss` gives f and ∇f.

    α is found by backtracking. A step that momentum would carry uphill is not taken, so the loss never rises.
    """
    value, ahead, run, step = loss(U)[0], U, 0, 0.1
    while True:
        base, gradient = loss(ahead)
        while True:
            trial = project(ahead - step * gradient)
            move, reached = trial - ahead, loss(trial)[0]
            if reached <= base + np.vdot(gradient, move) + np.vdot(move, move) / (2 * step) or step < _SMALLEST_STEP:
                break
            step /= 2
        if reached < value:
            ahead = trial + run / (run + 3) * (trial - U)
            U, value, run, step = trial, reached, run + 1, step * 1.1
        else:
            ahead, run = U, 0
        yield U, value
