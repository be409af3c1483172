"""Linking rows in flat memory, against a plain search of the whole graph."""

import pickle
import tempfile
import tracemalloc
from collections import defaultdict

import numpy as np
import pytest

from hawksbill.errors import InputError
from hawksbill.release.policy import graph as linking
from hawksbill.release.policy import tapes
from hawksbill.release.policy.graph import Graph


def searched(ranks, things):
    """`things` has a row for each row, and 0 where it lacks one."""
    holders, found = defaultdict(list), {}
    for row, column in zip(*np.nonzero(things), strict=True):
        holders[things[row, column]].append(row)
    for source in np.argsort(-ranks):
        waiting = [source]
        while waiting:
            if (row := waiting.pop()) not in found:
                found[row] = ranks[source]
                waiting += [other for thing in things[row] for other in holders.pop(thing, [])]
    return [found[row] for row in range(len(ranks))]


def graph_of(ranks, things, batch):
    graph = Graph()
    for start in range(0, len(ranks), batch):
        some = things[start : start + batch]
        graph.add(ranks[start : start + batch], np.nonzero(some)[0], some[some != 0])
    return graph


@pytest.mark.parametrize("seed", range(40))
def test_random_graphs_in_parts_get_the_ranks_of_a_plain_search(seed, monkeypatch):
    rng = np.random.default_rng(seed)
    monkeypatch.setattr(linking, "BLOCK", int(rng.choice([7, 30, 100, 5000])))
    monkeypatch.setattr(tapes, "_IN_MEMORY_BYTES", 500)
    rows = int(rng.integers(1, 600))
    things = rng.integers(1, 2 + rows * rng.choice([0.1, 1, 2, 4, 8]), (rows, 3))
    things[rng.random(things.shape) < rng.random()] = 0
    ranks = np.where(rng.random(rows) < 0.1, rng.integers(0, 300, rows), -1)
    whole = Graph()
    for part in np.split(np.arange(rows), np.sort(rng.integers(0, rows, 4))):
        whole.extend(
            pickle.loads(pickle.dumps(graph_of(ranks[part], things[part], int(rng.integers(5, 90)))))
        )
    whole.spread()
    assert whole.ranks[:].tolist() == searched(ranks, things)


@pytest.mark.parametrize("order", ["forwards", "backwards", "shuffled"])
def test_a_long_chain_takes_little_work_for_each_link(order, monkeypatch):
    monkeypatch.setattr(linking, "BLOCK", 500)
    rows, handled, add = 20_000, [], tapes.Piles.add
    monkeypatch.setattr(tapes.Piles, "add", lambda *given: handled.append(len(given[2])) or add(*given))
    link = np.arange(rows)[:: -1 if order == "backwards" else 1]
    link = np.random.default_rng(0).permutation(rows) if order == "shuffled" else link
    things = np.stack([link + 1, np.where(link == 14_999, 0, link + 2)], axis=1)
    graph = graph_of((link == 0).astype(int), things, 300)
    graph.spread()
    assert (graph.ranks[:] == (link < 15_000)).all()
    assert sum(handled) < 15 * rows


def test_memory_is_flat_and_no_file_is_left(tmp_path, monkeypatch):
    monkeypatch.setattr(linking, "BLOCK", 10_000)
    monkeypatch.setattr(tapes, "_IN_MEMORY_BYTES", 500)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))

    def peak_bytes(rows):
        things = np.random.default_rng(0).integers(1, rows, (rows, 2))
        ranks = things[:, 0] % 3
        tracemalloc.start()
        graph = graph_of(ranks, things, 5000)
        graph.spread()
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return peak

    peak_bytes(100)  # imports
    assert peak_bytes(320_000) < 1.3 * peak_bytes(40_000)
    assert not any(tmp_path.iterdir())


def test_too_many_rows_are_refused(monkeypatch):
    monkeypatch.setattr(linking, "MOST_ROWS", 10)
    with pytest.raises(InputError, match="at most 10 rows"):
        graph_of(np.zeros(11, int), np.ones((11, 1), int), 4)
