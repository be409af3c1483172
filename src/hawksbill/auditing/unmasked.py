"""Published points that are true ones."""

from collections.abc import Sequence

import numpy as np

from hawksbill.auditing import matching
from hawksbill.auditing.pairing import Pairs
from hawksbill.auditing.result import NEAR
from hawksbill.auditing.scene import Sheet
from hawksbill.auditing.verdict import LUCK
from hawksbill.core.arrays import Ints, Mask
from hawksbill.core.sphere import METRES_PER_DEGREE, length

_SAME_M = 0.1  # the sixth decimal of a degree
_FEWEST_UNMOVED = 3


def at_own_point(truth: Sheet, published: Sheet, pairs: Pairs, radius_m: float) -> Mask:
    """The published rows that were not moved, or only rounded."""
    rows = np.flatnonzero((pairs.true_row >= 0) & ~pairs.drawn)
    moved_m = length(published.points[rows] - truth.points[pairs.true_row[rows]])
    exact = np.zeros(len(pairs.true_row), np.bool_)
    exact[rows] = moved_m <= _SAME_M
    rows = rows[moved_m > _SAME_M]
    seen = np.abs([published.located.lat[rows], published.located.lon[rows]])
    true = np.abs([truth.located.lat, truth.located.lon])[:, pairs.true_row[rows]]
    precision = matching.decimals(seen).max(axis=0)
    for places in range(matching.fewest_decimals(radius_m), 7):
        some = np.flatnonzero(precision == places)
        units = matching.rounded(seen[:, some], places)
        same = (units == matching.rounded(true[:, some], places)) | (
            units == matching.cut(true[:, some], places)
        )
        hits = rows[some[same.all(axis=0)]]
        luck = LUCK * (METRES_PER_DEGREE / 10**places) ** 2 / (np.pi * (NEAR * radius_m) ** 2)
        found, draws = (len(np.unique(published.same_point[each])) for each in (hits, rows[some]))
        exact[hits] = matching.beyond_chance(found, draws * luck, surprise=0.01 if places < 5 else 1e-3)
    return exact


def unmoved_columns(truth: Sheet, published: Sheet, pairs: Pairs, rows: Ints) -> tuple[str, ...]:
    """The coordinate, if any, that most of these masked rows still have unchanged."""
    rows = rows[pairs.true_row[rows] >= 0]
    position = published.located.position
    for axis, seen, true in (
        (position.lat, published.located.lat, truth.located.lat),
        (position.lon, published.located.lon, truth.located.lon),
    ):
        same = np.abs(seen[rows] - true[pairs.true_row[rows]]) * METRES_PER_DEGREE <= _SAME_M
        if same.sum() * 2 > len(rows) and len(np.unique(seen[rows[same]])) >= _FEWEST_UNMOVED:
            return (axis.column,)
    return ()


def at_any_point(truths: Sequence[Sheet], published: Sheet, rows: Ints, radius_m: float) -> Ints:
    """Those of the rows that are at some record's true point, as when locations are only swapped."""
    true = np.abs(
        np.hstack([[each.located.lat[each.placed], each.located.lon[each.placed]] for each in truths])
    )
    places = range(matching.fewest_decimals(radius_m), 10)
    secrets = matching.Secrets(true, block_deg=radius_m / METRES_PER_DEGREE, places=places)
    return rows[secrets.among(np.abs([published.located.lat[rows], published.located.lon[rows]]))]
