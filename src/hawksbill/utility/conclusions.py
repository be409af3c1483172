"""What a scientist concludes from the points, and how to tell that it has changed."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from hawksbill.core.arrays import Floats, Ints
from hawksbill.core.units import spoken
from hawksbill.errors import InputError
from hawksbill.utility import plane
from hawksbill.utility.plane import Cloud

type Function = Callable[[Floats, Floats], Any]
type CountRegions = Callable[[Cloud], Floats]
type Wanted = str | Function | Sequence[str | Function] | Mapping[str, Function]

NAMES = ("eoo", "aoo", "counts", "ranks", "mcp", "kernel50", "kernel95", "neighbour", "ranger")
_GROUPS = {"home-range": ("mcp", "kernel50", "kernel95"), "neighbor": ("neighbour",)}

_CATEGORIES = ("Critically Endangered", "Endangered", "Vulnerable", "above the thresholds")
_B1_KM2, _B2_KM2 = (100, 5_000, 20_000), (10, 500, 2_000)
_FEWEST_FIXES, _MOST_INDIVIDUALS, _MOST_RANKED = 5, 10, 300


class Unanswerable(Exception):
    """The data cannot support a conclusion. The message completes "It needs ..."."""


def relative_change(true: Floats, published: Floats) -> float:
    """The sum of the errors, as a share of the sum of the true values."""
    return float(abs(published - true).sum() / abs(true).sum())


def reordered_pairs(true: Floats, published: Floats) -> float:
    """The share of pairs of regions in which the one with more records no longer has more."""
    top = np.argsort(-true, kind="stable")[:_MOST_RANKED]
    ahead, still_ahead = (counts[top, None] > counts[top] for counts in (true, published))
    return float((ahead & ~still_ahead).sum() / ahead.sum())


@dataclass(frozen=True, eq=False)
class Conclusion:
    title: str
    unit: str
    measure: Callable[[Cloud], Any] = field(repr=False)
    change: Callable[[Floats, Floats], float] = field(default=relative_change, repr=False)
    thresholds: Sequence[float] = ()
    """Of IUCN criterion B. A value that crosses one has changed, however little."""

    def value(self, cloud: Cloud) -> Floats:
        return np.asarray(self.measure(cloud), dtype=np.float64).ravel()

    def category(self, value: Floats) -> str | None:
        if not self.thresholds:
            return None
        return _CATEGORIES[int(np.searchsorted(self.thresholds, value[0], side="right"))]


@dataclass(frozen=True, repr=False)
class Study:
    """The true points, and what else the conclusions need."""

    truth: Cloud
    individuals: Ints | None = None
    """A code for each record, or -1."""
    count_regions: CountRegions | None = None
    search_m: float = 500.0

    def conclusion(self, name: str) -> Conclusion:
        match name:
            case "eoo":
                return self._extent()
            case "aoo":
                return self._occupancy()
            case "counts" | "ranks":
                return self._regional(ranks=name == "ranks")
            case "mcp":
                return self._home_range("95% polygon", _polygon_km2, 0)
            case "kernel50":
                return self._home_range("50% kernel", plane.kernel_km2, 0)
            case "kernel95":
                return self._home_range("95% kernel", plane.kernel_km2, 1)
            case "neighbour":
                _need(len(self.truth.distinct[0]) > 1, "two distinct points, and there are too few")
                return Conclusion("Nearest-neighbour distance", "m", plane.neighbour_m)
        title = f"Found by a ranger within {spoken(self.search_m)}"
        return Conclusion(title, "%", lambda cloud: 100 * (cloud.moved_m <= self.search_m).mean())

    def _extent(self) -> Conclusion:
        _need(
            plane.polygon_km2(self.truth.xy) > 1e-6,
            "three points that are not in line, and there are too few",
        )
        return Conclusion(
            "Extent of occurrence", "km²", lambda c: plane.polygon_km2(c.xy), thresholds=_B1_KM2
        )

    def _occupancy(self) -> Conclusion:
        return Conclusion("Area of occupancy", "km²", lambda c: plane.occupied_km2(c.xy), thresholds=_B2_KM2)

    def _regional(self, *, ranks: bool) -> Conclusion:
        if self.count_regions is None:
            raise Unanswerable("--regions, with a column or a file of polygons")
        counts = self.count_regions(self.truth)
        _need(counts.any(), "a record inside a region, and there is none")
        if not ranks:
            return Conclusion("Records per region", "records", self.count_regions)
        _need(
            np.ptp(np.sort(counts)[-_MOST_RANKED:]) > 0,
            "two regions with different counts, and there are too few",
        )
        return Conclusion("Ranking of regions", "records", self.count_regions, reordered_pairs)

    def _home_range(
        self, kind: str, areas_km2: Callable[[Floats], Sequence[float]], which: int
    ) -> Conclusion:
        """Each individual has a projection of its own."""
        animals = [(rows, plane.axes_at(self.truth.vectors[:, rows])) for rows in self._best_tracked()]

        def areas(cloud: Cloud) -> Floats:
            if areas_km2 not in cloud.memo:
                maps = (plane.project(cloud.vectors.take(rows, axis=1), axes) for rows, axes in animals)
                cloud.memo[areas_km2] = [areas_km2(xy) for xy in maps]
            return np.array([each[which] for each in cloud.memo[areas_km2]])

        spanning = areas(self.truth) > 1e-6
        _need(
            spanning.any(),
            f"an individual with {_FEWEST_FIXES} points that span an area, and there are too few",
        )
        return Conclusion(f"Home range, {kind}", "km²", lambda cloud: areas(cloud)[spanning])

    def _best_tracked(self) -> Iterator[Ints]:
        codes = np.zeros(len(self.truth.lat), np.int64) if self.individuals is None else self.individuals
        fixes = np.bincount(codes[codes >= 0])
        for code in np.argsort(-fixes, kind="stable")[:_MOST_INDIVIDUALS]:
            if fixes[code] >= _FEWEST_FIXES:
                yield np.flatnonzero(codes == code)


def _polygon_km2(xy: Floats) -> list[float]:
    return [plane.core_polygon_km2(xy, 0.95)]


def _need(met: object, what: str) -> None:
    if not met:
        raise Unanswerable(what)


def parse_wanted(wanted: Wanted) -> dict[str, Function | None]:
    """Each name, with the caller's function if it is not built in."""
    if isinstance(wanted, Mapping):
        return dict(wanted)
    parsed: dict[str, Function | None] = {}
    for each in [wanted] if isinstance(wanted, str) or callable(wanted) else wanted:
        if callable(each):
            name = getattr(each, "__name__", "function").strip("<>")
            parsed[f"{name} {len(parsed) + 1}" if name in parsed or name in NAMES else name] = each
            continue
        for name in (part.strip().lower() for part in str(each).split(",")):
            if name not in NAMES and name not in _GROUPS:
                raise InputError(
                    f"There is no conclusion {name!r}. Choose from: {', '.join(NAMES)}, home-range."
                )
            parsed |= dict.fromkeys(_GROUPS.get(name, [name]))
    return parsed


def from_function(name: str, function: Function, truth: Cloud) -> Conclusion:
    """A caller's function of latitudes and longitudes. It gets copies, so that it can spoil nothing."""
    conclusion = Conclusion(name, "", lambda cloud: function(cloud.lat.copy(), cloud.lon.copy()))
    value = conclusion.value(truth)
    _need(np.isfinite(value).all() and value.any(), "a finite value other than zero on the true points")
    return conclusion
