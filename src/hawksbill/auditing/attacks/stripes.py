"""A column that repeats across the map: the last digits of an easting, or a quarter of a land survey's section."""

from collections.abc import Iterator

import numpy as np

from hawksbill.auditing.scene import Attack, Guesses, Scene
from hawksbill.core.arrays import sample
from hawksbill.core.units import spoken
from hawksbill.release.steps import values_of
from hawksbill.release.stripes import find_stripes

_MOST_ROWS = 4000


def _stripes(scene: Scene) -> Iterator[Guesses]:
    """The attacker is taken to know the grid, and goes to the nearest stripe that has the row's value."""
    clock = scene.published.time[0] if scene.published.time else ()
    sampled = np.sort(sample(len(scene.rows), _MOST_ROWS))
    for column in (name for name in scene.published.others if name not in clock):
        some = scene.filled(column, sampled)
        values = values_of(scene.text(column, some))
        stripes = find_stripes(values, *(axis[some] for axis in scene.true_spots))
        if stripes and stripes.alone:
            rows = some[stripes.rows]
            seen, true = scene.seen[rows], scene.true[rows]
            guesses = seen - np.outer(stripes.off_m(seen), stripes.wave * stripes.period_m)
            width_m = float(np.median(np.abs(stripes.off_m(true))))
            leak = (
                f"gives a true coordinate to within {spoken(max(width_m, 1))},"
                f" but for whole steps of {spoken(stripes.period_m)}"
            )
            telling = width_m <= scene.line_limit_m
            yield Guesses(guesses, true, scene.draw[rows], (column,), leak=leak if telling else None)


STRIPES = Attack(
    "stripes",
    "Reading a repeating code",
    "Someone looks for a column that repeats across the map, such as the last digits of a grid reference,"
    " and goes to the nearest spot that has the row's value.",
    "no column repeats across the map",
    _stripes,
)
