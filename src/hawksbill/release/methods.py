"""Settings at work: each with its key, able to move points and to say what it did."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import polars as pl

from hawksbill.core.arrays import Floats, LatLon
from hawksbill.core.grid import Generalisation
from hawksbill.core.guarantee import Guarantee
from hawksbill.core.key import Key
from hawksbill.core.mechanisms import mechanism_for
from hawksbill.core.shift import Shift
from hawksbill.errors import InputError
from hawksbill.release.pseudonyms import Pseudonyms
from hawksbill.release.settings import Publish, Setting
lazy from hawksbill.regions.confined import Confined
lazy from hawksbill.release.within import Within

type _Confined = Confined  # named in a dataclass itself, it would be imported at once


@dataclass(frozen=True)
class Method:
    setting: Setting
    label: str
    """Equal for two releases only if, under one key, the second tells nothing new."""
    uncertainty_m: int
    move: Callable[[Floats, Floats], LatLon] = field(repr=False)
    pseudonyms: Pseudonyms = field(repr=False)
    confined: _Confined | None = field(default=None, repr=False)

    @property
    def is_optimal(self) -> bool:
        """Whether a matrix over public sites takes the place of planar Laplace noise."""
        return bool(self.confined and self.confined.move == "optimal")

    def as_dict(self) -> dict[str, Any]:
        setting = self.setting
        if isinstance(setting, Publish):
            return {"mechanism": setting.value}
        if isinstance(setting, Guarantee):
            fields = setting.as_dict() | ({"within": self.confined.as_dict()} if self.confined else {})
            fields |= {"mechanism": "optimal"} if self.is_optimal else {}
        else:
            fields = {"mechanism": "grid", "category": setting.category, "cell_side_deg": setting.side_deg}
        return fields | {"uncertainty_m": self.uncertainty_m}


def method_for(
    setting: Setting,
    key: Key,
    *,
    within: Within | None,
    dataset: str | None,
    latitudes: tuple[float, float],
) -> Method:
    """`latitudes` are the data's nearest and farthest from the equator."""

    def method(label: str, uncertainty_m: int, move: Callable[[Floats, Floats], LatLon]) -> Method:
        return Method(setting, label, uncertainty_m, move, Pseudonyms(key, label))

    if isinstance(setting, Publish):
        return method(setting.value, 0, _unmoved)
    if isinstance(setting, Generalisation):
        return method(f"category={setting.category}", setting.uncertainty_m, setting)
    if within:
        confined = within.confine(setting, key)
        label = f"{setting.setting} {confined.own_draw}".strip()
        return Method(
            setting, label, confined.uncertainty_m, confined, Pseudonyms(key, setting.setting), confined
        )
    if setting.per != "dataset":
        return method(setting.setting, setting.uncertainty_m, mechanism_for(setting, key))
    if dataset is None:
        raise InputError(
            'per="dataset" needs a name for the data, so that it always moves the same way: dataset=.'
        )
    shift = Shift(setting, key, dataset=dataset, nearest=latitudes[0], farthest=latitudes[1])
    return method(shift.setting, shift.uncertainty_m, shift)


def footprints(grid: Generalisation, lat: Floats, lon: Floats) -> pl.Series:
    """The cell around each published centre, as WKT."""
    south, north, west, east = (
        pl.lit(pl.Series((centres + half).round(grid.category) + 0.0, nan_to_null=True)).cast(pl.String)
        for centres in (lat, lon)
        for half in (-grid.side_deg / 2, grid.side_deg / 2)
    )
    corners = (west, south, east, south, east, north, west, north, west, south)
    return pl.select(pl.format("POLYGON (({} {}, {} {}, {} {}, {} {}, {} {}))", *corners)).to_series()


def _unmoved(lat: Floats, lon: Floats) -> LatLon:
    return lat.copy(), lon.copy()
