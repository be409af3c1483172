"""What may travel with a live fix. Values cannot be studied first, so only a wholly known header passes."""

from collections.abc import Collection, Sequence

import polars as pl

from hawksbill.core.arrays import Floats
from hawksbill.formats.locate import Position
from hawksbill.release.guard import KnownPlaces, unsafe_cells
from hawksbill.release.names import Role, meaning_of
from hawksbill.release.pipeline import blanked
from hawksbill.release.pseudonyms import Pseudonyms
from hawksbill.release.treatments import Content, Decision, Treatment

_ASKED_FOR = Decision(Treatment.KEEP, "you kept it", Content.ANYTHING)
_TIME = Decision(Treatment.KEEP, "date or time")
_ID = Decision(Treatment.PSEUDONYM, "identifies a record or an individual")
# The id of a site or a visit would change on arrival, and a fix's quality would drop indoors.
_BY_ROLE = {
    Role.TIME: _TIME,
    Role.TAXON: Decision(Treatment.KEEP, "taxon", Content.LABELS),
    Role.ID: _ID,
    Role.INDIVIDUAL: _ID,
    Role.PERSON: _ID,
}
_NO_PLACES = KnownPlaces(pl.Series(dtype=pl.String))


def passing(
    position: Position, *, kept: Collection[str], individual: str | None, times: Collection[str] = ()
) -> dict[str, Decision]:
    """The columns that are published beside the coordinates."""
    decided = {}
    for column in position.table.columns:
        role, sure = meaning_of(column)
        if column in (*position.columns, *position.parts, position.table.handle) or role == Role.UNCERTAINTY:
            continue
        if column in kept:
            decided[column] = _ASKED_FOR
        elif column == individual:
            decided[column] = _ID
        elif column in times:
            decided[column] = _TIME
        elif sure and role in _BY_ROLE:
            decided[column] = _BY_ROLE[role]
    return decided


def treated(
    column: pl.Series, decision: Decision, pseudonym: Pseudonyms, truth: Sequence[Floats]
) -> pl.Series:
    """A passing column as it is published. `truth` holds the true coordinates of its rows."""
    if decision.treatment == Treatment.PSEUDONYM:
        return pseudonym(column)
    return blanked(column, unsafe_cells(column, decision, _NO_PLACES, truth))
