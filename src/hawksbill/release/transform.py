"""The second pass over a table: its published rows, by the plan."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from hawksbill.core.arrays import Floats, LatLon, Mask
from hawksbill.core.grid import Generalisation
from hawksbill.core.threads import in_threads
from hawksbill.formats.cells import as_text
from hawksbill.release import blurring, pseudonyms, stamps, statement
from hawksbill.release.guard import captions, truth_of, under_unsafe_terms, unsafe_captions, unsafe_cells
from hawksbill.release.methods import Method, footprints
from hawksbill.release.order import shuffled
from hawksbill.release.pipeline import Batch, Progress, blanked
from hawksbill.release.plan import Plan
from hawksbill.release.result import PointSample, TableResult
from hawksbill.release.settings import Publish
from hawksbill.release.survey import Survey
from hawksbill.release.treatments import Treatment
lazy from hawksbill.release.crosswalk import Crosswalk
lazy from hawksbill.release.policy.links import Ranks

type Compact = Callable[[pl.DataFrame], pl.DataFrame]

_SAMPLED_ROWS = 20_000  # about how many points the summary's distances and the report's map come from


@dataclass(frozen=True, repr=False)
class _Rows:
    """A batch, with how each of its rows is published."""

    batch: Batch
    groups: list[tuple[Method, Mask]]

    def merged(self, make: Callable[[Method], pl.Series]) -> pl.Series:
        """For each row, its cell of the column that its own method makes."""
        (first, _), *others = self.groups
        column = make(first)
        for method, rows in others:
            column = make(method).zip_with(pl.Series(rows), column)
        return column


class Transform:
    def __init__(
        self,
        survey: Survey,
        plan: Plan,
        methods: Sequence[Method],
        ranks: Ranks | None,
        crosswalk: Crosswalk | None,
    ) -> None:
        """`methods` are those that any row of the release gets, weakest first. `ranks` index into them."""
        self._survey, self._plan, self._methods, self._ranks = survey, plan, methods, ranks
        self._crosswalk = crosswalk
        self._cleared: dict[str, set[str]] = {name: set() for name in plan.columns}
        self.result = TableResult(
            survey.table.name,
            plan.columns,
            reordered=plan.reorder,
            rows_without_position=survey.rows - survey.located_rows if survey.position else 0,
            bad_rows=survey.bad_rows,
        )
        """Complete once every batch has been taken."""
        columns = survey.table.columns
        stated = [*plan.treated(Treatment.UPDATE), stamps.spelling(stamps.UNCERTAINTY, columns)]
        self._uncertainty = stamps.uncertainty_columns(stated)
        self._notes: dict[str, Callable[[Method], str | None]] = {}
        if stamps.is_darwin_core(columns):
            self._notes = {
                stamps.spelling(stamps.GENERALIZATIONS, columns): statement.row_note,
                stamps.spelling(stamps.WITHHELD, columns): lambda method: statement.withheld_note(
                    method, plan
                ),
            }

    def batches(self, progress: Progress, compact: Compact | None = None) -> Iterator[pl.DataFrame]:
        """`compact` is applied to rows that must be shuffled."""
        published = self.in_source_order(progress)
        if not self._plan.reorder:
            return published
        rows = map(compact, published) if compact else published
        return shuffled(rows, rows=self._survey.rows, handle=self._survey.table.handle)

    def in_source_order(self, progress: Progress) -> Iterator[pl.DataFrame]:
        for rows, result in in_threads(self._publish, self._survey.batches()):
            self.result.add(result)
            yield rows
            progress("Protecting", self.result.rows + self.result.rows_withheld, self._survey.rows)

    def _publish(self, batch: Batch) -> tuple[pl.DataFrame, TableResult]:
        rows = self._grouped(batch)
        count = len(rows.batch.rows)
        result = TableResult(self.result.name, {}, rows=count, rows_withheld=len(batch.rows) - count)
        result.rows_by_method.update(
            {statement.title(method): int(mask.sum()) for method, mask in rows.groups}
        )
        columns = {column.name: column for column in self._checked(rows.batch, result)}
        before = np.zeros(count, np.bool_)
        stricter = np.any([mask & (method is not self._methods[0]) for method, mask in rows.groups], axis=0)
        if self._survey.position:
            own_m = stamps.own_uncertainty_m(rows.batch.rows, self._survey.uncertainty_columns)
            for method, mask in rows.groups:
                if self._survey.marks.found(method.setting):
                    before |= mask & (own_m >= method.uncertainty_m)
            own_m = stamps.without_latitude(own_m, unless=before)
            own_m = blurring.coarse_uncertainty(own_m, stricter & ~before)
            columns |= self._located(rows, own_m, before, result)
        for name in self._plan.treated(Treatment.PSEUDONYM):
            columns[name] = self._renamed(rows, name, before)
        for name, note in self._notes.items():
            notes = rows.merged(lambda method: pl.repeat(note(method), count, dtype=pl.String, eager=True))  # noqa: B023
            columns[name] = stamps.appended(columns.get(name), notes, unless=before)
        if (cut := self._plan.steady) and cut.blurs:
            steady = cut.covers(self._survey.steady.tracks(rows.batch.rows))
            result.rows_on_steady_tracks = int(steady.sum())
            columns |= {name: blur(columns[name], steady) for name, blur in cut.blurs.items()}
        columns |= {
            name: blur(columns[name], stricter) for name, blur in self._plan.blurs.items() if name in columns
        }
        if handle := self._survey.table.handle:
            columns[handle] = rows.batch.rows[handle]
        order = dict.fromkeys([*self._survey.table.columns, *columns])
        return pl.DataFrame([columns[name].alias(name) for name in order if name in columns]), result

    def _grouped(self, batch: Batch) -> _Rows:
        count = len(batch.rows)
        ranks = self._ranks[batch.start : batch.start + count] if self._ranks else np.zeros(count, np.int16)
        if self._methods[-1].setting == Publish.WITHHOLD:
            shown = ranks < len(self._methods) - 1
            batch, ranks = Batch(batch.rows.filter(shown), batch.lat[shown], batch.lon[shown]), ranks[shown]
        groups = [(method, ranks == rank) for rank, method in enumerate(self._methods)]
        return _Rows(batch, [(method, mask) for method, mask in groups if mask.any()] or groups[:1])

    def _located(self, rows: _Rows, own_m: Floats, before: Mask, result: TableResult) -> dict[str, pl.Series]:
        """The coordinates, and the columns that describe them."""
        assert self._survey.position
        lat, lon = self._moved(rows, before, result)
        columns = {column.name: column for column in self._survey.position.write(lat, lon)}
        metres = own_m + sum(method.uncertainty_m * (mask & ~before) for method, mask in rows.groups)
        columns |= dict.fromkeys(self._uncertainty, blanked(pl.Series(metres.astype(np.int64)), metres == 0))
        if any(isinstance(method.setting, Generalisation) for method in self._methods):
            columns[stamps.spelling(stamps.FOOTPRINT, self._survey.table.columns)] = rows.merged(
                lambda method: (
                    footprints(method.setting, lat, lon)
                    if isinstance(method.setting, Generalisation)
                    else pl.repeat(None, len(lat), dtype=pl.String, eager=True)
                )
            )
        return columns

    def _moved(self, rows: _Rows, before: Mask, result: TableResult) -> LatLon:
        true_lat, true_lon = rows.batch.lat, rows.batch.lon
        lat, lon, moved = true_lat.copy(), true_lon.copy(), np.zeros(len(before), np.bool_)
        for method, mask in rows.groups:
            mask = mask & ~before & ~np.isnan(true_lat)
            some = slice(None) if mask.all() else mask
            lat[some], lon[some] = method.move(true_lat[some], true_lon[some])
            moved |= mask & (method.setting != Publish.EXACT)
            if method.confined:
                result.rows_outside_region += int(
                    (~method.confined.region.contains(true_lat[some], true_lon[some])).sum()
                )
        picks = np.flatnonzero(moved)[:: 1 + self._survey.located_rows // _SAMPLED_ROWS]
        result.points = PointSample(true_lat[picks], true_lon[picks], lat[picks], lon[picks])
        result.rows_published_before = int(before.sum())
        return lat, lon

    def _checked(self, batch: Batch, result: TableResult) -> Iterator[pl.Series]:
        """The kept columns, and any notes, without the cells that could give a place away."""
        truth = truth_of(self._survey.position, batch.rows, batch.lat, batch.lon)
        published = self._plan.treated(Treatment.KEEP) + self._plan.treated(Treatment.PSEUDONYM)
        stray = captions(batch.rows, published, batch.lat) if self._survey.position else None
        for name, decision in self._plan.columns.items():
            if decision.treatment == Treatment.KEEP or (
                decision.treatment == Treatment.UPDATE and name in self._notes
            ):
                column = batch.rows[name]
                unsafe = unsafe_cells(column, decision, self._plan.places, truth, cleared=self._cleared[name])
                if stray is not None:
                    unsafe |= unsafe_captions(column, decision, self._plan.places, stray)
                if decision.term:
                    unsafe |= under_unsafe_terms(column, batch.rows[decision.term])
                result.blanked_cells[name] = int(unsafe.sum())
                yield blanked(column, unsafe)

    def _renamed(self, rows: _Rows, name: str, before: Mask) -> pl.Series:
        ids = rows.batch.rows[name]
        names = rows.merged(lambda method: method.pseudonyms(ids))
        if self._crosswalk:
            self._crosswalk.add(self._survey.table.name, ids, names)
        if before.any():
            text = as_text(ids)
            return text.zip_with(text.str.contains(pseudonyms.SHAPE).fill_null(False), names)
        return names
