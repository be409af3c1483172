"""The highest rank that each row reaches along any chain of shared things, in flat memory.

Rows are numbered, and taken in blocks. Going down from the last block, each row gets the lowest row that it
is known to reach as its parent, and hands its rank and its other links down to it. Going up again, each row
takes its parent's final rank. So a chain of any length needs two sweeps.
"""

import math

import numpy as np
lazy from scipy.sparse import coo_array
lazy from scipy.sparse.csgraph import connected_components

from hawksbill.core.arrays import Ints, Words
from hawksbill.errors import InputError
from hawksbill.release.policy.tapes import Piles, Records, Tape, records_of

BLOCK = 500_000  # rows, things or links in memory at once
MOST_ROWS = 4_000_000_000  # so that a row's number takes four bytes

_THING = np.dtype([("hash", "u8"), ("row", "u4")])
_LINK = np.dtype([("high", "u4"), ("low", "u4")])
_CHILD = np.dtype([("row", "u4"), ("parent", "u4"), ("rank", "i2")])


class Graph:
    def __init__(self) -> None:
        self.ranks = Tape(np.int16)
        """Each row's own, until `spread`."""
        self._things, self._links = Tape(_THING), Tape(_LINK)

    def add(self, ranks: Ints, rows: Ints, hashes: Words) -> None:
        """More rows. `rows` count from the first of them, and each has the thing in `hashes`."""
        things, links = _shared(records_of(_THING, hashes, rows + self._next_row(len(ranks))))
        self._things.append(things)
        self._links.append(links)
        self.ranks.append(ranks)

    def extend(self, other: Graph) -> None:
        start = self._next_row(len(other.ranks))
        for things in other._things.blocks(BLOCK):
            self._things.append(records_of(_THING, things["hash"], things["row"] + start))
        for links in other._links.blocks(BLOCK):
            self._links.append(records_of(_LINK, links["high"] + start, links["low"] + start))
        for ranks in other.ranks.blocks(BLOCK):
            self.ranks.append(ranks)

    def spread(self) -> None:
        """Raise each rank to the highest that its row reaches. The links are used up."""
        links, children, settled = self._all_links(), Piles(_CHILD), Piles(_CHILD)
        starts = range(0, len(self.ranks), BLOCK)
        for start in reversed(starts):
            ranks = self.ranks[start : start + BLOCK]
            _hand_down(start, ranks, _parents(start, len(ranks), links), children)
            self.ranks.write(start, ranks)
        del links
        for start in starts:
            ranks = self.ranks[start : start + BLOCK]
            _hand_up(start, ranks, children, settled)
            self.ranks.write(start, ranks)

    def _next_row(self, more: int) -> int:
        if len(self.ranks) + more > MOST_ROWS:
            raise InputError(
                f"A policy links at most {MOST_ROWS:,} rows. Protect these under one --radius or --category."
            )
        return len(self.ranks)

    def _all_links(self) -> Piles:
        """By the block of their higher row."""
        links, things, count = Piles(_LINK), Piles(_THING), math.ceil(len(self._things) / BLOCK)
        for some in self._things.blocks(BLOCK):
            things.add((some["hash"] % count).astype(np.intp), some)
        for some in self._links.blocks(BLOCK):
            links.add(some["high"] // BLOCK, some)
        self._things, self._links = Tape(_THING), Tape(_LINK)
        for pile in range(count):
            for whole in things.read(pile, math.inf):  # no thing is here more than once for each batch
                some = _shared(whole)[1]
                links.add(some["high"] // BLOCK, some)
        return links


def _shared(things: Records) -> tuple[Records, Records]:
    """Each thing once, with its lowest row, and links to that row from the others that have it."""
    things = things.take(things["hash"].argsort())
    hashes, rows = things["hash"], things["row"]
    is_first = np.ones(len(things), np.bool_)
    is_first[1:] = hashes[1:] != hashes[:-1]
    lowest = np.minimum.reduceat(rows, np.flatnonzero(is_first))
    low = lowest[is_first.cumsum() - 1]
    other = rows != low
    return records_of(_THING, hashes[is_first], lowest), records_of(_LINK, rows[other], low[other])


def _parents(start: int, size: int, links: Piles) -> Ints:
    """The lowest row that each row of a block reaches. Lower rows that it joins are linked to each other."""
    rows = parents = np.arange(start, start + size, dtype=np.uint32)
    for some in links.read(start // BLOCK, BLOCK):
        known = parents != rows
        high, low = np.concatenate([some["high"], rows[known]]), np.concatenate([some["low"], parents[known]])
        outside = low < start
        lower, which = np.unique(low[outside], return_inverse=True)
        nodes, ends = np.concatenate([rows, lower]), low - start
        ends[outside] = size + which
        edges = coo_array((np.ones(len(high), np.bool_), (high - start, ends)), (len(nodes), len(nodes)))
        count, group = connected_components(edges, directed=False)
        lowest = np.full(count, start + size, np.uint32)
        np.minimum.at(lowest, group, nodes)
        parents, theirs = lowest[group[:size]], lowest[group[size:]]
        joined = records_of(_LINK, lower, theirs)[lower != theirs]
        links.add(joined["high"] // BLOCK, joined)
    return parents.astype(np.int64)


def _hand_down(start: int, ranks: Ints, parents: Ints, children: Piles) -> None:
    """Settles the rows whose parent is in their block. The others wait in their parent's pile."""
    for some in children.read(start // BLOCK, BLOCK):
        np.maximum.at(ranks, some["parent"] - start, some["rank"])
    here, away = np.flatnonzero(parents >= start), np.flatnonzero(parents < start)
    np.maximum.at(ranks, parents[here] - start, ranks[here])
    ranks[here] = ranks[parents[here] - start]
    children.add(parents[away] // BLOCK, records_of(_CHILD, away + start, parents[away], ranks[away]))


def _hand_up(start: int, ranks: Ints, children: Piles, settled: Piles) -> None:
    for some in settled.read(start // BLOCK, BLOCK):
        ranks[some["row"] - start] = some["rank"]
    for some in children.read(start // BLOCK, BLOCK):
        some["rank"] = ranks[some["parent"] - start]
        settled.add(some["row"] // BLOCK, some)
