"""Nonnegative matrix factorisation as a relaxation of k-means, in three forms."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from explorer_core.arrays import Array, Ints
from explorer_core.errors import InputError
from explorer_core.problem.stating import state_problem
from explorer_core.problem.validation import as_points, check_seed, distinct_rows
from explorer_core.relaxations.forms import compact
from explorer_core.relaxations.nmf.constrained import constrained
from explorer_core.relaxations.nmf.symmetric import of_gram, of_kernel
from explorer_core.runtime.pausing import last
from explorer_core.runtime.timing import no_news, throttled
from explorer_core.solvers.fit import cluster

FORMS = {"gram": of_gram, "kernel": of_kernel, "constrained": constrained}
_SECONDS_BETWEEN_STATES = 0.05


@dataclass(frozen=True, eq=False)
class Factored:
    """U ≥ 0, (n, k), or (n, 2k) in the constrained form.

    `losses` has a value for each step: ‖A − UUᵀ‖² / ‖A‖², or in the constrained form the relaxed k-means cost.
    """

    X: Array = field(repr=False)
    k: int
    form: str
    U: Array = field(repr=False)
    losses: Array = field(repr=False)

    @cached_property
    def labels(self) -> Ints:
        """The clusters that U rounds to, (n,), from 0. There are fewer than k if U tells fewer apart."""
        if self.form == "kernel":
            return self.U.argmax(axis=1)
        # The largest entry would not do: XXᵀ has at most d separate blocks, and 2k columns share k clusters.
        rows = self.U if self.form == "gram" else self.U @ (self.U.T @ (self.X - self.X.mean(axis=0)))
        return cluster(rows, len(distinct_rows(rows, self.k))).labels


def nmf(X: Any, k: int, form: str = "gram", seed: int = 0) -> Factored:
    """Factor XXᵀ ("gram") or a Gaussian kernel ("kernel") as UUᵀ, or keep k-means' row sums ("constrained")."""
    return last(factorising(X, k, form, seed))


def factorising(X: Any, k: int, form: str = "gram", seed: int = 0) -> Iterator[Factored]:
    X = as_points(X).copy()  # the result keeps it
    k = state_problem(X, k).k
    if form not in FORMS:
        raise InputError(f"The form must be one of {', '.join(FORMS)}, not {form!r}.")
    X = compact(X)
    steps = FORMS[form](X, k, np.random.default_rng(check_seed(seed)))
    losses = []

    def numbered_factors() -> Iterator[tuple[int, Array]]:
        for U, loss in steps:
            losses.append(loss)
            yield len(losses), U

    for count, U in throttled(numbered_factors(), _SECONDS_BETWEEN_STATES, key=no_news):
        yield Factored(X, k, form, U, np.array(losses[:count]))
