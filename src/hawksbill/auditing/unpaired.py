"""Attacks on a table whose rows cannot be paired. A likely pairing can fail it, but can never pass it."""

from collections.abc import Iterator
from itertools import islice, product

import numpy as np
import polars as pl

from hawksbill.auditing import space
from hawksbill.auditing.attacks.averaging import CLUSTERS
from hawksbill.auditing.attacks.direct import DIRECT
from hawksbill.auditing.attacks.grids import GRIDS
from hawksbill.auditing.attacks.order import ROW_ORDER
from hawksbill.auditing.attacks.rings import RING
from hawksbill.auditing.pairing import join, orders, row_for_row
from hawksbill.auditing.result import NEAR, Leak
from hawksbill.auditing.scene import Attack, Scene, Sheet
from hawksbill.auditing.shared import Shared
from hawksbill.auditing.twins import copy_leaks
from hawksbill.auditing.verdict import run_attack
from hawksbill.core.arrays import Ints, sample

_MOST_SITES = 5000
_FEWEST_POINTS = 20
_FINEST_DEG = 1e-5  # half a cell, below which its corner is as good as its centre
_ALIKE = 0.9  # the mean ratio of two counts of a cell's rows, which ties on its edges keep below one
_APART = 5  # times a cloud's own spread, from its site to any other


def unpaired_leaks(truth: Sheet, published: Sheet, radius_m: float, *, confined: bool = False) -> list[Leak]:
    exact = np.zeros(len(published.points), np.bool_)
    leaks = copy_leaks(truth, published, radius_m)
    for attack, true_row in _likely(truth, published, radius_m):
        scene = Scene(truth, published, true_row, exact, radius_m, None, confined)
        leaks += run_attack(attack, [scene])[1]
    return list({leak.check: leak for leak in leaks}.values())


def _likely(truth: Sheet, published: Sheet, radius_m: float) -> Iterator[tuple[Attack, Ints]]:
    # A cloud that is centred on all the true points is a leak however its rows pair, so order will do.
    yield from product([CLUSTERS], islice(orders(truth, published), 1))
    yield from product([CLUSTERS, RING], [_by_cloud(truth, published, radius_m)])
    yield from product([ROW_ORDER], _by_sorting(truth, published))
    yield from product([DIRECT, GRIDS], islice(_by_cell(truth, published), 1))


def _by_cloud(truth: Sheet, published: Sheet, radius_m: float) -> Ints:
    """The nearest true site, for the points of a cloud that stands well apart from every other site."""
    sites = truth.placed[space.one_of_each(truth.same_point[truth.placed])]
    sites = sites[sample(len(sites), _MOST_SITES)]
    sites = sites[space.spaced(truth.points[sites], NEAR * radius_m)]
    tree = space.tree(truth.points[sites])
    gap_m = tree.query(truth.points[sites], 2)[0][:, 1]
    rows = published.placed[space.one_of_each(published.same_point[published.placed])]
    away_m, nearest = tree.query(published.points[rows])
    clouds = pl.DataFrame({"site": nearest, "away": away_m}).select(
        spread=pl.col("away").median().clip(NEAR * radius_m).over("site"), points=pl.len().over("site")
    )
    clear = (clouds["points"].to_numpy() >= _FEWEST_POINTS) & (
        gap_m[nearest] > _APART * clouds["spread"].to_numpy()
    )
    true_row = np.full(len(published.points), -1)
    true_row[rows[clear]] = sites[nearest[clear]]
    return true_row


def _by_cell(truth: Sheet, published: Sheet) -> Iterator[Ints]:
    """Each true row with its nearest published point, if that gives each point its number of rows.

    It does not matter which row of a grid's cell is which. The point may be the cell's centre or a corner.
    """
    if len(truth.placed) != len(published.placed):
        return
    true, seen = (np.column_stack([s.located.lat, s.located.lon])[s.placed] for s in (truth, published))
    points, point = np.unique(seen @ [1, 1j], return_inverse=True)
    tree = space.tree(np.column_stack([points.real, points.imag]))
    half = min(np.diff(np.unique(axis.round(7))).min(initial=90) for axis in seen.T) / 2
    for shift in (0, -half, half, -half * np.sign(true)) if half > _FINEST_DEG else (0,):
        nearest = tree.query(true + 0.999 * shift)[1]  # a point on an edge goes to the cell that starts there
        fewer, more = np.sort([np.bincount(nearest, minlength=tree.n), np.bincount(point)], axis=0)
        if np.mean(fewer / more) >= _ALIKE:
            rows = np.arange(len(seen))
            found = join([Shared("", pl.Series(nearest), pl.Series(point))], rows, rows)
            true_row = np.full(len(published.points), -1)
            true_row[published.placed] = np.where(found >= 0, truth.placed[found], -1)
            yield true_row


def _by_sorting(truth: Sheet, published: Sheet) -> Iterator[Ints]:
    """The true rows sorted by a coordinate, where the points bear that out."""
    if len(truth.placed) != len(published.placed):
        return
    for axis, way in product(("lat", "lon"), (1, -1)):
        if (np.diff(way * getattr(published.located, axis)[published.placed]) >= 0).all():
            continue  # a sort by the published points tells nothing more
        true_row = np.full(len(published.points), -1)
        order = np.argsort(way * getattr(truth.located, axis)[truth.placed], kind="stable")
        true_row[published.placed] = truth.placed[order]
        if row_for_row(truth, published, true_row):
            yield true_row
