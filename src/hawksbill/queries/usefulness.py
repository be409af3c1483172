"""How far to search around a noisy point, and how much noise a download can afford."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from numbers import Real
from typing import Any

import numpy as np

from hawksbill.core import sphere, units
from hawksbill.core.guarantee import MAX_RADIUS_M, MAX_SCALE_M, MIN_RADIUS_M, MIN_SCALE_M, Guarantee, Per
from hawksbill.errors import InputError

CONFIDENCE = 0.95
MAX_INTEREST_M = 500_000.0

_BEARINGS = (np.arange(512) + 0.5) * (math.pi / 512)
_COS, _SIN = np.cos(_BEARINGS), np.sin(_BEARINGS)


@dataclass(frozen=True)
class Usefulness:
    """A search this wide covers the region of interest with at least this confidence."""

    guarantee: Guarantee
    interest_m: float
    confidence: float
    retrieval_radius_m: float
    """What a provider is asked for, with the margin for the ellipsoid and rounding."""

    plane_radius_m: float
    """The same on a plane, in real numbers."""

    @property
    def overhead(self) -> float:
        """Places downloaded for each one wanted, where they are evenly spread."""
        return (self.retrieval_radius_m / self.interest_m) ** 2

    def summary(self) -> str:
        guarantee = self.guarantee
        return (
            f"Level {guarantee.level:.4g} within {units.spoken(guarantee.radius_m)} "
            f"(epsilon {guarantee.epsilon_per_m * 1000:.4g}/km, per {guarantee.per}) needs a retrieval radius of "
            f"{self.retrieval_radius_m:,.0f} m ({self.plane_radius_m:,.0f} m on a plane).\n"
            f"That covers {units.spoken(self.interest_m)} of interest at least {self.confidence * 100:g}% of the "
            f"time, and is {self.overhead:,.1f} times its area."
        )

    def as_dict(self) -> dict[str, Any]:
        names = ("retrieval_radius_m", "plane_radius_m", "interest_m", "confidence", "overhead")
        privacy = ("epsilon_per_m", "radius_m", "level", "per")
        return {n: getattr(self, n) for n in names} | {n: getattr(self.guarantee, n) for n in privacy}


def retrieval_radius(
    *,
    interest: str,
    radius: str | None = None,
    level: float | None = None,
    epsilon: str | None = None,
    per: Per = "place",
    confidence: float | str = CONFIDENCE,
) -> Usefulness:
    """The search that `nearby` makes under these settings."""
    guarantee = Guarantee.parse(radius=radius, level=level, epsilon=epsilon, per=per)
    return _sized(guarantee, interest_metres(interest), probability(confidence))


def epsilon_for_download(
    *,
    interest: str,
    download: str,
    places_per_km2: float | None = None,
    radius: str | None = None,
    per: Per = "place",
    confidence: float | str = CONFIDENCE,
) -> Usefulness:
    """The smallest, and so most private, ε whose search fits a download budget.

    The budget is a retrieval radius ("1km"), a multiple of the area of interest ("10x"), or a number
    of places ("500 places") at `places_per_km2`. With `radius`, it is the level that varies.
    """
    interest_m, chance = interest_metres(interest), probability(confidence)
    budget_m = _download_metres(download, interest_m, places_per_km2)
    radius_m = None if radius is None else units.metres(radius)

    def sized(epsilon_per_m: float) -> Usefulness:
        guarantee = Guarantee(radius_m or 1 / epsilon_per_m, epsilon_per_m, per)
        return _sized(guarantee, interest_m, chance)

    least, most = (1 / MAX_SCALE_M, 1 / MIN_SCALE_M) if radius_m else (1 / MAX_RADIUS_M, 1 / MIN_RADIUS_M)
    if (smallest_m := sized(most).retrieval_radius_m) > budget_m:
        raise InputError(
            f"No epsilon fits this download: even with almost no noise, the search is {smallest_m:,.0f} m wide. "
            "Raise --download, or lower --interest or --radius."
        )
    return sized(_least(lambda rate: sized(rate).retrieval_radius_m <= budget_m, least, most))


def interest_metres(interest: object) -> float:
    if (metres := units.metres(interest, "--interest")) > MAX_INTEREST_M:
        raise InputError(f"--interest may be at most {units.spoken(MAX_INTEREST_M)}.")
    return metres


def probability(confidence: object) -> float:
    """From 0.95 or "95%"."""
    value = confidence
    if isinstance(confidence, str):
        text = confidence.strip().replace(",", ".")
        try:
            value = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
        except ValueError:
            value = None
    if not isinstance(value, Real) or not 0.01 <= float(value) <= 0.999999:
        raise InputError("--confidence must be from 1% to 99.9999%, written as 95% or 0.95.")
    return float(value)


def covering_radius_m(apart_m: float, interest_m: float) -> int:
    """A search that holds the whole region of interest, from a centre this far away on `sphere.RADIUS_M`.

    It does so whether the provider measures on the ellipsoid or on any of the usual spheres.
    """
    return math.ceil(sphere.MAX_STRETCH * (apart_m + interest_m))


def miss_m(guarantee: Guarantee, confidence: float) -> float:
    """A reported point is within this of the true one, with at least this confidence, wherever that is."""
    return _plane_miss_m(guarantee, confidence) + guarantee.lattice_step_m


def _sized(guarantee: Guarantee, interest_m: float, confidence: float) -> Usefulness:
    retrieval_m = covering_radius_m(miss_m(guarantee, confidence), interest_m)
    plane_m = interest_m + _plane_miss_m(guarantee, confidence)
    return Usefulness(guarantee, interest_m, confidence, retrieval_m, plane_m)


@lru_cache(maxsize=256)
def _plane_miss_m(guarantee: Guarantee, confidence: float) -> float:
    """For the worst case, in which the true point is at the far corner of its place."""
    corner = guarantee.epsilon_per_m * guarantee.cell_diagonal_m / 2
    reach = _least(lambda reach: _chance_within(reach, corner) >= confidence, 1e-3, corner + 64)
    return reach / guarantee.epsilon_per_m


def _chance_within(reach: float, offset: float) -> float:
    """That a draw ends within `reach` of a point `offset` from its start. Both are in units of 1/ε."""
    half_chord = np.sqrt(np.maximum(reach**2 - (offset * _SIN) ** 2, 0))
    enters, leaves = (np.maximum(offset * _COS + side * half_chord, 0) for side in (-1, 1))
    return float(np.mean((1 + enters) * np.exp(-enters) - (1 + leaves) * np.exp(-leaves)))


def _least(enough: Callable[[float], bool], low: float, high: float) -> float:
    """The least value that is enough, to seven figures and never under."""
    while high > low * (1 + 1e-7):
        middle = math.sqrt(low * high)
        low, high = (low, middle) if enough(middle) else (middle, high)
    return high


def _download_metres(download: object, interest_m: float, places_per_km2: float | None) -> float:
    text = str(download).strip().lower().replace("×", "x")
    if not text.endswith(("x", "places")):
        return units.metres(download, "--download")
    amount = units.quantity(text, {"x": 1, "places": 1}, what="--download", example="10x or 500places")
    if text.endswith("x"):
        return interest_m * math.sqrt(amount)
    if not isinstance(places_per_km2, Real) or not places_per_km2 > 0:
        raise InputError("A download in places needs --places-per-km2, a number above zero.")
    return 1000 * math.sqrt(amount / places_per_km2 / math.pi)
