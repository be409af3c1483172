"""The first pass over a table: check every row, and gather what the plan needs to know."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

import numpy as np
import polars as pl

from hawksbill.core.guarantee import Guarantee
from hawksbill.core.lattice import Lattice
from hawksbill.formats.locate import Layout, find_position, find_time
from hawksbill.formats.source import Table
from hawksbill.release import stamps
from hawksbill.release.names import Role, meaning_of
from hawksbill.release.order import OrderWatch, size_in_memory
from hawksbill.release.pipeline import Batch, Progress, in_threads
from hawksbill.release.samples import ColumnSample, PlaceNames
from hawksbill.release.treatments import Choices, Decision, Treatment, by_header

HELD_BYTES = 400_000_000
"""A table within this size is held for the second pass. A larger one is read again."""


class Survey:
    def __init__(
        self,
        table: Table,
        guarantee: Guarantee,
        *,
        layout: Layout,
        choices: Choices,
        blank_bad: bool,
        progress: Progress,
    ) -> None:
        self.table = table
        self._guarantee, self._blank_bad = guarantee, blank_bad
        batches = table.batches()
        first = next(batches)
        self.position = find_position(table, first, layout)
        self.decided: dict[str, Decision] = by_header(table.columns, self.position, choices, guarantee)
        """The columns that their header or the user settles. The values decide the others."""
        self.samples = {name: ColumnSample(name) for name in table.columns if name not in self.decided}
        named = (name for name in table.columns if meaning_of(name).role in (Role.PLACE, Role.SITE))
        self.place_names = PlaceNames([name for name in named if name not in choices.kept(table.columns)])
        self.uncertainty_columns = stamps.uncertainty_columns(table.columns)
        gone = {name for name, decision in self.decided.items() if decision.treatment == Treatment.WITHHOLD}
        self.time = find_time([name for name in table.columns if name not in gone], first)
        self.order = OrderWatch(self.time)
        self.rows = self.located_rows = self.bad_rows = self._marked_rows = self._unmarked_rows = 0
        needed = {*self.position.parts, *self.uncertainty_columns}
        self._columns = [name for name in table.columns if name in needed or name not in gone]
        self._held: list[Batch] | None = []
        self._held_bytes = 0
        for batch, bad_rows in self._located(chain([first], batches)):
            self._add(batch)
            self.bad_rows += bad_rows
            progress("Checking", self.rows, table.expected_rows())

    @property
    def has_published_rows(self) -> bool:
        """Whether this is a release fed back in, perhaps with new rows added.

        Every row that claims the published uncertainty must lie on the published lattice, which true
        points do about one time in a thousand, and round numbers never.
        """
        return self._marked_rows > 0 and self._unmarked_rows == 0

    def batches(self) -> Iterator[Batch]:
        """The rows again, in the columns that may be published."""
        held, self._held = self._held, None
        if held is None:
            yield from (batch for batch, _ in self._located(self.table.batches(self._columns)))
        while held:
            yield held.pop(0)

    def _located(self, frames: Iterable[pl.DataFrame]) -> Iterator[tuple[Batch, int]]:
        def locate(numbered: tuple[int, pl.DataFrame]) -> tuple[Batch, int]:
            start, rows = numbered
            points = self.position.read(rows, start, blank_bad=self._blank_bad)
            return Batch(rows, points.lat, points.lon), points.bad

        return in_threads(locate, _numbered(frames))

    def _add(self, batch: Batch) -> None:
        self.rows += len(batch.rows)
        self.located_rows += int(np.count_nonzero(~np.isnan(batch.lat)))
        for sample in self.samples.values():
            sample.add(batch)
        self.place_names.add(batch)
        self.order.add(batch)
        if self.uncertainty_columns and not self._unmarked_rows:
            self._look_for_marks(batch, self.uncertainty_columns)
        self._held_bytes += size_in_memory(batch.rows[self._columns]) + 2 * batch.lat.nbytes
        if self._held is not None and self._held_bytes <= HELD_BYTES:
            self._held.append(Batch(batch.rows[self._columns], batch.lat, batch.lon))
        else:
            self._held = None

    def _look_for_marks(self, batch: Batch, columns: Sequence[str]) -> None:
        claims = stamps.own_uncertainty_m(batch.rows, columns) >= self._guarantee.uncertainty_m
        claims &= ~np.isnan(batch.lat)
        marked = Lattice(self._guarantee.lattice_step_m).holds(batch.lat[claims], batch.lon[claims])
        self._marked_rows += int(marked.sum())
        self._unmarked_rows += int((~marked).sum())


def _numbered(frames: Iterable[pl.DataFrame]) -> Iterator[tuple[int, pl.DataFrame]]:
    start = 0
    for frame in frames:
        yield start, frame
        start += len(frame)
