"""What is near me, asked without saying where I am."""

import json
import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, Literal

import numpy as np
import polars as pl

from hawksbill.core import sphere, units
from hawksbill.core.guarantee import Guarantee, Per
from hawksbill.errors import InputError, printable
from hawksbill.formats.discretion import without_values
from hawksbill.formats.locate import Layout, read_points
from hawksbill.queries.groi import GROI, NoGuarantee, Point, project
from hawksbill.queries.providers import Place, open_provider, parse_filters, retrieve
from hawksbill.queries.usefulness import CONFIDENCE, covering_radius_m, interest_metres, miss_m, probability
from hawksbill.release.perturb import plain_mechanism
from hawksbill.store.keys import KeyLike
lazy from hawksbill.queries.overpass import Overpass
lazy from hawksbill.release.within import open_region

type Method = Literal["laplace", "groi"]

_LISTED = 20


@dataclass(frozen=True)
class Answer:
    """The provider saw `reported` and `retrieval_radius_m`. The rest shows where the user is: keep it private."""

    reported: Point
    retrieval_radius_m: float
    guarantee: Guarantee | NoGuarantee
    method: Method
    interest_m: float
    confidence: float
    downloaded: int

    complete: bool
    """Whether the retrieval area held the whole region of interest."""

    results: list[Place] = field(repr=False)
    """The places in the region of interest, nearest first, under their own columns."""

    distances_m: list[float] = field(repr=False)

    def summary(self) -> str:
        listed = zip(self.results[:_LISTED], self.distances_m, strict=False)
        lines = [f"{units.spoken(round(metres)):>8}  {_label(place)}" for place, metres in listed]
        if len(self.results) > _LISTED:
            lines.append(f"and {len(self.results) - _LISTED:,} more, which --json lists.")
        state = (
            "The answer is complete."
            if self.complete
            else "The answer is INCOMPLETE: the search missed part of that area. Asking again more widely "
            "would tell the provider so."
        )
        promise = (
            f"NO PRIVACY GUARANTEE. {self.guarantee.reason}"
            if isinstance(self.guarantee, NoGuarantee)
            else f"Privacy: level {self.guarantee.level:.4g} within {units.spoken(self.guarantee.radius_m)}, "
            f"one draw for each {'place' if self.guarantee.per == 'place' else 'question'}."
        )
        return "\n".join(
            [
                *lines,
                f"Places within {units.spoken(self.interest_m)}: {len(self.results):,}. {state}",
                f"The provider was asked for {self.retrieval_radius_m:,.0f} m around {self.reported.lat:.6f}, "
                f"{self.reported.lon:.6f}, and gave {self.downloaded:,}.",
                promise,
            ]
        )

    def as_dict(self) -> dict[str, Any]:
        guarantee = self.guarantee
        return {
            "reported": self.reported._asdict(),
            "retrieval_radius_m": self.retrieval_radius_m,
            "complete": self.complete,
            # Dates and the like become text, and NaN becomes null.
            "results": json.loads(json.dumps(self.results, default=str), parse_constant=lambda _: None),
            "distances_m": [round(metres, 1) for metres in self.distances_m],
            "downloaded": self.downloaded,
            "interest_m": self.interest_m,
            "confidence": self.confidence,
            "method": self.method,
            "guarantee": guarantee.as_dict() if isinstance(guarantee, Guarantee) else None,
            "warning": f"No guarantee. {guarantee.reason}" if isinstance(guarantee, NoGuarantee) else None,
        }


@without_values
def nearby(
    at: str | Sequence[float],
    places: Any = None,
    *,
    interest: str,
    radius: str | None = None,
    level: float | None = None,
    epsilon: str | None = None,
    per: Per | None = None,
    confidence: float | str = CONFIDENCE,
    filter: str | Sequence[str] = (),
    overpass: str | None = None,
    timeout: int = 60,
    within: Any = None,
    method: Method = "laplace",
    r0: str | None = None,
    area: Any = None,
    lat: str | None = None,
    lon: str | None = None,
    crs: str | None = None,
    hemisphere: str | None = None,
    blank_bad_rows: bool = False,
    key: KeyLike = None,
) -> Answer:
    """The places within `interest` of `at`, a (latitude, longitude) that the provider is never told.

    `places` is a path, a frame, a `PlaceIndex`, or a function of (lat, lon, radius_m) that returns a
    frame or a list of dicts. The options are those of `hawksbill nearby`.
    """
    if method not in ("laplace", "groi"):
        raise InputError("--method must be laplace or groi.")
    as_published = method == "groi" and within is None
    if not as_published and (r0 is not None or area is not None):
        raise InputError("--r0 and --area belong to --method groi as published, which has no --within.")
    per = per or ("record" if as_published else "place")
    options = radius, level, epsilon, per, interest, confidence
    try:
        settings = _remembered_settings(*options)
    except TypeError:  # an option that cannot be hashed, such as a list
        settings = None
    guarantee, interest_m, chance, apart_m = settings or _settings(*options)
    true = _point(at)
    r0_m = 0.0 if r0 is None or str(r0).strip() in ("0", "0m", "0km") else units.metres(r0, "--r0")
    layout = Layout(lat, lon, crs, hemisphere)
    if (places is None) == (overpass is None):
        raise InputError("Name one provider: a file with --places, or a server with --overpass.")
    if overpass is None:
        provider = open_provider(places, layout, blank_bad_rows=blank_bad_rows)
        filters = parse_filters(filter)
    else:
        provider, filters = Overpass(overpass, filter=filter, timeout_s=timeout), []

    reported = Point(*plain_mechanism(guarantee, key).point(*true))
    if (region := area if as_published else within) is not None:
        reported = _clamped(reported, region)
        apart_m *= 2  # the region's nearest point is no further from the noisy one than the true one is
    if as_published:
        reported = project(true, reported, interest_m=interest_m, r0_m=r0_m)
        apart_m = min(apart_m, interest_m) + r0_m
    retrieval_m = covering_radius_m(apart_m, interest_m)

    found = retrieve(provider, *reported, retrieval_m, layout=layout, filters=filters)
    complete = covering_radius_m(_apart_m(true, reported), interest_m) <= retrieval_m
    promise = GROI if as_published else guarantee
    results = found.around(*true, interest_m)
    return Answer(
        reported, retrieval_m, promise, method, interest_m, chance, len(found.rows), complete, *results
    )


def _settings(
    radius: str | None, level: float | None, epsilon: str | None, per: Per, interest: str, confidence: object
) -> tuple[Guarantee, float, float, float]:
    """The guarantee, the radius of interest, the confidence, and how far off a reported point may be."""
    guarantee = Guarantee.parse(radius=radius, level=level, epsilon=epsilon, per=per)
    interest_m, chance = interest_metres(interest), probability(confidence)
    return guarantee, interest_m, chance, miss_m(guarantee, chance)


_remembered_settings = lru_cache(maxsize=256, typed=True)(_settings)


def _clamped(noisy: Point, within: Any) -> Point:
    """The nearest point of a public region. It looks at the noisy point alone, so it costs no privacy."""
    lat, lon = open_region(within).nearest(np.array([noisy.lat]), np.array([noisy.lon]))
    return Point(float(lat[0]), float(lon[0]))


def _apart_m(one: Point, other: Point) -> float:
    """On the sphere that the noise is drawn on."""
    degrees: Any = (*one, *other)
    return float(sphere.distance_m(*degrees, radius_m=sphere.RADIUS_M))


def _point(at: Any) -> Point:
    """From two numbers, or from text in any notation that a table's cell may have."""
    lat = lon = float("nan")
    with suppress(TypeError, ValueError, OverflowError):
        lat, lon = map(float, at.split(",") if isinstance(at, str) else at)
    if isinstance(at, str) and math.isnan(lat):
        with suppress(InputError):
            cell = read_points(pl.DataFrame({"lat_lon": [at]}))
            lat, lon = float(cell.lat[0]), float(cell.lon[0])
    if abs(lat) <= 90 and abs(lon) <= 180:
        return Point(lat, lon)
    hint = " Are the two swapped?" if abs(lon) <= 90 and abs(lat) <= 180 else ""
    raise InputError(f"--at must be LAT,LON in degrees: from -90 to 90, then from -180 to 180.{hint}")


def _label(place: Place) -> str:
    """Its name, and then its other short texts."""
    values = [place.get("name"), *(value for column, value in place.items() if column != "name")]
    texts = [value for value in values if isinstance(value, str) and value.strip()]
    return printable(", ".join(texts[:3] or map(str, place.values())))[:100]
