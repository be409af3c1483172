"""A column that was worked out from the sun: a sunrise, the length of the day, or the sun's height."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from hawksbill.auditing.attacks.columns import degrees_per_metre, slope_of
from hawksbill.auditing.scene import Attack, Guesses, Scene
from hawksbill.core.arrays import Floats, sample
from hawksbill.core.sphere import length, to_space
from hawksbill.core.units import spoken
from hawksbill.release.sun import find_course

_MOST_ROWS = 2000
_STEPS = [60, *10.0 ** -np.arange(7)]


def _sun(scene: Scene) -> Iterator[Guesses]:
    """The attacker is taken to know the formula, so that only the rounding of the column hides anything."""
    if not scene.published.time:
        return
    some = sample(len(scene.rows), _MOST_ROWS)
    lat, lon = (axis[some] for axis in scene.true_spots)
    cells = pl.DataFrame(
        {"row": some, "lat": lat, "lon": lon, "seconds": scene.published.time[1][scene.rows[some]]}
    )
    for column in scene.published.others:
        if not (course := find_course(column, cells.with_columns(text=scene.text(column, some)))):
            continue
        rows = course.cells["row"].to_numpy()
        true, seen = ([axis[rows] for axis in spots] for spots in (scene.true_spots, scene.seen_spots))
        step_s, exact = abs(course.unit_s) * _step(course.cells["value"].to_numpy()), course.seconds_at(*true)
        slope = slope_of(course.seconds_at, *seen)
        per_metre = np.maximum(length(slope), 1e-9)
        off_m = (np.round(exact / step_s) * step_s - course.seconds_at(*seen)) / per_metre
        north_m, east_m = slope.T * off_m / per_metre
        north, east = degrees_per_metre(seen[0])
        width_m = float(np.median(step_s / 4 / per_metre))
        leak = f"puts the truth on a line, to within {spoken(max(width_m, 1))}"
        telling = width_m <= scene.line_limit_m
        at = to_space(seen[0] + north_m * north, seen[1] + east_m * east)
        yield Guesses(at, scene.true[rows], scene.draw[rows], (column,), leak=leak if telling else None)


def _step(values: Floats) -> float:
    """What they were rounded to."""
    whole = (step for step in _STEPS if np.abs(values / step - np.rint(values / step)).max() < 1e-3)
    return float(next(whole, _STEPS[-1]))


SUN = Attack(
    "sun",
    "Reading the sun",
    "Someone looks for a column that was worked out from the sun, such as the time of sunrise,"
    " and goes to the nearest spot that gives the row's value on its date.",
    "no column follows the sun",
    _sun,
)
