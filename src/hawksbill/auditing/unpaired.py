"""Attacks on a table whose rows cannot be paired. A likely pairing can fail it, but can never pass it."""

from collections.abc import Iterator
from itertools import islice, product

import numpy as np
import polars as pl

from hawksbill.auditing import space
from hawksbill.auditing.attacks.averaging import CLUSTERS
from hawksbill.auditing.attacks.order import ROW_ORDER
from hawksbill.auditing.attacks.rings import RING
from hawksbill.auditing.pairing import orders, row_for_row
from hawksbill.auditing.result import NEAR, Leak
from hawksbill.auditing.scene import Attack, Scene, Sheet
from hawksbill.auditing.verdict import run_attack
from hawksbill.core.arrays import Ints, sample

_MOST_SITES = 5000
_FEWEST_POINTS = 20
_APART = 5  # times a cloud's own spread, from its site to any other


def unpaired_leaks(truth: Sheet, published: Sheet, radius_m: float) -> list[Leak]:
    exact = np.zeros(len(published.points), np.bool_)
    leaks = [
        leak
        for attack, true_row in _likely(truth, published, radius_m)
        for leak in run_attack(attack, [Scene(truth, published, true_row, exact, radius_m)])[1]
    ]
    return list({leak.check: leak for leak in leaks}.values())


def _likely(truth: Sheet, published: Sheet, radius_m: float) -> Iterator[tuple[Attack, Ints]]:
    # A cloud that is centred on all the true points is a leak however its rows pair, so order will do.
    yield from product([CLUSTERS], islice(orders(truth, published), 1))
    yield from product([CLUSTERS, RING], [_by_cloud(truth, published, radius_m)])
    yield from product([ROW_ORDER], _by_sorting(truth, published))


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
