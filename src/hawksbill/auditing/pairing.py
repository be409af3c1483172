"""Finding the true row behind each published one. A wrong pairing would pass anything, so each needs evidence."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from hawksbill.auditing import space
from hawksbill.auditing.replay import Replay
from hawksbill.auditing.scene import Sheet
from hawksbill.auditing.shared import Shared, named_id, needs_another_key, shared_columns
from hawksbill.core.arrays import Floats, Ints, Mask, sample
from hawksbill.core.sphere import length
from hawksbill.errors import InputError

_NEARLY_ALL = 0.95
_PROBE_ROWS = 5000
_SURE = 3.0  # standard deviations
_ONE_SITE = 0.1  # radii, within which it does not matter which record is which


class Pairs(NamedTuple):
    true_row: Ints
    """For each published row, or -1."""
    drawn: Mask
    """The rows whose point is shown to come from a mechanism of ours, however near the truth it fell."""
    how: str


def pair(
    truth: Sheet, published: Sheet, replays: Sequence[Replay], *, id: str | None, radius_m: float
) -> Pairs | None:
    """By the first way that accounts for nearly every published row."""
    shared = shared_columns(truth, published, replays)
    ids = named_id(truth, published, replays, id) if id else None
    if ids and needs_another_key(ids):
        ids = None
    found, drawn = _by_key(truth, published, replays, [ids] if ids else [], shared)
    needed = _NEARLY_ALL * len(published.placed)
    for replay in replays:
        if replay.fresh:
            drawn |= ~np.isnan(replay.settle(published.located.lat, published.located.lon)[0])
    if (found >= 0).sum() == len(published.placed):
        return Pairs(found, drawn, "the key")
    for how, true_row in _others(truth, published, shared, ids, radius_m):
        merged = np.where(found >= 0, found, true_row)
        if (merged >= 0).sum() >= (1 if ids else needed):
            return Pairs(merged, drawn, f"the key and {how}" if (found >= 0).any() else how)
    return Pairs(found, drawn, "the key") if (found >= 0).sum() >= needed else None


def _by_key(
    truth: Sheet, published: Sheet, replays: Sequence[Replay], ids: list[Shared], shared: list[Shared]
) -> tuple[Ints, Mask]:
    """Each true point gives its published one again. Other columns then tell apart the rows of one place."""
    found, drawn = np.full(len(published.points), -1), np.zeros(len(published.points), np.bool_)
    for replay in replays:
        if replay.fresh:
            continue
        seen = replay.settle(published.located.lat, published.located.lon)
        rows = np.flatnonzero(~np.isnan(seen[0]) & (found < 0))
        if not len(rows):
            continue
        expected = replay.draw(truth.located.lat, truth.located.lon)
        point = [
            Shared("", pl.Series(true), pl.Series(ours)) for true, ours in zip(expected, seen, strict=True)
        ]
        for columns in (shared, *([each] for each in shared if each.is_id), []):
            if len(left := rows[found[rows] < 0]):
                found[left] = join([*point, *ids, *columns], truth.placed, left)
        drawn[rows] = (found[rows] >= 0) & replay.masks
    # Points of another origin meet ours by chance now and then.
    if (found >= 0).sum() < 0.01 * len(published.placed):
        found[:] = -1
    return found, drawn & (found >= 0)


def _others(
    truth: Sheet, published: Sheet, shared: list[Shared], ids: Shared | None, radius_m: float
) -> Iterator[tuple[str, Ints]]:
    def joined(columns: list[Shared]) -> Ints:
        true_row = np.full(len(published.points), -1)
        true_row[published.placed] = join(columns, truth.placed, published.placed)
        return true_row

    def trusted(columns: list[Shared], true_row: Ints) -> bool:
        return _tell_sites_apart(columns, truth, radius_m) or _in_step(truth, published, true_row, radius_m)

    if ids:
        for columns in ([ids], [ids, *shared]):
            if trusted(columns, true_row := joined(columns)) and (true_row >= 0).any():
                yield f"the column {ids.name!r}", true_row
        raise InputError(
            f"The column {ids.name!r} does not pair {published.name} with the true rows. "
            "Give --id a column that has one value for each record or site, the same in both files."
        )
    if shared:
        true_row = joined(shared)
        if trusted(shared, true_row) and not _at_random(truth, published, true_row, radius_m):
            yield "the columns that they share", true_row
    for true_row in orders(truth, published):
        agreement = _agreement(shared, true_row)
        if agreement is not False and (agreement or _in_step(truth, published, true_row, radius_m)):
            yield "order", true_row


def _signature(columns: Sequence[pl.Series]) -> pl.Series:
    return pl.DataFrame({str(index): column for index, column in enumerate(columns)}).hash_rows()


def join(columns: list[Shared], true_rows: Ints, rows: Ints) -> Ints:
    """For each of the published rows, a true one that agrees in these columns. Equals are taken in turn."""
    true = _signature([column.true for column in columns]).to_numpy()[true_rows]
    ours = _signature([column.published for column in columns]).to_numpy()[rows]
    if np.array_equal(true, ours):
        return true_rows
    true_order, order = (
        pl.DataFrame({"key": keys}).with_row_index().sort("key", maintain_order=True)["index"].to_numpy()
        for keys in (true, ours)
    )
    true, ours = true[true_order], ours[order]
    first = np.searchsorted(true, ours)
    count = np.searchsorted(true, ours, "right") - first
    turn = np.arange(len(ours)) - np.searchsorted(ours, ours)
    found, matched = np.full(len(rows), -1), count > 0
    found[order[matched]] = true_rows[true_order[first[matched] + turn[matched] % count[matched]]]
    return found


def _tell_sites_apart(columns: list[Shared], truth: Sheet, radius_m: float) -> bool:
    labels = space.codes(*(column.true.gather(truth.placed) for column in columns))
    points = truth.points[truth.placed]
    return bool(
        np.mean(length(points - space.means(points, labels)[labels]) <= _ONE_SITE * radius_m) >= _NEARLY_ALL
    )


def orders(truth: Sheet, published: Sheet) -> Iterator[Ints]:
    """Row for row, with or without the rows that have no position, and with each or all of them repeated."""
    for true_rows, rows in (
        (np.arange(len(truth.points)), np.arange(len(published.points))),
        (truth.placed, published.placed),
    ):
        copies, rest = divmod(len(rows), len(true_rows))
        if rest or not copies:
            continue
        for spread in (np.repeat, np.tile) if copies > 1 else (np.repeat,):
            true_row = np.full(len(published.points), -1)
            true_row[rows] = spread(true_rows, copies)
            yield np.where(np.isnan(truth.located.lat[true_row] + published.located.lat), -1, true_row)


def _agreement(shared: list[Shared], true_row: Ints) -> bool | None:
    """Whether the shared columns bear an order out, contradict it, or cannot tell."""
    rows = np.flatnonzero(true_row >= 0)
    told = None
    for column in shared:
        ours = column.published.gather(rows)
        if ours.eq_missing(column.true.gather(true_row[rows])).sum() < 0.8 * len(rows):
            return False
        # A sorted column agrees with any order within its runs, and a counter with any order at all.
        if len(rows) >= 20 and len(ours.rle()) >= 0.3 * len(rows) and ours.n_unique() < len(rows) / 2:
            told = True
    return told


def _probe(truth: Sheet, published: Sheet, true_row: Ints) -> tuple[Floats, Floats, Floats]:
    """For some paired rows: the published point, the true one, and the next row's true one."""
    rows = np.flatnonzero(true_row >= 0)
    some = sample(len(rows), _PROBE_ROWS)
    own, following = true_row[rows[some]], true_row[np.roll(rows, -1)[some]]
    return published.points[rows[some]], truth.points[own], truth.points[following]


def _lead(seen: Floats, true: Floats, other: Floats) -> float:
    """By how many standard deviations the published points are nearer to `true` than to `other`."""
    gains = length(seen - other) - length(seen - true)
    if most := np.quantile(np.abs(gains), 0.7):  # so that a few far rows cannot decide it
        gains = gains.clip(-most, most)
    return float(gains.sum() / np.sqrt((gains * gains).sum() + 1e-9))


def _in_step(truth: Sheet, published: Sheet, true_row: Ints, radius_m: float) -> bool:
    """Whether the points themselves show that rows were paired with their own truth."""
    if not (true_row >= 0).any():
        return False
    seen, true, following = _probe(truth, published, true_row)
    everywhere = truth.points[truth.placed]
    if length(everywhere - everywhere[0]).max() <= 2 * _ONE_SITE * radius_m:
        return True
    if len(true) < 30 and _each_by_its_own(seen, true, everywhere):
        return True
    if _lead(seen, true, np.roll(true, 1, axis=0)) < _SURE:
        return False
    # A shuffle within districts would pass that. It matters unless neighbouring rows are one site.
    return (
        bool(np.median(length(following - true)) <= _ONE_SITE * radius_m)
        or _lead(seen, true, following) >= _SURE
    )


def row_for_row(truth: Sheet, published: Sheet, true_row: Ints) -> bool:
    """Whether points are nearer to their own truth than to the next row's, by far more than luck or a trend gives."""
    return _lead(*_probe(truth, published, true_row)) >= _SURE + 1


def _each_by_its_own(seen: Floats, true: Floats, everywhere: Floats) -> bool:
    """For a few sites far apart."""
    return bool((length(seen - true) <= space.tree(everywhere).query(seen)[0] + 1e-6).all())


def _at_random(truth: Sheet, published: Sheet, true_row: Ints, radius_m: float) -> bool:
    """Whether the published points lie among the true ones, yet far from their own, as after renumbering."""
    if not (true_row >= 0).any():
        return True
    seen, true, _ = _probe(truth, published, true_row)
    moved_m = np.median(length(seen - true))
    nearest_m = np.median(space.tree(true).query(seen)[0])
    return (
        bool(moved_m > max(4 * radius_m, 3 * nearest_m)) and _lead(seen, true, np.roll(true, 1, axis=0)) < 2
    )
