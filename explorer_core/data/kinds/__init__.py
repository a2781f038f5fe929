"""The kinds of data, in one table: `KINDS`. Other code asks `dataset.kind`, and never compares its name."""

from explorer_core.data.kinds.curves import Curves
from explorer_core.data.kinds.distances import Distances
from explorer_core.data.kinds.places import MILES as MILES
from explorer_core.data.kinds.places import Places
from explorer_core.data.kinds.purchases import Purchases
from explorer_core.data.kinds.set_up import Options, SetUp
from explorer_core.data.kinds.survey import Survey
from explorer_core.data.kinds.table import Kind as Kind
from explorer_core.data.kinds.texts import Texts
from explorer_core.errors import InputError
from explorer_core.readers.table import Table
from explorer_core.spec import Preparation

# Where two kinds fit, the later one is used.
KINDS = {each.name: each() for each in (Kind, Texts, Survey, Places, Distances, Purchases, Curves)}


def kind_of(preparation: Preparation) -> Kind:
    """Return the kind of data that these options set a table up as."""
    return next(kind for kind in reversed(KINDS.values()) if kind.matches(preparation)).variant(preparation)


def is_set_up(given: Options) -> bool:
    """Return whether the user's options name columns or a distance, so that no kind is recognised unasked."""
    return any(map(given.get, ("columns", "distance", "distances", "text")))


def recognise(table: Table, given: Options, kind: str = "auto") -> SetUp | None:
    """Return the set-up for a table that is being opened, or None to leave it to the `given` options alone."""
    if kind == Kind.name or (kind == "auto" and is_set_up(given)):
        return None
    if kind == "auto":
        return next(filter(None, (each.recognise(table, given, False) for each in reversed(KINDS.values()))), None)
    if set_up := kind in KINDS and KINDS[kind].recognise(table, given, True):
        return set_up
    raise InputError(f"The table cannot be taken as the kind “{kind}”.")
