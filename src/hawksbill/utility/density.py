"""For those who receive a release: where its records truly are, as a distribution."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from hawksbill.core import sphere, units
from hawksbill.core.arrays import Floats
from hawksbill.core.guarantee import Guarantee, Per
from hawksbill.errors import InputError
from hawksbill.formats.discretion import without_values
from hawksbill.formats.locate import Layout, read_points
from hawksbill.store.staging import Staging, statement_path
from hawksbill.utility.channel import Channel, Window
from hawksbill.utility.plane import Cloud
from hawksbill.utility.settings import read_guarantee
from hawksbill.utility.unmixing import unmix

PathLike = str | os.PathLike[str]

_SIDES_DEG = [step / 10**power for power in range(6, -1, -1) for step in (1, 2, 5)]
_DEGREES = dict.fromkeys(("deg", "degree", "degrees", "°"), 1.0)
_LEFT_OUT = 1e-4  # the share of records in the emptiest cells, which are not listed
_FEW_DRAWS = 30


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
            f"Estimated over {len(self.data):,} cells of {self.cell_deg:.3g}° ({side}), "
            f"stopping after round {self.rounds}.",
        ]
        if self.draws < _FEW_DRAWS:
            lines.append(
                "These are too few draws to sharpen: the result shows little more than the noise's spread."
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
    inputs = [Path(published)] if isinstance(published, str | os.PathLike) else []
    beside = [path for path in map(statement_path, (each.absolute() for each in inputs)) if path.exists()]
    statements = [Path(statement)] if statement else beside
    output = None if output is None else Path(output)
    with Staging(force=force, inputs=[*inputs, *statements]) as staging:
        if output:
            if output.suffix.lower() != ".csv":
                raise InputError(f"The estimate is a CSV table, so {output} must end in .csv.")
            staging.check(output)
        located = read_points(published, Layout(lat, lon, crs, hemisphere))
        guarantee = _guarantee(statements, radius=radius, level=level, epsilon=epsilon, per=per)
        placed = ~np.isnan(located.lat)
        if not placed.any():
            raise InputError(
                f"{located.table.name} has no row with a position: too few to estimate anything."
            )
        result = _estimate(Cloud(located.lat[placed], located.lon[placed]), guarantee, cell, output)
        if output:
            result.data.write_csv(staging.create(output), float_scientific=False)
    return result


def _guarantee(statements: list[Path], **said: Any) -> Guarantee:
    said = {name: value for name, value in said.items() if value is not None}
    if not statements:
        if not said.keys() & {"radius", "epsilon"}:
            raise InputError(
                "No statement lies beside the published points. Name it with --statement, "
                "or give the release's --radius, with its --level and --per if they are not the defaults."
            )
        return Guarantee.parse(**said)
    stated = read_guarantee(statements[0])
    unsaid: dict[str, Any] = {"per": stated.per}
    if "epsilon" not in said:
        unsaid |= {"radius": f"{stated.radius_m:.9f}m", "level": stated.level}
    if said and Guarantee.parse(**unsaid | said) != stated:
        raise InputError(f"The options disagree with {statements[0]}. Leave them out: it has the settings.")
    return stated


def _estimate(points: Cloud, guarantee: Guarantee, cell: str | None, output: Path | None) -> Density:
    rows = len(points.lat)
    draws, draw_of = points.distinct if guarantee.per == "place" else (np.arange(rows), np.arange(rows))
    window = _window(points.lat[draws], points.lon[draws], guarantee, cell)
    channel = Channel(window)
    shares, rounds = unmix(channel, channel.cells, np.bincount(draw_of))
    order = shares.argsort()
    cells = order[shares[order].cumsum() > _LEFT_OUT]
    lat, lon = channel.centres(cells)
    share = pl.Series(shares[cells] / shares[cells].sum())
    columns = {
        "lat": lat,
        "lon": lon,
        "count": (share * rows).round_sig_figs(7),
        "share": share.round_sig_figs(7),
    }
    table = pl.DataFrame(columns).sort("lat", "lon")
    return Density(guarantee, rows, len(draws), rounds, window.side_deg, table, output)


def _window(lat: Floats, lon: Floats, guarantee: Guarantee, cell: str | None) -> Window:
    """By default the cells are about as wide as 1/ε, or as much wider as it takes to fit in memory."""
    scale_deg = 1 / guarantee.epsilon_per_m / sphere.METRES_PER_DEGREE
    if cell is None:
        windows = (Window(lat, lon, side, guarantee) for side in _SIDES_DEG if side > min(0.5 * scale_deg, 4))
        return next(window for window in windows if window.fits())
    side_deg = _side_deg(cell)
    if side_deg < scale_deg / 10 or not (window := Window(lat, lon, side_deg, guarantee)).fits():
        usual_deg = _window(lat, lon, guarantee, None).side_deg
        raise InputError(
            f"--cell is too fine for this noise and this area. Try {usual_deg:g}deg, the default."
        )
    return window


def _side_deg(cell: str) -> float:
    """The nearest side that cuts the way from equator to pole into whole cells."""
    if str(cell).strip().lower().endswith(tuple(_DEGREES)):
        side_deg = units.quantity(cell, _DEGREES, what="--cell", example="0.01deg or 500m")
    else:
        side_deg = units.metres(cell, "--cell") / sphere.METRES_PER_DEGREE
    return 90 / max(1, round(90 / max(side_deg, 1e-9)))
