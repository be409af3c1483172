"""The plan for a table: one decision for each column, and one for the order of rows."""

from dataclasses import dataclass

import polars as pl

from hawksbill.formats import notation
from hawksbill.formats.headers import words
from hawksbill.release import patterns
from hawksbill.release.guard import KnownPlaces
from hawksbill.release.names import ALL_WORDS, TOPONYMS, Role, describes_outing, meaning_of
from hawksbill.release.pipeline import blanked, in_threads
from hawksbill.release.policy.blurring import Blur, time_blur
from hawksbill.release.survey import Survey
from hawksbill.release.treatments import Decision, Treatment, withhold
from hawksbill.release.vetting import TIME, by_values

_TOPONYMS = set(TOPONYMS) - ALL_WORDS


@dataclass(frozen=True)
class Plan:
    columns: dict[str, Decision]
    reorder: bool
    places: KnownPlaces
    blurs: dict[str, Blur]
    """What the more protected rows lose, where rows differ in protection."""

    def treated(self, treatment: Treatment) -> list[str]:
        return [name for name, decision in self.columns.items() if decision.treatment == treatment]


def make_plan(survey: Survey, places: KnownPlaces, *, radius_m: float, mixed: bool) -> Plan:
    cells = {name: sample.cells() for name, sample in survey.samples.items()}
    verdicts = in_threads(
        lambda name: by_values(meaning_of(name), cells[name], places, radius_m=radius_m), cells
    )
    vetted = dict(zip(cells, verdicts, strict=True))
    columns = vetted | dict.fromkeys(_telling(list(cells), places), withhold("its header can name the place"))
    columns |= survey.decided
    columns = {name: columns[name] for name in survey.table.columns if name in columns}

    blurs: dict[str, Blur] = {}
    for name in columns if mixed else ():
        role = meaning_of(name).role
        if role == Role.PERSON:
            blurs[name] = blanked
        elif name in cells and (role == Role.TIME or vetted[name] == TIME):
            blurs |= {name: blur} if (blur := time_blur(name, cells[name]["text"])) else {}
        elif name in cells and name not in survey.decided and _ties_rows(name, cells[name]["text"]):
            blurs[name] = blanked
    return Plan(columns, mixed or _order_tells(survey, columns), places, blurs)


def _telling(headers: list[str], places: KnownPlaces) -> pl.Series:
    names = pl.Series(headers, dtype=pl.String)
    unsure = pl.Series([not meaning_of(name).sure for name in headers], dtype=pl.Boolean)
    # "Head" and "track" are in names of places, but in a header they are parts of a measurement.
    toponym = pl.Series([bool(set(words(name)) & _TOPONYMS) for name in headers], dtype=pl.Boolean)
    named = toponym | patterns.has_place_name(names) | places.named_in(names)
    return names.filter(notation.has_coordinates(names) | (unsure & named))


def _ties_rows(name: str, sample: pl.Series) -> bool:
    """Whether a value could be shared with, or run on from, the other records of one visit."""
    if words(name) == ["order"]:  # of the rows, if it is not the taxon's
        return bool(sample.str.contains(notation.NUMBER).any())
    return meaning_of(name).role == Role.UNKNOWN or describes_outing(name)


def _order_tells(survey: Survey, columns: dict[str, Decision]) -> bool:
    if survey.position is None and not survey.located_rows:
        return True  # it may follow the positions in another table
    # Rows in time order are only harmless while that time is published.
    hidden_time = survey.time and any(
        columns[name].treatment != Treatment.KEEP for name in survey.time.columns
    )
    return survey.order.follows_position() or bool(hidden_time)
