"""What a release would look like. Every draw here has a new throw-away key, and none reaches the ledger."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from hawksbill.core.guarantee import Guarantee
from hawksbill.core.key import Key
from hawksbill.core.mechanisms import PerPlace
from hawksbill.core.units import spoken
from hawksbill.errors import InputError
from hawksbill.formats.discretion import without_values
from hawksbill.formats.locate import read_all_points
from hawksbill.release.within import Within
from hawksbill.report import maps
from hawksbill.report.charts import quick_tuning, trade_off_charts
from hawksbill.utility.attacker import Attacker
from hawksbill.utility.conclusions import Conclusion, Study, Unanswerable
from hawksbill.utility.plane import Cloud
from hawksbill.utility.tuning import percent
from hawksbill.web.form import Reading
lazy from hawksbill.regions.area import Area
lazy from hawksbill.regions.confined import Confined, Remapped
lazy from hawksbill.regions.sites import Sites

_MOST_POINTS = 200_000
_MOST_PLACES = 1000  # with a region, since moving each place into it is far slower than noise
_MOST_RUNS = 15
_CHART_RADII_M = (10, 30, 100, 300, 1000, 3000, 10_000, 30_000, 100_000)


@dataclass(frozen=True, eq=False, repr=False)
class Preview:
    """The true points, shuffled so that the first few are a fair sample."""

    truth: Cloud
    rows: int
    located: int
    columns: list[str]
    position: tuple[str, str]

    @classmethod
    @without_values
    def read(cls, reading: Reading) -> Self:
        tables = read_all_points(reading.upload.data, reading.layout, blank_bad=reading.blank_bad_rows)
        lat, lon = np.hstack([(table.lat, table.lon) for table in tables])
        placed = np.random.default_rng(0).permutation(np.flatnonzero(~np.isnan(lat)))
        if not len(placed):
            raise InputError(f"{tables[0].table.name} has no row with a position.")
        some, position = placed[:_MOST_POINTS], tables[0].position
        columns = list(dict.fromkeys(column for each in tables for column in each.table.columns))
        pair = position.lat.column, position.lon.column
        return cls(Cloud(lat[some], lon[some]), len(lat), len(placed), columns, pair)

    def overview(self) -> dict[str, Any]:
        fields = {name: value for name, value in vars(self).items() if name not in ("truth", "charts")}
        return fields | {"bounds": maps.bounds(self.truth.lat, self.truth.lon).corners()}

    def published(self, guarantee: Guarantee, region: Area | Sites | None) -> Cloud:
        """One draw for the first points: as many as can be moved at once."""
        truth, _ = self._affordable(guarantee, region)
        if region:
            _confined(guarantee, region).check(truth.lat, truth.lon)
        return _draw(truth, guarantee, region)

    def figures(self, guarantee: Guarantee, region: Area | Sites | None) -> dict[str, Any]:
        """The attacker's miss and the cost to the science: each the median of several draws."""
        truth, runs = self._affordable(guarantee, region)
        draws = [_draw(truth, guarantee, region) for _ in range(runs)]
        attacker = Attacker(truth, guarantee.radius_m)
        scope = " in a sample" * (len(truth.lat) < self.located)
        costs = {name: _cost(each, truth, draws, scope) for name, each in _areas(truth)}
        miss_m = float(np.median([attacker.miss_m(draw) for draw in draws]))
        moved_m, far_m = np.quantile([draw.moved_m for draw in draws], [0.5, 0.95])
        return costs | {
            "miss": {"value": spoken(miss_m), "note": "higher is safer"},
            "moved": {"value": spoken(moved_m), "note": f"1 in 20 over {spoken(far_m)}"},
            "radius_m": guarantee.radius_m,
            "radius": spoken(guarantee.radius_m),
            "region": _region_note(draws[0], truth, guarantee, region) if region else "",
        }

    @cached_property
    def charts(self) -> list[dict[str, Any]]:
        """The trade-off at other radii. The page marks the radius in use."""
        return trade_off_charts(quick_tuning(self.truth.lat, self.truth.lon, _CHART_RADII_M), radius_m=1000)

    def _affordable(self, guarantee: Guarantee, region: Area | Sites | None) -> tuple[Cloud, int]:
        """The points to move, and how many times they can be moved in a moment."""
        count = len(self.truth.lat)
        runs = min(_MOST_POINTS // count, _MOST_RUNS)
        if not region:
            return self.truth, runs
        east, north = np.floor(self.truth.xy / guarantee.cell_side_m).astype(np.int64)
        new_places = np.sort(np.unique((east << 32) + north, return_index=True)[1])
        if len(new_places) > _MOST_PLACES:
            first = slice(new_places[_MOST_PLACES])
            return Cloud(self.truth.lat[first], self.truth.lon[first]), 1
        return self.truth, min(_MOST_PLACES // len(new_places), runs)


def _draw(truth: Cloud, guarantee: Guarantee, region: Area | Sites | None) -> Cloud:
    move = _confined(guarantee, region) if region else PerPlace(guarantee, Key.generate())
    return truth.moved_to(move(truth.lat, truth.lon))


def _confined(guarantee: Guarantee, region: Area | Sites) -> Confined:
    return Remapped(guarantee, Key.generate(), region, prior=None, move=Within.move)


def _areas(truth: Cloud) -> Iterator[tuple[str, Conclusion]]:
    for name in ("eoo", "aoo"):
        with suppress(Unanswerable):
            yield name, Study(truth).conclusion(name)


def _cost(conclusion: Conclusion, truth: Cloud, draws: list[Cloud], scope: str) -> dict[str, str]:
    true, published = conclusion.value(truth)[0], np.median([conclusion.value(draw) for draw in draws])
    ratio = float(published / true)
    points = round(100 * (ratio - 1))
    change = f"{ratio:,.0f} times" if ratio >= 3 else f"{points:+}%" if points else "0%"
    before, after = (f"{float(f'{value:.3g}'):,.10g}" for value in (true, published))
    return {"value": change.replace("-", "−"), "note": f"{before} → {after} {conclusion.unit}{scope}"}


def _region_note(draw: Cloud, truth: Cloud, guarantee: Guarantee, region: Area | Sites) -> str:
    outside = 1 - region.contains(truth.lat, truth.lon).mean()
    note = f"{percent(outside)} of the records are outside the region, and will be published inside it. "
    return note * bool(outside) + _confined(guarantee, region).room(draw.lat, draw.lon)
