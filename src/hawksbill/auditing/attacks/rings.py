"""Masks with a hard edge, such as a donut or a clamp, draw a circle around the truth."""

from collections.abc import Iterator
from functools import cache
from itertools import combinations

import numpy as np

from hawksbill.auditing.attacks.averaging import gathered, targets
from hawksbill.auditing.attacks.linking import Groups, links
from hawksbill.auditing.result import NEAR
from hawksbill.auditing.scene import Attack, Guesses, Scene
from hawksbill.core.arrays import Floats, Ints
from hawksbill.core.sphere import ground_axes, length

_MOST_GROUPS = 100
_FEWEST_TO_HALVE = 20
_BEARINGS = np.exp(2j * np.pi * np.arange(12) / 12)
_RIM = 0.005  # of the circle's radius


def circle_centres(points: Floats) -> Floats:
    """The centres of the smallest disc that holds the points, and of the one with most of them on its rim."""
    origin = points.mean(axis=0)
    axes = ground_axes(origin)
    flat = (points - origin) @ axes.T @ np.array([1, 1j])
    outer = flat[np.unique((flat[:, None] * _BEARINGS).real.argmax(axis=0))]
    a, b, c = outer[_triples(len(outer))].T
    u, v = b - a, c - a
    twice_area = (u.conj() * v).imag
    bent = np.abs(twice_area) > 1e-6
    through_three = (a - 0.5j * (abs(u) ** 2 * v - abs(v) ** 2 * u) / np.where(bent, twice_area, 1))[bent]
    centres = np.concatenate([through_three, ((outer[:, None] + outer) / 2).ravel()])
    distance = np.abs(centres[:, None] - outer)
    radius = distance.max(axis=1)
    on_rim = (distance >= (1 - _RIM) * radius[:, None]).sum(axis=1) * (radius < 4 * radius.min())
    best = centres[[radius.argmin(), np.lexsort((radius, -on_rim))[0]]]
    found: Floats = origin + np.column_stack([best.real, best.imag]) @ axes
    return found


@cache
def _triples(count: int) -> Ints:
    return np.array(list(combinations(range(count), 3)), np.int64).reshape(-1, 3)


def _fits(scene: Scene, groups: Groups) -> Iterator[Guesses]:
    sizes = np.bincount(groups.labels)
    largest = np.argsort(-sizes, kind="stable")[:_MOST_GROUPS]
    largest = np.sort(largest[sizes[largest] >= 3])
    if not len(largest):
        return
    chosen = np.isin(groups.labels, largest)
    rows, labels = groups.rows[chosen], np.searchsorted(largest, groups.labels[chosen])
    clouds = np.split(scene.seen[rows[np.argsort(labels, kind="stable")]], np.cumsum(sizes[largest])[:-1])
    true = scene.true[rows]
    centres = np.array([circle_centres(cloud) for cloud in clouds])
    agreed = np.array([_halves_agree(cloud, NEAR * scene.radius_m) for cloud in clouds])
    for form in range(2):
        at = centres[:, form]
        proven = agreed[:, form] & gathered(at, true, labels, scene.radius_m)
        sought = rows[targets(at, true, labels, proven)]
        yield Guesses(at, scene.true[sought], scene.draw[sought], groups.columns, proven)


def _halves_agree(cloud: Floats, limit_m: float) -> list[bool]:
    """Whether the fit repeats on separate draws."""
    if len(cloud) < _FEWEST_TO_HALVE:
        return [False, False]
    apart_m = length(circle_centres(cloud[::2]) - circle_centres(cloud[1::2]))
    return list(apart_m <= limit_m)


def _ring(scene: Scene) -> Iterator[Guesses]:
    found = links(scene)
    for groups in (*found.repeats, *found.clusters):
        yield from _fits(scene, groups)


RING = Attack(
    "ring",
    "Fitting a ring or disc",
    "Where points are moved by at most a set distance, repeats outline a circle. Someone goes to its centre.",
    "no site has three published points",
    _ring,
)
