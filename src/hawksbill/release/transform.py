"""The second pass over a table: its published rows, by the plan."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
import polars as pl

from hawksbill.core.arrays import Floats, Mask
from hawksbill.core.mechanisms import Mechanism
from hawksbill.core.sphere import distance_m
from hawksbill.formats.cells import as_text
from hawksbill.release import pseudonyms, stamps, statement
from hawksbill.release.crosswalk import Crosswalk
from hawksbill.release.guard import unsafe_cells
from hawksbill.release.order import shuffled
from hawksbill.release.pipeline import Batch, Progress, in_threads
from hawksbill.release.plan import Plan
from hawksbill.release.result import TableResult
from hawksbill.release.survey import Survey
from hawksbill.release.treatments import Treatment

_MEASURED_ROWS = 10_000  # about how many rows the summary's distances come from


@dataclass(repr=False)
class _Tally:
    blanked: Counter[str] = field(default_factory=Counter)
    moved_m: list[Floats] = field(default_factory=list)
    published_before: int = 0

    def add(self, other: "_Tally") -> None:
        self.blanked += other.blanked
        self.moved_m += other.moved_m
        self.published_before += other.published_before


class Transform:
    def __init__(
        self,
        survey: Survey,
        plan: Plan,
        mechanism: Mechanism,
        *,
        pseudonym: pseudonyms.Pseudonyms,
        crosswalk: Crosswalk | None,
    ) -> None:
        self._survey, self._plan, self._mechanism = survey, plan, mechanism
        self._pseudonym, self._crosswalk = pseudonym, crosswalk
        self._tally = _Tally()
        columns = survey.table.columns
        self._uncertainty = [*plan.treated(Treatment.UPDATE), stamps.spelling(stamps.UNCERTAINTY, columns)]
        self._uncertainty = stamps.uncertainty_columns(list(dict.fromkeys(self._uncertainty)))
        self._notes = {}
        if stamps.is_darwin_core(columns):
            self._notes = {
                stamps.spelling(stamps.GENERALIZATIONS, columns): statement.row_note(mechanism.guarantee),
                stamps.spelling(stamps.WITHHELD, columns): statement.withheld_note(plan),
            }

    def batches(self, progress: Progress) -> Iterator[pl.DataFrame]:
        published = self._in_source_order(progress)
        return shuffled(published, rows=self._survey.rows) if self._plan.reorder else published

    def result(self) -> TableResult:
        """What happened, once every batch has been taken."""
        survey, tally = self._survey, self._tally
        moved_m = np.concatenate(tally.moved_m)
        return TableResult(
            name=survey.table.name,
            rows=survey.rows,
            rows_without_position=survey.rows - survey.located_rows,
            bad_rows=survey.bad_rows,
            rows_published_before=tally.published_before,
            reordered=self._plan.reorder,
            columns=self._plan.columns,
            blanked_cells=dict(tally.blanked),
            moved_m=moved_m[~np.isnan(moved_m)],
        )

    def _in_source_order(self, progress: Progress) -> Iterator[pl.DataFrame]:
        done = 0
        for rows, tally in in_threads(self._publish, self._survey.batches()):
            self._tally.add(tally)
            yield rows
            done += len(rows)
            progress("Protecting", done, self._survey.rows)

    def _publish(self, batch: Batch) -> tuple[pl.DataFrame, _Tally]:
        tally = _Tally()
        own_m = stamps.own_uncertainty_m(batch.rows, self._survey.uncertainty_columns)
        added_m = self._mechanism.guarantee.uncertainty_m
        before = own_m >= added_m if self._survey.has_published_rows else np.zeros(len(own_m), np.bool_)
        tally.published_before = int(before.sum())

        columns = {column.name: column for column in self._moved(batch, before, tally)}
        uncertainty = pl.Series((own_m + added_m * ~before).astype(np.int64))
        columns |= {name: uncertainty.alias(name) for name in self._uncertainty}
        columns |= {column.name: column for column in self._checked(batch, tally)}
        for name in self._plan.treated(Treatment.PSEUDONYM):
            columns[name] = self._renamed(batch.rows[name], before)
        for name, note in self._notes.items():
            blank = name not in columns or columns[name].null_count() == len(own_m)
            columns[name] = (
                pl.repeat(note, len(own_m), eager=True).alias(name)
                if blank
                else stamps.appended(columns[name], note, unless=before)
            )
        order = dict.fromkeys([*self._plan.columns, *columns])
        return pl.DataFrame([columns[name] for name in order if name in columns]), tally

    def _moved(self, batch: Batch, before: Mask, tally: _Tally) -> list[pl.Series]:
        lat, lon = self._mechanism(batch.lat, batch.lon)
        lat[before], lon[before] = batch.lat[before], batch.lon[before]
        some = np.flatnonzero(~before)[:: 1 + self._survey.located_rows // _MEASURED_ROWS]
        tally.moved_m.append(distance_m(batch.lat[some], batch.lon[some], lat[some], lon[some]))
        return self._survey.position.write(lat, lon)

    def _checked(self, batch: Batch, tally: _Tally) -> Iterator[pl.Series]:
        """The kept columns, and any notes, without the cells that could give a place away."""
        position = self._survey.position
        truth = [batch.lat, batch.lon]
        if position.crs:
            truth += [reading.values for reading in position.readings(batch.rows)]
        for name, decision in self._plan.columns.items():
            if decision.treatment == Treatment.KEEP or (
                decision.treatment == Treatment.UPDATE and name in self._notes
            ):
                column = batch.rows[name]
                if (unsafe := unsafe_cells(column, decision, self._plan.places, truth)) is not None:
                    tally.blanked[name] = int(unsafe.sum())
                    column = pl.select(pl.when(pl.Series(~unsafe)).then(column)).to_series().alias(name)
                yield column

    def _renamed(self, ids: pl.Series, before: Mask) -> pl.Series:
        names = self._pseudonym(ids)
        if self._crosswalk:
            self._crosswalk.add(self._survey.table.name, ids, names)
        if before.any():
            text = as_text(ids)
            return text.zip_with(text.str.contains(pseudonyms.SHAPE).fill_null(False), names)
        return names
