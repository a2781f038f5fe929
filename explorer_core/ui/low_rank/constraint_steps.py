"""The last steps of the Low rank page: each constraint switched off, and the two relaxations."""

from functools import partial
from typing import Any

import numpy as np
import streamlit as st

from explorer_core.arrays import Array
from explorer_core.phrases import bound, count, number
from explorer_core.relaxations import forms
from explorer_core.relaxations.factorisation import Factored, factorising
from explorer_core.relaxations.sdp.peng_wei import Relaxed, relaxing
from explorer_core.runtime.resumable import Work, pausing_to_last
from explorer_core.ui import session
from explorer_core.ui.low_rank.form_steps import LessonStep, factors
from explorer_core.ui.low_rank.partition import Partition, chip, matrix
from explorer_core.ui.widgets import live, page

POSITIVE, ORTHONORMAL, COVERING = forms.CONSTRAINTS
_NOISE = 1e-5  # in an entry of the solver's Z


def switches() -> None:
    """Draw a toggle for each constraint. Only one can be off: without two, the cost may have no least value."""

    def flip(constraint: str, on: bool) -> None:
        session.scratch()["switched_off"] = None if on else constraint

    for i, constraint in enumerate(forms.CONSTRAINTS):
        on = session.scratch().get("switched_off") != constraint
        page.control(st.toggle, constraint, key=f"constraint_{i}", value=on, on_change=partial(flip, constraint))


def constraints(now: Partition) -> LessonStep:
    off, X = session.scratch().get("switched_off"), now.points.compact
    U = forms.without(off, X, now.labels) if off else now.U
    cost = now.settled(forms.matrix_cost(X, U @ U.T))
    held = zip(forms.CONSTRAINTS, forms.holding(U), strict=True)
    chips = [chip(name, "holds" if holds else "broken", not holds) for name, holds in held]
    chips += [chip("½⟨D, UUᵀ⟩", cost), chip("This partition's cost", now.values[4])]
    other: dict[str, Any] = {"movable": False} if off else {}
    if off == COVERING:
        other |= {
            "labels": np.where(U.any(axis=1), now.labels, -1),
            "sites": forms.recovered_sites(now.points.plane, U),
        }
    sentence, remark = _what_goes_wrong(off, U, number(cost))
    return LessonStep(sentence, "", factors(U, "column" if off == POSITIVE else "site"), chips, remark, other)


def relaxations(now: Partition) -> LessonStep:
    X = now.points.compact
    sdp, nmf = live.result("both relaxations", now.points.key, lambda: _relaxing(X, now.k), "Solving both relaxations")
    partition = matrix("k-means", "all constraints", now.U @ now.U.T)
    return LessonStep(
        "The exact problem is NP-hard. The SDP gives up the rank and gains a bound. NMF keeps the rank and U ≥ 0, "
        "gives up UᵀU = I and UUᵀ1 = 1, and bounds nothing.",
        r"\text{SDP: } \max \langle XX^\top, Z \rangle,\ Z \succeq 0,\ Z \ge 0,\ Z1 = 1,\ \mathrm{tr}\,Z = k"
        r"\qquad \text{NMF: } \min_{U \ge 0} \|XX^\top - UU^\top\|^2",
        [
            partition,
            matrix("SDP", "any rank", np.where(abs(sdp.Z) < _NOISE, 0, sdp.Z), top=partition["top"]),
            matrix("NMF", "its own scale", nmf.U @ nmf.U.T),
        ],
        [
            chip("This partition's cost", now.values[4]),
            chip("The SDP's bound", bound(sdp.lower_bound)),
            chip("Z's eigenvalues over 0.01", str((sdp.spectrum > 0.01).sum())),
            chip(f"NMF's trace, against k = {now.k}", number((nmf.U**2).sum(), 4)),
        ],
        "The semidefinite program (SDP) searches a convex set that holds every partition's UUᵀ, so none beats it. "
        "Nonnegative matrix factorisation (NMF) is the same problem as (6) only under the constraints; without them "
        "it is fitted to XXᵀ, which changes with the origin.",
    )


def _what_goes_wrong(off: str | None, U: Array, cost: str) -> tuple[str, str]:
    n, k = U.shape
    if off is None:
        return (
            f"With all three constraints, U is a partition and {cost} is its cost. Switch one off.",
            "U ≥ 0 and UᵀU = I keep the clusters apart: columns with no negative entry are at right angles only if "
            "they share no point. UUᵀ1 = 1 makes them cover every point.",
        )
    if all(forms.holding(U)):
        return f"With {count(k, 'cluster')} of these {count(n, 'point')}, {off} holds by itself.", "Try another k."
    return {
        POSITIVE: (
            f"Without U ≥ 0 the problem is PCA: the least value is {cost}, but U's columns are no clusters.",
            "The best U is then a constant column and the first k − 1 principal components.",
        ),
        ORTHONORMAL: (
            f"Without UᵀU = I, clusters may overlap: this U shares every point among all {k}, and costs {cost}.",
            "Sharing never beats the best partition, but U need no longer be one, so clusters cannot be read off it.",
        ),
        COVERING: (
            f"Without UUᵀ1 = 1, U can keep one point a cluster and leave out the other {n - k}, at a cost of {cost}.",
            "A hollow point belongs to no cluster: its row of UUᵀ sums to 0.",
        ),
    }[off]


def _relaxing(X: Array, k: int) -> Work[tuple[Relaxed, Factored]]:
    sdp = yield from pausing_to_last(relaxing(X, k))
    nmf = yield from pausing_to_last(factorising(X, k))
    return sdp, nmf
