"""Lengths of time as people type them."""

from hawksbill.core.units import quantity

_SECONDS = {
    name: size
    for names, size in {
        "s sec secs second seconds": 1.0,
        "min mins minute minutes": 60.0,
        "h hr hrs hour hours": 3600.0,
        "d day days": 86_400.0,
    }.items()
    for name in names.split()
}
_LONGEST_S = 1e10  # 300 years: as good as forever, and it fits any clock


def seconds(text: object, what: str) -> float:
    return min(quantity(text, _SECONDS, what=what, example="30s, 10min or 4h"), _LONGEST_S)


def microseconds(text: object, what: str) -> int:
    return max(1, round(seconds(text, what) * 1e6))


def spoken_time(length_s: float) -> str:
    unit = next((unit for unit in ("d", "h", "min") if length_s >= _SECONDS[unit]), "s")
    return f"{length_s / _SECONDS[unit]:.3g} {unit}"
