"""Rows that share a point, site, event or individual all get the strictest of their rules."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import polars as pl

from hawksbill.core.arrays import Ints, Words
from hawksbill.formats.cells import as_text, is_missing
from hawksbill.formats.source import Table
from hawksbill.release.names import Role, meaning_of, names_a_site, subject_of
from hawksbill.release.pipeline import Batch
from hawksbill.release.policy.matching import SILENT, Matcher

_SHARED = (Role.SITE, Role.EVENT, Role.INDIVIDUAL)
_RECORDS = ("occurrence", "record")  # which link rows only across tables
_POINTS_PER_DEGREE = 100_000


@dataclass(repr=False)
class Gathered:
    """Rows of some tables, numbered through: the rank that each has by itself, and the things that it has."""

    sizes: list[int] = field(default_factory=list)  # of each table
    ranks: list[Ints] = field(default_factory=list)
    rows: list[Ints] = field(default_factory=list)
    things: list[Words] = field(default_factory=list)  # a hash for each of `rows`


class Links:
    def __init__(self, matcher: Matcher, tables: Sequence[Table]) -> None:
        self._matcher = matcher
        self._subjects = {table: _subjects(table, tables) for table in tables}
        self.gathered = Gathered()

    def add(self, table: Table, batch: Batch) -> None:
        """Tables come one after another."""
        gathered = self.gathered
        if batch.start == 0:
            gathered.sizes.append(0)
        start = sum(gathered.sizes)
        gathered.sizes[-1] += len(batch.rows)
        gathered.ranks.append(self._matcher.ranks(batch).astype(np.int16))
        north, east = np.rint(batch.lat * _POINTS_PER_DEGREE), np.rint(batch.lon * _POINTS_PER_DEGREE)
        point = pl.DataFrame({"north": north + 0.0, "east": east % (360 * _POINTS_PER_DEGREE)})
        things = [(~np.isnan(batch.lat), point.hash_rows())]
        for column, subject in self._subjects[table]:
            ids = as_text(batch.rows[column]).str.strip_chars().str.to_lowercase()
            things.append((~is_missing(ids).to_numpy(), ids.hash(zlib.crc32(subject.encode()))))
        for filled, hashes in things:
            gathered.rows.append(start + np.flatnonzero(filled))
            gathered.things.append(hashes.to_numpy()[filled])


def settle(gathered: Sequence[Gathered], unknown_rank: int) -> list[Ints]:
    """For each table's rows, the highest rank among all that a chain of shared things reaches."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    own = np.concatenate([ranks for each in gathered for ranks in each.ranks])
    starts = np.cumsum([0, *(sum(each.sizes) for each in gathered)])
    rows = np.concatenate(
        [start + rows for start, each in zip(starts, gathered, strict=False) for rows in each.rows]
    )
    things = pl.Series(np.concatenate([things for each in gathered for things in each.things]))
    nodes = len(own) - 1 + things.rank("dense").to_numpy().astype(np.int64)
    size = int(nodes.max(initial=len(own))) + 1
    count, group = connected_components(
        coo_array((np.ones(len(rows), np.bool_), (rows, nodes)), (size, size))
    )
    strictest = np.full(count, SILENT, own.dtype)
    np.maximum.at(strictest, group[: len(own)], own)
    strictest[strictest == SILENT] = unknown_rank
    return np.split(
        strictest[group[: len(own)]], np.cumsum([n for each in gathered for n in each.sizes])[:-1]
    )


def _subjects(table: Table, tables: Sequence[Table]) -> list[tuple[str, str]]:
    """The table's id columns, each with a name for what it numbers. Equal ids of one subject are one thing."""
    subjects = []
    for column in table.columns:
        role, subject = meaning_of(column).role, subject_of(column)
        named = role == Role.PLACE and names_a_site(column)
        if named or role in _SHARED or (len(tables) > 1 and role == Role.ID and subject in _RECORDS):
            subjects.append((column, subject))
    for number, child in enumerate(tables):
        for join in child.joins:
            ends = ((child, join.column), (join.parent, join.parent_column))
            subjects += [(column, f"join {number} {join.column}") for end, column in ends if end is table]
    return subjects
