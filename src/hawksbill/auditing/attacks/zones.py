"""Traces that are exact outside a hidden zone outline it where they go in and come out."""

from collections.abc import Iterator

import numpy as np

from hawksbill.auditing import space
from hawksbill.auditing.scene import Attack, Guesses, Scene
from hawksbill.core.arrays import Floats, Ints
from hawksbill.core.sphere import apart_m, ground_axes, length

_MOST_ZONES = 200
_FEWEST_TO_PROVE = 6
_CENTRED = 0.07  # of the zone's radius: a centre placed at random is this near its secret once in 200 times


def _zone(scene: Scene) -> Iterator[Guesses]:
    """The attacker is taken to see where each trace breaks off, and which breaks are at one zone."""
    if not scene.exact.any() or not len(rows := scene.truth.in_time_order):
        return
    shown = np.zeros(len(scene.truth.points), np.bool_)
    shown[scene.true_row[scene.exact]] = True
    points, who, shown = scene.truth.points[rows], scene.truth.individual[rows], shown[rows]
    crossings = np.flatnonzero((shown[1:] != shown[:-1]) & (who[1:] == who[:-1]))
    if len(crossings) < 3:
        return
    edges, inner = crossings + ~shown[crossings], crossings + shown[crossings]
    stretch = np.cumsum(np.diff(shown, prepend=~shown[0]) | (np.diff(who, prepend=-1) != 0)) - 1
    zone_of = _zones(space.means(points, stretch), np.unique(stretch[inner]), scene.radius_m)
    found = []
    for zone in range(zone_of.max() + 1):
        rim = np.unique(points[edges[zone_of[stretch[inner]] == zone]], axis=0)
        if len(rim) >= 3:
            secret = space.busiest(points[zone_of[stretch] == zone], scene.radius_m / 10)
            found.append((_centre(rim), secret, len(rim), rim[0]))
    if found:
        at, true, counts, rims = map(np.array, zip(*found, strict=True))
        centred = apart_m(at, true) <= _CENTRED * length(rims - at)
        yield Guesses(
            at, true, np.arange(len(at)), proven=centred & (counts >= _FEWEST_TO_PROVE), pooled=False
        )


def _zones(middles: Floats, hidden: Ints, radius_m: float) -> Ints:
    """A zone's number for each hidden stretch of trace, and -1 for any other."""
    seeds = middles[hidden][space.spaced(middles[hidden], 2 * radius_m)][:_MOST_ZONES]
    distance, nearest = space.tree(seeds).query(middles[hidden])
    zones = np.full(len(middles), -1)
    zones[hidden] = np.where(distance <= 2 * radius_m, nearest, -1)
    return zones


def _centre(rim: Floats) -> Floats:
    """Of the least-squares circle (Kåsa's fit), without the fixes that fell far outside it."""
    origin = rim.mean(axis=0)
    axes = ground_axes(origin)
    flat = kept = (rim - origin) @ axes.T
    for _ in range(3):
        design = np.column_stack([2 * kept, np.ones(len(kept))])
        centre = np.linalg.lstsq(design, (kept * kept).sum(axis=1))[0][:2]
        distance = length(flat - centre)
        kept = flat[np.argsort(distance)[: max(_FEWEST_TO_PROVE, len(flat) * 3 // 4)]]
    found: Floats = origin + centre @ axes
    return found


ZONE = Attack(
    "zone",
    "Locating a zone from its edge",
    "Where traces are hidden inside a zone, someone fits a circle to where they vanish, and goes to its centre.",
    "no exact trace enters a hidden zone",
    _zone,
    on_masked_rows=False,
)
