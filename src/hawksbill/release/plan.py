"""The plan for a table: one decision for each column, and one for the order of rows."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import polars as pl

from hawksbill.core.threads import in_threads
from hawksbill.formats import notation
from hawksbill.formats.headers import words
from hawksbill.release import patterns
from hawksbill.release.blurring import Blur, time_blurs, without_times
from hawksbill.release.guard import KnownPlaces
from hawksbill.release.methods import Method
from hawksbill.release.names import ALL_WORDS, TOPONYMS, Role, describes_outing, meaning_of
from hawksbill.release.pipeline import blanked
from hawksbill.release.samples import ColumnSample
from hawksbill.release.settings import Publish
from hawksbill.release.steady import STEADY_TIMES, SteadyCut, unit_for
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
    steady: SteadyCut | None

    def treated(self, treatment: Treatment) -> list[str]:
        return [name for name, decision in self.columns.items() if decision.treatment == treatment]


def make_plan(
    survey: Survey,
    places: KnownPlaces,
    methods: Sequence[Method],
    *,
    radius_m: float,
    parents: Sequence[Plan] = (),
) -> Plan:
    """`parents` are the plans of the tables that this one is joined to."""
    with ThreadPoolExecutor(1) as pool:
        judging = pool.submit(survey.steady.finish)
        cells = dict(
            zip(survey.samples, in_threads(ColumnSample.cells, survey.samples.values()), strict=True)
        )
        columns, vetted = _decide(survey, cells, places, radius_m)
        judging.result()
    kept = {name: cells[name]["text"] for name in cells if columns[name].treatment == Treatment.KEEP}
    times = {n: kept[n] for n in kept if meaning_of(n).role == Role.TIME or vetted.get(n) == TIME}
    readings: dict[str, Blur] = {name: without_times for name in columns if columns[name].term}

    blurs: dict[str, Blur] = {}
    if mixed := sum(method.setting != Publish.WITHHOLD for method in methods) > 1:
        people = [name for name in columns if meaning_of(name).role == Role.PERSON]
        ties = [n for n in kept if n not in times and n not in survey.decided and _ties_rows(n, kept[n])]
        blurs = time_blurs(times, "month") | readings | dict.fromkeys(people + ties, blanked)

    steady, tracks = None, survey.steady.found.get(methods[0].setting, {})
    inherited = [parent.steady.dwell_s for parent in parents if parent.steady]
    if dwell_s := max([*tracks.values(), *inherited], default=0):
        unit = unit_for(dwell_s)
        cuts = time_blurs({name: times[name] for name in times if name not in survey.decided}, unit)
        columns |= dict.fromkeys(cuts, STEADY_TIMES[unit])
        steady = SteadyCut(None if inherited else list(tracks), dwell_s, cuts | readings)
    reorder = mixed or bool(steady and steady.blurs) or _order_tells(survey, columns)
    return Plan(columns, reorder, places, blurs, steady)


def _decide(
    survey: Survey, cells: dict[str, pl.DataFrame], places: KnownPlaces, radius_m: float
) -> tuple[dict[str, Decision], dict[str, Decision]]:
    """Each column's decision, and what the values alone say of those that were sampled."""
    patterned = {name: decision.only for name, decision in survey.decided.items() if decision.only}
    open_ = [name for name in cells if name not in patterned]
    verdicts = in_threads(lambda name: by_values(name, cells[name], places, radius_m=radius_m), open_)
    vetted = dict(zip(open_, verdicts, strict=True))
    telling = dict.fromkeys(_telling(list(cells), places), withhold("its header can name the place"))
    counters = dict.fromkeys(survey.counters, withhold("its pseudonyms would tell the numbers of the sites"))
    moving = [name for name in survey.steps.found if vetted[name].treatment == Treatment.KEEP]
    columns = (
        vetted
        | dict.fromkeys(moving, withhold("its values give the steps of the track"))
        | telling
        | survey.decided
        | counters
    )
    for name, only in patterned.items():
        if name not in telling and len(cells[name]) and cells[name]["text"].str.contains(only).all():
            columns[name] = Decision(Treatment.KEEP, "describes the record", only=only)
    return {name: columns[name] for name in survey.table.columns if name in columns}, vetted


def _telling(headers: list[str], places: KnownPlaces) -> list[str]:
    names = pl.Series(headers, dtype=pl.String)
    telling = names.filter(notation.has_coordinates(names)).to_list()
    unsure = pl.Series([name for name in headers if not meaning_of(name).sure], dtype=pl.String)
    if unsure.is_empty():
        return telling
    bare = patterns.without_idioms(unsure.str.replace_all("[_.]", " "))
    # "Head" and "track" are in names of places, but in a header they are parts of a measurement.
    toponym = pl.Series([bool(set(words(name)) & _TOPONYMS) for name in bare])
    return [*telling, *unsure.filter(toponym | patterns.has_place_name(unsure) | places.named_in(unsure))]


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
