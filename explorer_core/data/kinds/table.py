"""`Kind`: the plain table, from which every other kind of data derives."""

from typing import TYPE_CHECKING, ClassVar, Literal

import numpy as np

from explorer_core.arrays import Array, Ints
from explorer_core.data.columns import default_columns
from explorer_core.data.kinds.set_up import Options, SetUp
from explorer_core.data.transform import Transform
from explorer_core.problem.metrics import METRICS, Metric
from explorer_core.readers.table import Mask, Table, spread_rows

if TYPE_CHECKING:
    from explorer_core.data.dataset import Dataset
    from explorer_core.spec import Preparation

_SAMPLE = 200  # rows
_FEWEST_IN_EMBEDDING = 8  # columns
_ROUNDING = 0.01  # of a length, as with half precision or three decimals


class Kind:
    """A plain table, whose columns are scaled to make a distance. Every other kind overrides what differs from it.

    A kind has no state. It says how a table's rows are prepared, named, measured and drawn.
    """

    name = "table"
    clusters_columns = True  # the user's columns make the distance, so they are scaled, inspected and profiled
    picture: Literal["scatter", "places", "curves"] = "scatter"  # on a plane, as a map or a layout, or as lines
    story = "segments"  # chooses the wording of results, and the parts of the report and the slides
    basis = ""  # completes "k-median on …", if the columns do not
    given = ""  # and "With …, distances are taken as they are"
    travel = "as the crow flies, not by road"  # completes "This is about trips alone, …"
    units: tuple[str, ...] | None = ()  # those that distances can be shown in; None if the user may name any
    max_near = np.inf  # a site farther than this from a row is not called "near" it
    noun = "row"  # what a clustered row is, unless the file or the user says more
    titles: ClassVar[dict[str, str]] = {}  # under which the columns that the kind made are shown
    # The fields of Preparation that `derive` reads, if the kind has one. A model stores them, so they must also make
    # `matches` true.
    derived_from: tuple[str, ...] = ()

    def recognise(self, table: Table, given: Options, asked: bool) -> SetUp | None:
        """Return the set-up for a table as read that is clearly of this kind, or None. It may raise a `Question`.

        `given` has the user's explicit options, which win over the set-up, and the table's `file`. If the user `asked`
        for this kind, do without the evidence, or raise an InputError that says what the table lacks.

        A plain table has one set-up of its own, for embeddings.
        """
        if alters_columns(given) or not _are_unit_vectors(table, given):
            return None
        return SetUp({"distance": "cosine"}, "These are vectors of length 1, so they are compared by direction.")

    def matches(self, preparation: "Preparation") -> bool:
        """Return whether these options set a table up as this kind. The last kind in `KINDS` that matches is used."""
        return self.name in (Kind.name, preparation.kind)

    def variant(self, preparation: "Preparation") -> "Kind":
        """Return the form of this kind that these options set up, if it has several under one name."""
        return self

    @property
    def on_globe(self) -> bool:
        """Whether the columns in use, if there are any, are a latitude and a longitude."""
        return not self.clusters_columns

    def completed(self, table: Table, preparation: "Preparation") -> "Preparation":
        """Return the options with whatever `derive` needs, and they leave open, worked out from the table."""
        return preparation

    def derive(self, table: Table, preparation: "Preparation") -> Table:
        """Return the table to cluster, made from the file's. The other options are about the new one.

        With `owners`, clusters are given back on the file's rows, and without them on the new table's.
        """
        return table

    def suggested_names(self, dataset: "Dataset", labels: Ints, k: int) -> list[str]:
        """Return a name for each cluster in the words of this kind's trade, or [] to name them by their columns."""
        return []

    def distance(self, preparation: "Preparation") -> str:
        """Return the name of the metric."""
        return preparation.distance

    def metric(self, preparation: "Preparation") -> Metric:
        """Return the metric, described in this kind's words."""
        return METRICS[self.distance(preparation)]

    def own_transform(
        self, table: Table, preparation: "Preparation", rows: Mask
    ) -> "tuple[Transform, Preparation] | None":
        """Return a transform fitted to the masked rows and the completed options, if the points are not columns."""
        return None

    def unit(self, dataset: "Dataset", asked: str) -> str:
        """Return the unit in which distances are shown, given the one that the user `asked` for; "" for none."""
        return ""

    def per_distance(self, unit: str) -> float:
        """Return the factor from a problem's distances to this unit."""
        return 1.0

    def coordinate_columns(self, table: Table, preparation: "Preparation") -> tuple[str, ...]:
        """Return the columns of the latitude and the longitude, or () if the rows are not on a map."""
        return ()

    def site_transform(self, transform: Transform, table: Table) -> Transform:
        """Return the rows' transform for a table of sites, which may have its own names for the columns."""
        return transform

    def check_sites(self, dataset: "Dataset", table: Table, columns: tuple[str, ...], rows: Ints, sites: Array) -> None:
        """Raise an InputError if the `sites` read from these rows and columns cannot serve the dataset's rows."""

    def coordinates(self, points: Array) -> Array:
        """Return the latitudes and longitudes (m, 2) that points in the user's units stand for; NaN if none."""
        return np.full((len(points), 2), np.nan)

    def site_coordinates(self, dataset: "Dataset", sites: Array) -> Array:
        """Return the latitudes and longitudes (k, 2) of a problem's sites, for a dataset that has a map."""
        return sites

    def summary(self, dataset: "Dataset") -> str:
        """Return a sentence on how the file was understood, or "" if the columns' shares say it better."""
        return ""


def alters_columns(given: Options) -> bool:
    """Return whether the user asks to scale, fill or recode columns, which a kind with given distances cannot do."""
    of_columns = ("log", "categories", "orders", "answers", "column_weights", "pivot")
    is_scaled = given.get("scale", "auto") not in ("auto", "none")
    return is_scaled or given.get("missing", "drop") != "drop" or any(map(given.get, of_columns))


def _are_unit_vectors(table: Table, given: Options) -> bool:
    """Return whether the rows have length 1, or 0 for an empty text, and take both signs, as 0/1 columns do not."""
    if len(table.columns) < _FEWEST_IN_EMBEDDING:
        return False
    unused = {given.get("weight"), given.get("demand"), *given.get("describe_only", ())}
    positions = [table.position(name) for name in default_columns(table) if name not in unused]
    sample = table.values[spread_rows(table.n_rows, _SAMPLE)][:, positions]
    lengths = np.linalg.norm(sample, axis=1)
    is_unit = np.abs(lengths - 1) <= _ROUNDING
    are_units = is_unit.mean() > 0.5 and not (lengths[~is_unit] > 0).any()
    return bool(len(positions) >= _FEWEST_IN_EMBEDDING and are_units and (sample < 0).any(axis=0).mean() > 0.5)
