"""The plan for a table: one decision for each column, and one for the order of rows."""

from dataclasses import dataclass

import polars as pl

from hawksbill.core.guarantee import Guarantee
from hawksbill.formats import notation
from hawksbill.release import patterns
from hawksbill.release.guard import KnownPlaces
from hawksbill.release.names import meaning_of
from hawksbill.release.survey import Survey
from hawksbill.release.treatments import Decision, Treatment, withhold
from hawksbill.release.vetting import by_values


@dataclass(frozen=True)
class Plan:
    columns: dict[str, Decision]
    reorder: bool
    places: KnownPlaces

    def treated(self, treatment: Treatment) -> list[str]:
        return [name for name, decision in self.columns.items() if decision.treatment == treatment]


def make_plan(survey: Survey, guarantee: Guarantee) -> Plan:
    places = KnownPlaces(survey.place_names.values())
    columns = dict(survey.decided)
    for name, sample in survey.samples.items():
        columns[name] = by_values(meaning_of(name), sample.cells(), places, radius_m=guarantee.radius_m)
    unknown = pl.Series([name for name in survey.samples if not meaning_of(name).sure], dtype=pl.String)
    telling = notation.has_coordinates(unknown) | patterns.has_place_name(unknown) | places.named_in(unknown)
    columns |= dict.fromkeys(unknown.filter(telling), withhold("its header can name the place"))
    # Rows in time order are only harmless while that time is published.
    hidden_time = survey.time and any(
        columns[name].treatment != Treatment.KEEP for name in survey.time.columns
    )
    reorder = survey.order.follows_position() or bool(hidden_time)
    return Plan({name: columns[name] for name in survey.table.columns}, reorder, places)
