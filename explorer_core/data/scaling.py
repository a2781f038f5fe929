"""The scalings: what is taken from each column, and what it is then divided by."""

import numpy as np

from explorer_core import phrases
from explorer_core.arrays import Array
from explorer_core.errors import InputError
from explorer_core.phrases import quoted

SCALES = {
    "auto": "standard when one column varies over five times as much as another, else none",
    "none": "the numbers as they are",
    "standard": "each column has mean 0 and standard deviation 1",
    "robust": "each column has median 0 and interquartile range 1",
    "range": "each column runs from 0 to 1",
}
_UNEVEN = 5


def decide(scale: str, values: Array, names: tuple[str, ...]) -> tuple[str, list[str]]:
    """The scaling to apply to values (n, d), and a note if it was chosen here."""
    if scale not in SCALES:
        raise InputError(f"The scaling must be one of {', '.join(SCALES)}, not {quoted(str(scale))}.")
    if scale != "auto":
        return scale, []
    deviations = _deviations(values)
    widest, narrowest = deviations.argmax(), np.where(deviations > 0, deviations, np.inf).argmin()
    if deviations[widest] <= _UNEVEN * deviations[narrowest]:
        return "none", ["Scaling: none, because no column varies over five times as much as another."]
    times = phrases.number(deviations[widest] / deviations[narrowest], 2)
    wide, narrow = quoted(names[widest]), quoted(names[narrowest])
    return "standard", [f"Scaling: standard, because {wide} varies {times} times as much as {narrow}."]


def centres_and_spreads(scale: str, values: Array) -> tuple[Array, Array]:
    """Both (d,). A constant column gets a spread of 1."""
    if scale == "standard":
        centres, spreads = values.mean(axis=0), _deviations(values)
    elif scale == "robust":
        low, centres, high = np.percentile(values, [25, 50, 75], axis=0)
        # A column that is mostly one value has no interquartile range, and must not keep its raw units.
        spreads = np.where(high > low, high - low, _deviations(values))
    elif scale == "range":
        centres, spreads = values.min(axis=0), np.ptp(values, axis=0)
    else:
        centres, spreads = np.zeros(values.shape[1]), np.ones(values.shape[1])
    return centres, np.where(spreads > 0, spreads, 1.0)


def _deviations(values: Array) -> Array:
    """Taken about the first row, so that a constant column gives exactly 0 and not a rounding error."""
    return (values - values[0]).std(axis=0)
