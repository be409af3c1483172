"""Rows that share a point, site, event or individual all get the strictest of their rules."""

import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

import numpy as np
import polars as pl

from hawksbill.core.arrays import Ints
from hawksbill.formats.cells import as_text, is_missing
from hawksbill.formats.source import Table
from hawksbill.release.names import Role, meaning_of, names_a_site, says_id, subject_of
from hawksbill.release.pipeline import Batch
from hawksbill.release.policy.graph import BLOCK, Graph
from hawksbill.release.policy.matching import SILENT, Matcher
from hawksbill.release.policy.tapes import Tape
from hawksbill.release.treatments import ANSWER

_SHARED = (Role.SITE, Role.EVENT, Role.INDIVIDUAL)
_RECORDS = ("occurrence", "record")  # which link rows only across tables
_POINTS_PER_DEGREE = 100_000


@dataclass(frozen=True, repr=False)
class Ranks:
    """Those of one table's rows, read in slices like an array."""

    tape: Tape
    rows: range

    def __getitem__(self, span: slice) -> Ints:
        rows = self.rows[span]
        return self.tape[rows.start : rows.stop]

    def __reduce__(self) -> tuple[type, tuple[Tape, range]]:
        """Another process needs none of the other tables'."""
        return Ranks, (Tape(self.tape.dtype, self[:]), range(len(self.rows)))


class Links:
    def __init__(self, matcher: Matcher, tables: Sequence[Table]) -> None:
        self._matcher = matcher
        self._subjects = {table: _subjects(table, tables) for table in tables}
        self.graph = Graph()

    def add(self, table: Table, batch: Batch) -> None:
        """Tables come one after another."""
        north, east = np.rint(batch.lat * _POINTS_PER_DEGREE), np.rint(batch.lon * _POINTS_PER_DEGREE)
        point = pl.DataFrame({"north": north + 0.0, "east": east % (360 * _POINTS_PER_DEGREE)})
        things = [(~np.isnan(batch.lat), point.hash_rows())]
        for column, subject in self._subjects[table]:
            ids = as_text(batch.rows[column]).str.strip_chars().str.to_lowercase()
            filled = ~is_missing(ids)
            if says_id(column) or not _are_answers(ids.filter(filled)):
                things.append((filled.to_numpy(), ids.hash(zlib.crc32(subject.encode()))))
        self.graph.add(
            self._matcher.ranks(batch),
            np.concatenate([np.flatnonzero(filled) for filled, _ in things]),
            np.concatenate([hashes.to_numpy()[filled] for filled, hashes in things]),
        )


def _are_answers(ids: pl.Series) -> bool:
    """`Nest` can ask whether there is one. A lone N could be the northern site."""
    return all(cells.str.contains(ANSWER).all() for cells in (ids.head(10), ids)) and (ids != "n").any()


def settle(graph: Graph, sizes: Sequence[int], unknown_rank: int) -> tuple[list[int], list[Ranks]]:
    """The ranks that rows have once they are linked, and each table's ranks as indices into those."""
    graph.spread()

    def linked() -> Iterator[Ints]:
        return (np.where(ranks == SILENT, unknown_rank, ranks) for ranks in graph.ranks.blocks(BLOCK))

    used = sorted({int(rank) for ranks in linked() for rank in np.flatnonzero(np.bincount(ranks))})
    indices = Tape(np.int16)
    for ranks in linked():
        indices.append(np.searchsorted(used, ranks))
    return used, [Ranks(indices, range(*ends)) for ends in pairwise(accumulate(sizes, initial=0))]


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
