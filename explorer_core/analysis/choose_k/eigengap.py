"""Advice on k for groups of any shape, from the gaps among the eigenvalues of the nearest-neighbour graphs."""

import numpy as np

from explorer_core.analysis.choose_k.advice import ONE_POINT, Advice
from explorer_core.analysis.choose_k.resampling import FEWEST_POINTS
from explorer_core.arrays import Array
from explorer_core.problem.embeddings.neighbour_graph import Neighbours, Spectrum
from explorer_core.runtime.resumable import Work

_MOST_GROUPS = 20
_FEWEST_IN_GROUP = 5  # rows, on average
_USUAL_GROUPS = 4  # for which the graphs are built, as k is not known yet
_CLEAR = 0.15  # a blur well under the 1/4 of one long, even curve
_SHARP = 0.05  # is added to each blur, or one graph's 0 would decide a geometric mean
_WORTH_A_LOOK = 0.25  # that mean, for an alternative: halving long groups does not reach it

_CLEAR_FINDING = "There are real groups: hardly any rows have their nearest neighbours in another of them."
_UNCLEAR_FINDING = (
    "There are no clear groups by connection: however the rows are divided, neighbours link the parts. "
    "Any k is a choice and not a finding, and groups that overlap can go unseen."
)


def advising_by_shape(held: Array) -> Work[Advice]:
    """Choose k for distinct rows (m, d) by the clearest eigengap over several graphs, as one can mislead."""
    if len(held) == 1:
        return ONE_POINT
    most = int(np.clip(len(held) // _FEWEST_IN_GROUP, 2, _MOST_GROUPS))
    ks = np.arange(2, most + 1)
    found = []
    for graph in Neighbours.of(held).graphs(min(most, _USUAL_GROUPS), most):
        spectrum = Spectrum.of(graph, most + 1)
        found.append([spectrum.blur(k) for k in ks.tolist()])
        yield
    blurs = np.array(found)
    means = np.exp(np.log(blurs + _SHARP).mean(axis=0))
    best = means.argmin()
    reasons = {int(ks[best]): "The links between neighbours fall most cleanly into this many groups."}
    for others, kind in ((ks < ks[best], "fewer, broader"), (ks > ks[best], "finer")):
        if (means[others] < _WORTH_A_LOOK).any():
            reasons[int(ks[others][means[others].argmin()])] = f"If you want {kind} groups. They part less cleanly."
    clear = len(held) >= FEWEST_POINTS and np.count_nonzero(blurs[:, best] < _CLEAR) >= min(2, len(blurs))
    return Advice(int(ks[best]), bool(clear), reasons, _CLEAR_FINDING if clear else _UNCLEAR_FINDING)
