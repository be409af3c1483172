"""The column that tells one track from another, whatever it is called: `id`, `burst` or `Elephant`."""

import numpy as np
import polars as pl

from hawksbill.core.arrays import Floats, Ints
from hawksbill.core.sphere import length, to_space
from hawksbill.formats.cells import as_text
from hawksbill.formats.locate import TimeColumns, find_individual
from hawksbill.release.clock import TimeOfDay
from hawksbill.release.names import Role, meaning_of

_MOST_ROWS = 2000
_FEWEST_FIXES = 10  # of an individual, on average
_NEVER = (Role.COORDINATES, Role.TIME, Role.MEASURE, Role.TERRAIN, Role.MOVEMENT)


def find_tracks(
    columns: list[str], rows: pl.DataFrame, lat: Floats, lon: Floats, time: TimeColumns | TimeOfDay | None
) -> str | None:
    """The individual's column, or else the one that best untangles rows which jump about in time order."""
    if (named := find_individual(columns)) or time is None:
        return named
    located = np.flatnonzero(~np.isnan(lat))
    picks = located[:: 1 + len(located) // _MOST_ROWS]
    picks = picks[np.argsort(time.seconds(rows[list(time.columns)][picks]), kind="stable")]
    if len(picks) < 2 * _FEWEST_FIXES:
        return None
    points = to_space(lat[picks], lon[picks])
    best, shortest_m = None, _step_m(points, np.arange(len(picks))) / 2
    for name in (name for name in columns if meaning_of(name).role not in _NEVER):
        who = as_text(rows[name].gather(picks)).hash()
        if 1 < who.n_unique() <= len(picks) // _FEWEST_FIXES:
            step_m = _step_m(points, np.argsort(who.to_numpy(), kind="stable"))
            if 0 < step_m < shortest_m:  # what does not move is a site
                best, shortest_m = name, step_m
    return best


def _step_m(points: Floats, order: Ints) -> float:
    return float(np.median(length(np.diff(points[order], axis=0))))
