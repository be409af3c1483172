"""Row order is a column too."""

from collections.abc import Iterator

import numpy as np
lazy from scipy.optimize import isotonic_regression

from hawksbill.auditing.attacks.times import moving_means
from hawksbill.auditing.scene import Attack, Guesses, Scene
from hawksbill.core.arrays import Floats, Ints
from hawksbill.core.sphere import METRES_PER_DEGREE, to_space
from hawksbill.core.units import spoken
from hawksbill.release.dependence import correlation

_FEWEST_STEPS = 9
_MOSTLY = 0.9


def _isotonic(scene: Scene, axis: int) -> Guesses:
    """Its guesses all lean on each other, so it is judged by its gain and not by counting them."""
    seen, true = scene.seen_spots[axis], scene.true_spots[axis]
    starts = np.flatnonzero(np.diff(scene.draw, prepend=-1))
    way = _sorted_way(np.diff(true[starts]))
    # Where a sort starts again, as with each species, the attacker is taken to see it.
    section = np.cumsum(np.diff(true, prepend=true[0]) * way < 0) * 1000.0
    sign = way or (1 if correlation(seen, np.arange(len(seen), dtype=np.float64)) >= 0 else -1)
    fitted = sign * (isotonic_regression(sign * seen + section).x - section)
    spots = [fitted if each == axis else scene.seen_spots[each] for each in range(2)]
    rows = scene.distinct[:20_000]
    at = to_space(spots[0][rows], spots[1][rows])
    leak = _gain(scene, axis, fitted) if way and not _in_time_order(scene, starts) else None
    return Guesses(
        at,
        scene.true[rows],
        scene.draw[rows],
        (scene.position_columns * 2)[axis : axis + 1],
        judged=False,
        leak=leak,
    )


def _sorted_way(steps: Floats) -> int:
    """1 or -1 if nearly all the steps go one way, and otherwise 0."""
    steps = steps[steps != 0]
    if len(steps) < _FEWEST_STEPS:
        return 0
    return int(np.mean(steps > 0) >= _MOSTLY) - int(np.mean(steps < 0) >= _MOSTLY)


def _in_time_order(scene: Scene, starts: Ints) -> bool:
    """A track that heads north is sorted by latitude too, but its order adds nothing to its times."""
    if not scene.published.time:
        return False
    steps = np.diff(scene.published.time[1][scene.rows[starts]])
    return bool(max(np.mean(steps > 0), np.mean(steps < 0)) >= _MOSTLY)


def _gain(scene: Scene, axis: int, fitted: Floats) -> str | None:
    true = scene.true_spots
    metres = METRES_PER_DEGREE * (np.cos(np.radians(true.lat)) if axis else 1)
    before, after = (
        float(np.mean(np.abs(v - true[axis]) * metres)) for v in (scene.seen_spots[axis], fitted)
    )
    if after > _MOSTLY * before:
        return None
    name = ("latitude", "longitude")[axis]
    return f"cuts the error in {name} from {spoken(before)} to {spoken(after)}: the rows are sorted by true {name}"


def _row_order(scene: Scene) -> Iterator[Guesses]:
    if len(scene.distinct) >= 3:
        yield from (_isotonic(scene, axis) for axis in range(2))
        rows = np.arange(len(scene.rows))
        yield from moving_means(scene, rows, np.zeros_like(rows), rows.astype(np.float64), ())


ROW_ORDER = Attack(
    "row_order",
    "Using the order of rows",
    "If the rows were sorted by their true position, someone can correct each point from the rows around it.",
    "there are fewer than three published points",
    _row_order,
)
