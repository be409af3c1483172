"""The ways in which an attacker can tell that records are of one site."""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from hawksbill.auditing import space
from hawksbill.auditing.scene import Scene
from hawksbill.core.arrays import Ints, sample
from hawksbill.core.sphere import length

_PROBE_ROWS = 20_000
_MOST_CLUSTERS = 1000
_MOST_CLUSTERED = 100_000


class Groups(NamedTuple):
    """Rows of a scene under labels from 0. A group has each of its published points once."""

    rows: Ints
    labels: Ints
    columns: tuple[str, ...] = ()


class Links(NamedTuple):
    repeats: list[Groups]
    clusters: list[Groups]


_FOUND: WeakKeyDictionary[Scene, Links] = WeakKeyDictionary()


def links(scene: Scene) -> Links:
    if scene not in _FOUND:
        _FOUND[scene] = Links(list(_repeats(scene)), list(_clusters(scene)))
    return _FOUND[scene]


def _repeats(scene: Scene) -> Iterator[Groups]:
    """By the true point itself, as the worst case, and by each column whose values keep to one spot."""
    everything = np.arange(len(scene.rows))
    yield from _grouped(scene, everything, scene.truth.same_point[scene.record], ())
    some = sample(len(everything), _PROBE_ROWS)
    for column in scene.published.others:
        probe = scene.filled(column, some)
        if len(probe) and len(_compact(scene, probe, space.codes(scene.text(column, probe)))):
            rows = scene.filled(column, everything)
            labels = space.codes(scene.text(column, rows))
            kept = _compact(scene, rows, labels)
            yield from _grouped(scene, rows[kept], labels[kept], (column,))


def _compact(scene: Scene, rows: Ints, labels: Ints) -> Ints:
    """Which rows are in groups that lie mostly at one spot. The mean of any other is nowhere in particular."""
    true = scene.true[rows]
    near = length(true - space.means(true, labels)[labels]) < scene.radius_m
    sizes = np.bincount(labels)
    return np.flatnonzero(((sizes > 1) & (np.bincount(labels, near) >= sizes / 2))[labels])


def _grouped(scene: Scene, rows: Ints, labels: Ints, columns: tuple[str, ...]) -> Iterator[Groups]:
    repeated = np.bincount(labels)[labels] > 1
    rows, labels = rows[repeated], labels[repeated]
    if len(rows):
        once = space.one_of_each(space.codes(labels, scene.draw[rows]))
        yield Groups(rows[once], np.unique(labels[once], return_inverse=True)[1], columns)


def _clusters(scene: Scene) -> Iterator[Groups]:
    """By the published points alone: mean shift from the densest patches."""
    window_m = 2.5 * scene.noise_m  # holds over nine tenths of a Laplace or Gaussian cloud
    rows = scene.distinct
    seen = scene.seen[rows]
    keys, cubes = np.unique(space.cell_keys(seen, window_m), return_inverse=True)
    sizes = np.bincount(cubes)
    fullest = np.argsort(-sizes, kind="stable")[:_MOST_CLUSTERS]
    centres = space.means(seen, cubes)[fullest[sizes[fullest] > 1]]
    if not len(centres):
        return
    steps = window_m * np.array(list(product((-1, 0, 1), repeat=3)))
    near = np.isin(keys, space.cell_keys(centres[:, None] + steps, window_m), kind="sort")[cubes]
    rows, seen = rows[near][:_MOST_CLUSTERED], seen[near][:_MOST_CLUSTERED]
    for _ in range(6):
        centres = centres[space.spaced(centres, window_m)]
        distance, nearest = space.tree(centres).query(seen, distance_upper_bound=window_m)
        inside = np.isfinite(distance)
        labels = np.unique(nearest[inside], return_inverse=True)[1]
        centres = space.means(seen[inside], labels)
    yield from _grouped(scene, rows[inside], labels, ())
