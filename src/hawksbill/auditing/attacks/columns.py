"""A column of numbers that is the position in disguise: scaled, projected, its decimals, or a distance."""

from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np
import polars as pl
lazy from scipy.optimize import least_squares

from hawksbill.auditing.scene import Attack, Guesses, Scene
from hawksbill.core.arrays import Floats, Ints, sample
from hawksbill.core.sphere import METRES_PER_DEGREE, ground_axes, length, to_space
from hawksbill.core.units import spoken
from hawksbill.formats import notation
from hawksbill.formats.cells import as_numbers
from hawksbill.formats.locate import find_time
from hawksbill.release.dependence import correlation, ranks

_MOST_ROWS = 2000
_FEWEST_VALUES = 6
_MOST_INDIVIDUALS = 5
_CURVED_FROM = 20  # values, from which a projection's curvature is fitted too
_FAITHFUL = 0.99  # the rank correlation with the fit, which a few clusters with their own values stay under

type Surface = Callable[[Floats, Floats], Floats]


class _Copy(NamedTuple):
    column: str
    rows: Ints
    values: Floats
    surface: Surface
    width_m: float
    """The median distance of the truth from the line on which a value puts it."""
    what: str = "a true coordinate"


def _columns(scene: Scene) -> Iterator[Guesses]:
    """The attacker is taken to work out each column's scale, as a few known records would let them."""
    # A column that only looks like a time is attacked too.
    named = find_time(scene.published.others, scene.published.some_rows)
    clock = named.columns if named else ()
    found = [copy for name in scene.published.others if name not in clock for copy in _copies(scene, name)]
    copies = sorted(found, key=lambda copy: copy.width_m)
    if not copies:
        return
    telling = [copy for copy in copies if copy.width_m <= scene.line_limit_m]
    rows = copies[0].rows
    leak = f"gives {copies[0].what} to within {spoken(max(copies[0].width_m, 1))}" if telling else None
    names = tuple(dict.fromkeys(copy.column for copy in telling or copies))
    yield Guesses(_solve(scene, copies, rows), scene.true[rows], scene.draw[rows], names, leak=leak)


def _copies(scene: Scene, column: str) -> Iterator[_Copy]:
    filled = np.flatnonzero(scene.published.located.frame[column].is_not_null().to_numpy()[scene.rows])
    some = np.sort(filled[sample(len(filled), _MOST_ROWS)])
    for numbers in _numbers(scene.text(column, some)):
        usable = np.flatnonzero(np.abs(numbers) < 1e100)
        usable = usable[np.unique(scene.truth.same_point[scene.record[some[usable]]], return_index=True)[1]]
        rows, values = some[usable], numbers[usable]
        if len(np.unique(values)) < _FEWEST_VALUES:
            continue
        lat, lon = (axis[rows] for axis in scene.true_spots)
        fits = (_fit(values, lat, lon, view) for view in (lambda axis: axis, lambda axis: np.abs(axis) % 1))
        smooth = (_Copy(column, rows, values, *fit) for fit in fits if fit)
        found = [*islice(smooth, 1), *islice(_distances(scene, column, rows, values), 1)]
        if found:
            yield min(found, key=lambda copy: copy.width_m)


def _distances(scene: Scene, column: str, rows: Ints, values: Floats) -> Iterator[_Copy]:
    """From one point for everyone, or from each individual's own, such as its nest."""
    who = scene.individual[rows]
    names, counts = np.unique(who, return_counts=True)
    best_tracked = names[np.argsort(-counts)[: _MOST_INDIVIDUALS if len(names) > 1 else 0]]
    for own in (np.ones(len(rows), np.bool_), *(who == name for name in best_tracked)):
        if fit := _fit_distance(values[own], scene.true[rows[own]]):
            yield _Copy(column, rows[own], values[own], *fit, "the true distance from one point")


def _numbers(text: pl.Series) -> Iterator[Floats]:
    """The cells as numbers, or else the first and the second number within them."""
    if (whole := as_numbers(text)).count() * 2 >= text.count():
        yield whole.to_numpy()
    elif not text.str.contains(notation.DATE).any():
        parts = text.str.extract_all(r"[0-9]+(?:\.[0-9]+)?")
        yield from (as_numbers(parts.list.get(index, null_on_oob=True)).to_numpy() for index in range(2))


def _fit(
    values: Floats, lat: Floats, lon: Floats, view: Callable[[Floats], Floats]
) -> tuple[Surface, float] | None:
    """The smooth function of position that the values follow, if they do. The worst tenth is left out."""
    middle = view(lat).mean(), view(lon).mean()
    scale = max(view(lat).std(), view(lon).std(), 1e-9)

    def terms(lat: Floats, lon: Floats) -> Floats:
        y, x = (view(lat) - middle[0]) / scale, (view(lon) - middle[1]) / scale
        curved = [y * y, x * x, x * y] if len(values) >= _CURVED_FROM else []
        return np.column_stack([np.ones_like(y), y, x, *curved])

    design, error = terms(lat, lon), np.abs(values - np.median(values))
    for _ in range(3):
        kept = np.argsort(error)[: len(values) - len(values) // 10]
        weights = np.linalg.lstsq(design[kept], values[kept])[0]
        error = np.abs(values - design @ weights)
    if correlation(ranks(design[kept] @ weights), ranks(values[kept])) < _FAITHFUL:
        return None

    def surface(lat: Floats, lon: Floats) -> Floats:
        return terms(lat, lon) @ weights

    return surface, float(np.median(error / np.maximum(length(slope_of(surface, lat, lon)), 1e-300)))


def _fit_distance(values: Floats, true: Floats) -> tuple[Surface, float] | None:
    """The point from which the values are distances, in any unit, if they are. No smooth fit has its sharp tip."""
    once = np.unique(values, return_index=True)[1]  # rounding ties the fixes at a nest
    if len(once) < _CURVED_FROM or values.min() < 0:
        return None
    nearest = true[once[0]]
    if correlation(ranks(values[once]), ranks(length(true[once] - nearest))) < 0.7:
        return None
    axes = ground_axes(nearest)
    unit_m = length(true - nearest).mean() / values.mean()

    def predicted(fit: Floats, points: Floats) -> Floats:
        values: Floats = fit[2] / unit_m * length(points - nearest - fit[:2] @ axes)
        return values

    fit = least_squares(
        lambda fit: (predicted(fit, true) - values) * unit_m, [0, 0, 1], loss="soft_l1", x_scale="jac"
    ).x
    if correlation(ranks(values[once]), ranks(predicted(fit, true[once]))) < _FAITHFUL:
        return None
    width_m = float(np.median(np.abs(predicted(fit, true) - values)) * unit_m / fit[2])
    return lambda lat, lon: predicted(fit, to_space(lat, lon)), width_m


def slope_of(surface: Surface, lat: Floats, lon: Floats) -> Floats:
    """The change for a metre north and a metre east."""
    north, east = degrees_per_metre(lat)
    here = surface(lat, lon)
    return np.column_stack([surface(lat + north, lon) - here, surface(lat, lon + east) - here])


def degrees_per_metre(lat: Floats) -> tuple[float, Floats]:
    return 1 / METRES_PER_DEGREE, 1 / (METRES_PER_DEGREE * np.maximum(np.cos(np.radians(lat)), 1e-6))


def _solve(scene: Scene, copies: list[_Copy], rows: Ints) -> Floats:
    """The points that best agree with the published ones and with every copy, by weighted least squares."""
    lat, lon = (axis[rows] for axis in scene.seen_spots)
    normal, pull = np.tile(np.eye(2) / scene.noise_m**2, (len(rows), 1, 1)), np.zeros((len(rows), 2))
    for copy in copies:
        _, ours, theirs = np.intersect1d(rows, copy.rows, return_indices=True)
        slope = slope_of(copy.surface, lat[ours], lon[ours])
        spread = np.maximum(length(slope) * max(copy.width_m, 1e-3 * scene.noise_m), 1e-150)
        slope /= spread[:, None]
        normal[ours] += slope[:, :, None] * slope[:, None, :]
        pull[ours] += slope * ((copy.values[theirs] - copy.surface(lat[ours], lon[ours])) / spread)[:, None]
    north_m, east_m = np.linalg.solve(normal, pull[..., None])[..., 0].T
    north, east = degrees_per_metre(lat)
    return to_space(lat + north_m * north, lon + east_m * east)


COLUMNS = Attack(
    "columns",
    "Reading other columns",
    "Someone looks for a column whose numbers follow the true position, such as a copy in other units,"
    " or the distance from a nest.",
    "no column follows the position",
    _columns,
)
