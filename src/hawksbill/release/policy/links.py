"""Rows that share a point, site, event or individual all get the strictest of their rules."""

import zlib
from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl

from hawksbill.core.arrays import Ints, Words
from hawksbill.formats.cells import as_text, is_missing
from hawksbill.formats.source import Table
from hawksbill.release.names import Role, meaning_of, subject_of
from hawksbill.release.pipeline import Batch
from hawksbill.release.policy.matching import SILENT, Matcher

_SHARED = (Role.SITE, Role.EVENT, Role.INDIVIDUAL)
_SAME_POINT_DECIMALS = 5


class Links:
    """Gathers every row's own rank and what it shares, as hashes, and then settles the ranks."""

    def __init__(self, matcher: Matcher, tables: Sequence[Table]) -> None:
        self._matcher = matcher
        self._subjects = {table: _subjects(table, tables) for table in tables}
        self._own: dict[Table, list[Ints]] = {}
        self._shared: list[tuple[Table, Ints, Words]] = []  # rows of a table, and a thing that each has

    def add(self, table: Table, batch: Batch) -> None:
        self._own.setdefault(table, []).append(self._matcher.ranks(batch).astype(np.int16))
        scale = 10**_SAME_POINT_DECIMALS
        point = pl.DataFrame(
            {"lat": np.rint(batch.lat * scale) + 0.0, "lon": np.rint(batch.lon * scale) % (360 * scale)}
        )
        things = [(~np.isnan(batch.lat), point.hash_rows())]
        for column, subject in self._subjects[table]:
            ids = as_text(batch.rows[column]).str.strip_chars()
            things.append(
                (~is_missing(ids).to_numpy(), ids.str.to_lowercase().hash(zlib.crc32(subject.encode())))
            )
        for filled, hashes in things:
            self._shared.append((table, batch.start + np.flatnonzero(filled), hashes.to_numpy()[filled]))

    def ranks(self) -> Mapping[Table, Ints]:
        """For each row of each table, the highest rank among all that a chain of shared things reaches."""
        from scipy.sparse import coo_array
        from scipy.sparse.csgraph import connected_components

        sizes = [sum(map(len, batches)) for batches in self._own.values()]
        starts = dict(zip(self._own, np.cumsum([0, *sizes]), strict=False))
        own = np.concatenate([ranks for batches in self._own.values() for ranks in batches])
        rows = np.concatenate([starts[table] + rows for table, rows, _ in self._shared])
        things = pl.Series(np.concatenate([hashes for *_, hashes in self._shared]))
        nodes = len(own) - 1 + things.rank("dense").to_numpy().astype(np.int64)
        size = int(nodes.max(initial=len(own))) + 1
        count, group = connected_components(
            coo_array((np.ones(len(rows), np.int8), (rows, nodes)), (size, size))
        )
        strictest = np.full(count, SILENT, own.dtype)
        np.maximum.at(strictest, group[: len(own)], own)
        strictest[strictest == SILENT] = self._matcher.unknown_rank
        return dict(
            zip(self._own, np.split(strictest[group[: len(own)]], np.cumsum(sizes)[:-1]), strict=True)
        )


def _subjects(table: Table, tables: Sequence[Table]) -> list[tuple[str, str]]:
    """The table's id columns, each with a name for what it numbers. Equal ids of one subject are one thing."""
    subjects = []
    for column in table.columns:
        role = meaning_of(column).role
        if role in _SHARED or (
            len(tables) > 1 and role == Role.ID and subject_of(column) in ("occurrence", "record")
        ):
            subjects.append((column, subject_of(column)))
    for number, child in enumerate(tables):
        for join in child.joins:
            ends = ((child, join.column), (join.parent, join.parent_column))
            subjects += [(column, f"join {number} {join.column}") for end, column in ends if end is table]
    return subjects
