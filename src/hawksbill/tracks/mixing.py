"""Noticing that a table with no known column of individuals holds several.

Read as one track, their fixes jump to and fro. That hides their stays, so a gate would give those away.
"""

import numpy as np
import polars as pl

from hawksbill.core.sphere import distance_m
from hawksbill.formats.cells import as_text

_MOST_FIXES = 100_000
_FEWEST_TURNS = 20
_LONGEST_TURN = 3  # fixes, as a median. The name of a site or a trip lasts longer.
_FEWEST_EACH = 10  # fixes for each value, on average
_SHORTER = 3  # times. The name of an app or a sensor alternates too, but shortens no path.


def separating_column(others: pl.DataFrame, fixes: pl.DataFrame) -> str | None:
    """The column whose values take turns in time, and each have a far shorter path than all have together."""
    if not others.width or fixes["individual"].n_unique() > 1:
        return None
    fixes = fixes.with_row_index().drop_nulls("time").drop_nans("lat").sort("time").head(_MOST_FIXES)
    lat, lon = fixes["lat"].to_numpy(), fixes["lon"].to_numpy()
    paths_m = {}
    for column in others[fixes["index"]]:
        codes = as_text(column).fill_null("").rank("dense").to_numpy()
        turns = np.diff(np.flatnonzero(codes[1:] != codes[:-1]))
        takes_turns = len(turns) >= _FEWEST_TURNS and np.median(turns) <= _LONGEST_TURN
        if takes_turns and codes.max() * _FEWEST_EACH <= len(codes):
            order = np.argsort(codes, kind="stable")
            steps_m = distance_m(lat[order[:-1]], lon[order[:-1]], lat[order[1:]], lon[order[1:]])
            paths_m[column.name] = steps_m[np.diff(codes[order]) == 0].sum()
    best = min(paths_m, key=paths_m.__getitem__, default=None)
    is_apart = best and _SHORTER * paths_m[best] < distance_m(lat[:-1], lon[:-1], lat[1:], lon[1:]).sum()
    return best if is_apart else None
