"""For those who receive a release: where its records truly are, as a distribution."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from hawksbill.core import sphere, units
from hawksbill.core.arrays import Floats, LatLon
from hawksbill.core.grid import cell_centres
from hawksbill.core.guarantee import Guarantee, Per
from hawksbill.errors import InputError
from hawksbill.formats.discretion import without_values
from hawksbill.formats.locate import Layout
from hawksbill.formats.opening import input_paths
from hawksbill.store.staging import Staging, statement_path
from hawksbill.utility.channel import Channel, Window
from hawksbill.utility.plane import Cloud
from hawksbill.utility.settings import release_crs, release_guarantee
from hawksbill.utility.study import Records
from hawksbill.utility.unmixing import lonely_part, unmix

type PathLike = str | os.PathLike[str]

_SIDES_DEG = [step / 10**power for power in range(6, -1, -1) for step in (1, 2, 5)]
_DEGREES = dict.fromkeys(("deg", "degree", "degrees", "°"), 1.0)
_LEFT_OUT = 1e-4  # of the records, at most, lie in the emptiest cells, which are not listed
_FEW_DRAWS = 30
# Sides of cells, in units of 1/ε. In cells beyond the widest, the update does worse than a plain count.
_FINEST, _WIDEST = 0.5, 4


@dataclass(frozen=True)
class Density:
    guarantee: Guarantee
    rows: int
    draws: int
    rounds: int
    cell_deg: float
    data: pl.DataFrame = field(repr=False)
    """The centre of each cell as `lat` and `lon`, its estimated `count` of records, and their `share` of all."""
    output: Path | None = None

    def as_dict(self) -> dict[str, Any]:
        figures = {name: getattr(self, name) for name in ("rows", "draws", "rounds", "cell_deg")}
        output = self.output and str(self.output)
        return figures | {"cells": len(self.data), "output": output, "guarantee": self.guarantee.as_dict()}

    def summary(self) -> str:
        side = units.spoken(self.cell_deg * sphere.METRES_PER_DEGREE)
        lines = [
            f"Records: {self.rows:,}. Draws of noise: {self.draws:,}, one per {self.guarantee.per}, "
            f"at radius {units.spoken(self.guarantee.radius_m)}.",
            f"Cells: {len(self.data):,}, of {self.cell_deg:.3g}° ({side}). Rounds of the update: {self.rounds}.",
        ]
        if not self.rounds:
            lines.append(
                "The area needs cells far wider than the noise, so these are counts of the published points. "
                "For a sharper estimate, give a part of the area."
            )
        elif self.draws < _FEW_DRAWS:
            lines.append(
                "These are too few draws to sharpen: the result shows little more than the published points."
            )
        if self.output:
            lines.append(f"Wrote {self.output}.")
        return "\n".join(lines)


@without_values
def density(
    published: Any,
    output: PathLike | None = None,
    *,
    statement: PathLike | None = None,
    radius: str | None = None,
    level: float | None = None,
    epsilon: str | None = None,
    per: Per | None = None,
    cell: str | None = None,
    lat: str | None = None,
    lon: str | None = None,
    crs: str | None = None,
    hemisphere: str | None = None,
    force: bool = False,
) -> Density:
    """Estimate the true distribution of a published file or frame. It needs no key.

    The result is in `.data`, and in the CSV file `output` if one is named.
    The options are those of `hawksbill density`.
    """
    inputs = input_paths(published)
    beside = (path for path in (statement_path(each.absolute()) for each in inputs) if path.exists())
    stated = Path(statement) if statement else next(beside, None)
    output = None if output is None else Path(output)
    with Staging(force=force, inputs=[*inputs, *input_paths(stated)]) as staging:
        if output:
            if output.suffix.lower() != ".csv":
                raise InputError(f"The estimate is a CSV table, so {output} must end in .csv.")
            staging.check(output)
        layout = Layout(lat, lon, crs or release_crs(stated, published), hemisphere)
        points = Records.read(published, layout).points
        guarantee = release_guarantee(stated, radius=radius, level=level, epsilon=epsilon, per=per)
        result = _estimate(points, guarantee, cell, output)
        if output:
            result.data.write_csv(staging.create(output), float_scientific=False)
    return result


def _estimate(points: Cloud, guarantee: Guarantee, cell: str | None, output: Path | None) -> Density:
    rows = len(points.lat)
    draws, draw_of = points.distinct if guarantee.per == "place" else (np.arange(rows), np.arange(rows))
    lat, lon, records = points.lat[draws], points.lon[draws], np.bincount(draw_of)
    side_deg = _cell_deg(lat, lon, guarantee, cell)
    window = _finest_window(lat, lon, guarantee, side_deg)
    if window.side_deg > _WIDEST * _scale_deg(guarantee):
        shares, rounds = records / rows, 0
    else:
        channel = Channel(window)
        lonely = lonely_part(guarantee.per, side_deg / _scale_deg(guarantee))
        grid, rounds = unmix(channel, records, lonely=lonely)
        cells = np.flatnonzero(grid)
        (lat, lon), shares = channel.centres(cells), grid.take(cells).astype(np.float64)
    table = _table(cell_centres(lat, lon, side_deg), shares, rows)
    return Density(guarantee, rows, len(draws), rounds, side_deg, table, output)


def _table(centres: LatLon, shares: Floats, rows: int) -> pl.DataFrame:
    share = pl.col("share")
    return (
        pl.DataFrame({"lat": centres[0], "lon": centres[1], "share": shares})
        .group_by("lat", "lon", maintain_order=True)
        .sum()
        .sort("share", maintain_order=True)
        .filter(share.cum_sum() > min(_LEFT_OUT, 0.1 / rows))
        .select("lat", "lon", count=share / share.sum() * rows, share=share / share.sum())
        .with_columns(pl.col("count", "share").round_sig_figs(7))
        .sort("lat", "lon")
    )


def _scale_deg(guarantee: Guarantee) -> float:
    return 1 / guarantee.epsilon_per_m / sphere.METRES_PER_DEGREE


def _cell_deg(lat: Floats, lon: Floats, guarantee: Guarantee, cell: str | None) -> float:
    """By default the cells are about as wide as 1/ε, or as much wider as it takes to fit in memory."""
    if cell is None:
        sides = (side for side in _SIDES_DEG if side > min(_FINEST * _scale_deg(guarantee), 4))
        return next(side for side in sides if Window(lat, lon, side, guarantee).fits())
    side_deg = _side_deg(cell)
    if side_deg < _scale_deg(guarantee) / 10 or not Window(lat, lon, side_deg, guarantee).fits():
        usual_deg = _cell_deg(lat, lon, guarantee, None)
        raise InputError(
            f"--cell is too fine for this noise and this area. Try {usual_deg:g}deg, the default."
        )
    return side_deg


def _finest_window(lat: Floats, lon: Floats, guarantee: Guarantee, side_deg: float) -> Window:
    """The noise is undone in parts of the cells, because it matters where in a wide cell a point lies."""
    while side_deg / 2 > _FINEST * _scale_deg(guarantee) and Window(lat, lon, side_deg / 2, guarantee).fits():
        side_deg /= 2
    return Window(lat, lon, side_deg, guarantee)


def _side_deg(cell: str) -> float:
    """The nearest side that cuts the way from equator to pole into whole cells."""
    if str(cell).strip().lower().endswith(tuple(_DEGREES)):
        side_deg = units.quantity(cell, _DEGREES, what="--cell", example="0.01deg or 500m")
    else:
        side_deg = units.metres(cell, "--cell") / sphere.METRES_PER_DEGREE
    return 90 / max(1, round(90 / max(side_deg, 1e-9)))
