"""The first pass over a table: check every row, and gather what the plan needs to know."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np
import polars as pl

from hawksbill.core.threads import read_ahead
from hawksbill.errors import PositionNotFound
from hawksbill.formats.locate import Layout, Position, find_position
from hawksbill.formats.source import Table
from hawksbill.release import stamps
from hawksbill.release.anchors import Anchors
from hawksbill.release.clock import find_clock
from hawksbill.release.individuals import find_tracks
from hawksbill.release.names import Role, meaning_of
from hawksbill.release.numbering import telling_counters
from hawksbill.release.order import OrderWatch, size_in_memory
from hawksbill.release.pipeline import Batch, Progress
from hawksbill.release.policy.links import Links
from hawksbill.release.policy.rules import Policy
from hawksbill.release.samples import ColumnSample, PlaceNames
from hawksbill.release.steady import SteadyWatch
from hawksbill.release.steps import StepWatch
from hawksbill.release.treatments import Choices, Treatment, by_header

HELD_BYTES = 400_000_000
"""Tables within this size in all are held for the second pass. Others are read again."""

_SOME_POINTS = 400


@dataclass
class Job:
    """What the surveys of one release share."""

    policy: Policy
    layout: Layout
    choices: Choices
    blank_bad: bool
    progress: Progress
    anchors: Anchors
    links: Links | None
    regions: stamps.Regions
    hold: bool
    held_bytes: int = 0


class Survey:
    def __init__(self, table: Table, job: Job) -> None:
        self.table, self._anchors, self._blank_bad = table, job.anchors, job.blank_bad
        batches = read_ahead(table.batches())
        first = next(batches)
        columns = [name for name in table.columns if name != table.handle]
        self.position = _position(table, first, job.layout)
        ids = job.anchors.id_columns(table)
        self.decided = by_header(columns, self.position, job.choices, ids=ids, radius_m=job.policy.radius_m)
        """The columns that their header or the user settles. The values decide the others."""
        renamed = [name for name, each in self.decided.items() if each.treatment == Treatment.PSEUDONYM]
        self.counters = telling_counters(first, renamed, joined=ids)
        kept = job.choices.kept(columns)
        settled = {name for name, decision in self.decided.items() if not decision.only} - kept
        self.samples = {name: ColumnSample(name) for name in columns if name not in settled}
        named = (name for name in columns if meaning_of(name).role in (Role.PLACE, Role.SITE))
        self.place_names = PlaceNames([name for name in named if name not in kept])
        points = self.position.columns if self.position else ()
        self.uncertainty_columns = stamps.uncertainty_columns(columns, of=points)
        self.marks = stamps.Marks(job.policy.settings, self.uncertainty_columns if self.position else [])
        gone = {name for name, decision in self.decided.items() if decision.treatment == Treatment.WITHHOLD}
        self.time = find_clock([name for name in columns if name not in gone], first)
        self.order = OrderWatch()
        located = self._located(chain([first], batches))
        head, bad_in_head = next(located)
        individual = find_tracks(columns, first, head.lat, head.lon, self.time)
        self.steady = SteadyWatch(individual, job.policy.settings)
        self.steps = StepWatch([name for name in self.samples if name not in self.decided])
        self.rows = self.located_rows = self.bad_rows = 0
        self.latitudes = (90.0, 0.0)  # the nearest to the equator, and the farthest
        self.some_points = np.empty((2, 0))
        """An even sample of the whole table, in no order."""

        needed = {*(self.position.sources if self.position else ()), *self.uncertainty_columns, *ids}
        needed |= {self.steady.individual or "", *self.samples}
        self._columns = [name for name in table.columns if name in needed or name not in gone]
        plain = self.position.columns if self.position and self.position.in_degrees else ()
        self._held_columns = [name for name in self._columns if name not in plain] or self._columns
        self._held: list[Batch] | None = [] if job.hold else None
        for batch, bad_rows in chain([(head, bad_in_head)], located):
            self._add(batch, job)
            self.bad_rows += bad_rows
            job.progress("Checking", self.rows, table.expected_rows())
        self.order.follows_position()  # settled now, so that the points behind it can go
        if not job.hold:  # otherwise the plan does so, beside its other work
            self.steady.finish()

    def take_samples(self, other: Survey) -> None:
        """Speak for another part of the same table too, when the plan is made."""
        for name, sample in self.samples.items():
            sample.merge(other.samples[name])
        self.place_names.merge(other.place_names)
        self.steady.merge(other.steady)
        self.steps.found |= other.steps.found
        self.counters |= other.counters
        other.forget_samples()

    def forget_samples(self) -> None:
        self.samples, self.place_names = {}, PlaceNames([])

    def batches(self) -> Iterator[Batch]:
        """The rows again, in the columns that may be published."""
        held, self._held = self._held, None
        if held is None:
            yield from (batch for batch, _ in self._located(read_ahead(self.table.batches(self._columns))))
        while held:
            yield held.pop(0)

    def _located(self, frames: Iterable[pl.DataFrame]) -> Iterator[tuple[Batch, int]]:
        start = 0
        for rows in frames:
            if self.position is None:
                yield Batch(rows, *self._anchors.locate(self.table, rows), start), 0
            else:
                points = self.position.read(rows, start, blank_bad=self._blank_bad)
                yield Batch(rows, points.lat, points.lon, start), points.bad
            start += len(rows)

    def _add(self, batch: Batch, job: Job) -> None:
        self.rows += len(batch.rows)
        self._add_points(batch)
        tracks = self.steady.tracks(batch.rows)
        seconds = self.time.seconds(batch.rows) if self.time else None
        for sample in self.samples.values():
            sample.add(batch, tracks, seconds)
        self.place_names.add(batch)
        self.order.add(batch, seconds)
        self.steady.add(batch, tracks, seconds)
        self.steps.add(batch, tracks, seconds)
        self.marks.add(batch, job.regions)
        job.anchors.add(self.table, batch)
        if job.links:
            job.links.add(self.table, batch)
        self._hold(batch, job)

    def _add_points(self, batch: Batch) -> None:
        located = np.flatnonzero(~np.isnan(batch.lat))
        self.located_rows += len(located)
        sizes = np.abs(batch.lat)
        self.latitudes = (
            np.fmin.reduce(sizes, initial=self.latitudes[0]),
            np.fmax.reduce(sizes, initial=self.latitudes[1]),
        )
        random = np.random.default_rng(batch.start)
        share = _SOME_POINTS / max(self.located_rows, _SOME_POINTS)
        some = located[random.choice(len(located), random.binomial(len(located), share), replace=False)]
        earlier = self.some_points[:, : max(_SOME_POINTS - len(some), 0)]
        self.some_points = random.permutation(
            np.hstack([earlier, [batch.lat[some], batch.lon[some]]]), axis=1
        )

    def _hold(self, batch: Batch, job: Job) -> None:
        batch = replace(batch, rows=batch.rows[self._held_columns])
        job.held_bytes += size_in_memory(batch.rows) + 2 * batch.lat.nbytes
        if self._held is not None and job.held_bytes <= HELD_BYTES:
            self._held.append(batch)
        else:
            self._held = None


def _position(table: Table, sample: pl.DataFrame, layout: Layout) -> Position | None:
    try:
        return find_position(table, sample, layout)
    except PositionNotFound:
        if table.needs_position and not table.joins:
            raise
    if layout.lat is None:
        return None
    # The user named the coordinates of another table.
    return _position(table, sample, Layout(crs=layout.crs, hemisphere=layout.hemisphere))
