"""L-BFGS as a generator, so that it can be stopped between two evaluations."""

from collections import deque
from collections.abc import Callable, Iterator

import numpy as np

from explorer_core.arrays import Array

_MEMORY = 10  # pairs of a move and its change of gradient: the usual number
_HALVINGS = 12  # of a step that does not descend, before rounding is blamed


def minimise(function: Callable[[Array], tuple[float, Array]], x: Array, step: float) -> Iterator[Array]:
    """The lowest point so far of a smooth convex function (value, gradient), after each evaluation.

    `step` multiplies the first gradient. It ends when rounding hides any further descent.
    """
    value, gradient = function(x)
    pairs: deque[tuple[Array, Array, float]] = deque(maxlen=_MEMORY)
    while True:
        direction = _newton(gradient, pairs, step)
        for _ in range(_HALVINGS):
            yield x
            trial, trial_gradient = function(x + direction)
            slope = gradient @ direction
            if trial < value + 1e-4 * slope:
                break
            direction *= np.clip(-slope / (2 * (trial - value - slope) + 1e-300), 0.1, 0.5)
        else:
            return
        change = trial_gradient - gradient
        curvature = float(direction @ change)
        if curvature > 1e-6 * -slope:
            pairs.append((direction, change, curvature))
            step = curvature / float(change @ change)
        else:  # flat so far: stride out
            step *= 4
        x = x + direction
        value = trial
        gradient = trial_gradient


def _newton(gradient: Array, pairs: deque[tuple[Array, Array, float]], step: float) -> Array:
    """The two-loop recursion."""
    direction = -gradient
    weights = []
    for move, change, curvature in reversed(pairs):
        weights.append(move @ direction / curvature)
        direction -= weights[-1] * change
    direction *= step
    for (move, change, curvature), weight in zip(pairs, reversed(weights), strict=True):
        direction += (weight - change @ direction / curvature) * move
    return direction
