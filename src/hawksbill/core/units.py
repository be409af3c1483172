"""Quantities as people type them. Each must carry its unit."""

import re
from collections.abc import Mapping

from hawksbill.errors import InputError

_METRES = {
    name: size
    for names, size in {
        "m metre metres meter meters": 1.0,
        "km kilometre kilometres kilometer kilometers": 1000.0,
        "ft foot feet": 0.3048,
        "mi mile miles": 1609.344,
        "nmi": 1852.0,
    }.items()
    for name in names.split()
}
_PER_METRE = {f"{per}{name}": 1 / size for name, size in _METRES.items() for per in ("/", "per")}

# A comma before exactly three digits could group thousands or mark decimals, so it is not read.
_QUANTITY = re.compile(
    r"(?P<number>(?:0,\d+|\d+,(?:\d{1,2}|\d{4,})|\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d{1,2})?)"
    r"\s*(?P<unit>[a-z/°][a-z/ ]*)",
    re.ASCII,
)


def quantity(text: object, units: Mapping[str, float], *, what: str, example: str) -> float:
    """A number above zero times the size of its unit."""
    match = _QUANTITY.fullmatch(" ".join(text.lower().split())) if isinstance(text, str) else None
    unit = match["unit"].replace(" ", "") if match else ""
    if not match or unit not in units or not 0 < (number := float(match["number"].replace(",", "."))) < 1e300:
        raise InputError(f"{what} must be a number above zero with a unit, such as {example}.")
    return number * units[unit]


def metres(text: object, what: str = "--radius") -> float:
    return quantity(text, _METRES, what=what, example="500m or 1.5km")


def per_metre(text: object, what: str = "--epsilon") -> float:
    return quantity(text, _PER_METRE, what=what, example="0.05/m or 1/km")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def spoken(length_m: float) -> str:
    """A distance to three figures, for people."""
    value, unit = (length_m / 1000, "km") if length_m >= 999.5 else (length_m, "m")
    return f"{float(f'{value:.3g}'):,g} {unit}"


def spoken_area(area_m2: float) -> str:
    """An area to two figures, for people."""
    value, unit = (area_m2 / 1e6, "km²") if area_m2 >= 1e4 else (round(area_m2), "m²")
    return f"{two_figures(value):,.10g} {unit}"


def two_figures(value: float) -> float:
    return float(f"{value:.2g}")
