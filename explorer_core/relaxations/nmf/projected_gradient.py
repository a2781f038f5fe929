"""Accelerated projected gradient descent, which every form of NMF uses."""

from collections.abc import Callable, Iterator

import numpy as np

from explorer_core.arrays import Array

_FIRST_STEP = 0.1  # backtracking soon corrects it
_GROWTH = 1.1  # of the step after each success, so that backtracking does not only shrink it
_SMALLEST_STEP = 1e-14


def descend(
    U: Array, loss: Callable[[Array], tuple[float, Array]], project: Callable[[Array], Array]
) -> Iterator[tuple[Array, float]]:
    """U ← project(U − α∇f) with its loss, without end. `loss` gives f and ∇f.

    α is found by backtracking. A step that momentum would carry uphill is not taken, so the loss never rises.
    """
    value = loss(U)[0]
    ahead = U
    run = 0  # steps since momentum was last dropped
    step = _FIRST_STEP
    while True:
        base, gradient = loss(ahead)
        while True:
            trial = project(ahead - step * gradient)
            move = trial - ahead
            reached = loss(trial)[0]
            if reached <= base + np.vdot(gradient, move) + np.vdot(move, move) / (2 * step) or step < _SMALLEST_STEP:
                break
            step /= 2
        if reached < value:
            ahead = trial + run / (run + 3) * (trial - U)
            U = trial
            value = reached
            run += 1
            step *= _GROWTH
        else:
            ahead = U
            run = 0
        yield U, value
