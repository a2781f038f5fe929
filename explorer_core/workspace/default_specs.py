"""The Spec with which each source of data opens."""

from functools import cache
from typing import Any

from explorer_core.data.generators import SHAPES
from explorer_core.data.kinds import recognise
from explorer_core.data.prepare import prepare
from explorer_core.data.samples import SAMPLES, Invented, Places
from explorer_core.readers.table import Table
from explorer_core.spec import FILE, GeneratorOptions, Preparation, ProblemOptions, Source, Spec


def spec_for(source: Source, before: Spec = Spec()) -> Spec:  # noqa: B008
    """Return the Spec with which this data opens. A file starts from the defaults, whatever was set `before`.

    A sample or generator brings its own k and scaling, and keeps the objective and the search, so that one can try them
    on each. A sample of places opens on its map, with the median, which does not pass on to other data.
    """
    if source.data == FILE:
        return Spec(source, Preparation())
    sample = SAMPLES.get(source.data)
    if isinstance(sample, Invented):
        return _recognised(sample).changed(source=source, search=before.search)
    if isinstance(sample, Places):
        preparation = Preparation(("latitude", "longitude"), "none", weight=sample.weight, distance="haversine")
        return Spec(source, preparation, ProblemOptions(sample.k, "median"), before.search)
    k, scale = (sample.k, sample.scale) if sample else (before.k, "none")
    if source.data in SHAPES:
        k = SHAPES[source.data].k or source.recipe.groups
    earlier = ProblemOptions() if before.preparation.are_places or before.problem.radius else before.problem
    return Spec(source, Preparation(scale=scale), ProblemOptions(k, earlier.objective, earlier.on_rows), before.search)


@cache
def _recognised(sample: Invented) -> Spec:
    """Return the Spec with which the sample would open as a user's file, but for its source and its own k."""
    table = Table.from_frame(sample.load(), sample.title)
    set_up = recognise(table, {"file": None})
    spec = Spec(preparation=Preparation()).changed(**set_up.changes if set_up else {})
    return spec.changed(preparation=prepare(table, spec.preparation).preparation, k=sample.k)


def built_in(data: str, recipe: GeneratorOptions | None = None, **changes: Any) -> Spec:
    """Return the Spec with which a sample or generator opens, but for these changes."""
    return spec_for(Source(data, recipe or GeneratorOptions())).changed(**changes)
