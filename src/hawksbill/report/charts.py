"""The curves of safety against science, as chart.js draws them."""

from collections.abc import Mapping, Sequence
from typing import Any

import polars as pl

from hawksbill.core.arrays import Floats, sample
from hawksbill.core.guarantee import MAX_RADIUS_M, MAX_SCALE_M, MIN_RADIUS_M, MIN_SCALE_M, Per
from hawksbill.core.units import spoken
from hawksbill.errors import InputError
from hawksbill.utility.tune import tune
from hawksbill.utility.tuning import Tuning, percent

type Spec = dict[str, Any]

_SIMULATED_POINTS = 5_000
_RADIUS = {"label": "Radius", "unit": "m", "log": True}
_MISS = {
    "label": "The typical distance from a guess to the truth. Higher is safer.",
    "unit": "m",
    "log": True,
}
_GRID = "A grid instead"
_CHANGES = {"Unlucky run": "change_95", _GRID: "grid_change", "Typical run": "median_change"}


def quick_tuning(
    lat: Floats, lon: Floats, radii_m: Sequence[float], *, level: float = 1, per: Per = "place"
) -> Tuning:
    """A few trials on a sample of the true points, at those of the radii that are allowed."""
    rows = sample(len(lat), _SIMULATED_POINTS)
    frame = pl.DataFrame({"latitude": lat[rows], "longitude": lon[rows]})
    radii = [
        f"{metres:.6f}m"
        for metres in radii_m
        if MIN_RADIUS_M <= metres <= MAX_RADIUS_M and MIN_SCALE_M <= metres / level <= MAX_SCALE_M
    ]
    try:
        return tune(frame, conclusion=["eoo", "aoo", "ranger"], radius=radii, level=level, per=per, runs=20)
    except InputError:  # the points span no area
        return tune(frame, conclusion=["aoo", "ranger"], radius=radii, level=level, per=per, runs=20)


def trade_off_charts(tuning: Tuning, *, radius_m: float | None = None) -> list[Spec]:
    """The attacker's miss, then each conclusion. The radius in use is marked, or else the largest that holds."""
    return [
        _miss_chart(tuning, radius_m),
        *(_change_chart(tuning, name, radius_m) for name in tuning.findings),
    ]


def _miss_chart(tuning: Tuning, radius_m: float | None) -> Spec:
    lines: dict[str, Sequence[float | None]] = {
        "Noise": [trial.attacker_miss_m for trial in tuning.trials],
        _GRID: [trial.grid.attacker_miss_m for trial in tuning.trials],
        "Noise, if your key is stolen": [trial.insider_miss_m for trial in tuning.trials],
    }
    title, rules = "How far an attacker misses", _marked_radius(tuning, radius_m)
    return {"title": title, "x": _RADIUS, "y": _MISS, "series": _series(tuning, lines), "rules": rules}


def _change_chart(tuning: Tuning, name: str, radius_m: float | None) -> Spec:
    effects = [tuning.effect(trial, name) for trial in tuning.trials]
    lines = {label: [effect[field] for effect in effects] for label, field in _CHANGES.items()}
    top = max(0.5, 2 * tuning.tolerance) if radius_m is None else 1
    tolerance = {"y": tuning.tolerance, "label": f"Tolerance, {percent(tuning.tolerance)}"}
    title = tuning.findings[name].title
    return {
        "title": f"Not {title.lower()}" if name == "ranger" else title,  # its curve counts the failures
        "x": _RADIUS,
        "y": {"label": _change_label(tuning, name), "unit": "share", "max": top},
        "series": _series(tuning, lines),
        "rules": [tolerance, *_marked_radius(tuning, radius_m, name)],
    }


def _series(tuning: Tuning, lines: Mapping[str, Sequence[float | None]]) -> list[Spec]:
    radii_m = [trial.guarantee.radius_m for trial in tuning.trials]
    return [{"label": label, "x": radii_m, "y": ys} for label, ys in lines.items() if None not in ys]


def _marked_radius(tuning: Tuning, radius_m: float | None, *names: str) -> list[Spec]:
    if radius_m:
        return [{"x": radius_m, "label": f"Your radius, {spoken(radius_m)}"}]
    if not (best := tuning.best(*names)):
        return []
    best_m = best.guarantee.radius_m
    return [{"x": best_m, "label": f"{'Holds' if names else 'All hold'} up to {spoken(best_m)}"}]


def _change_label(tuning: Tuning, name: str) -> str:
    if name == "ranger":
        return "The share of searches that fail. Lower is better."
    if tuning.findings[name].category:
        return "The change from the true value. A new IUCN category also fails."
    return "The change from the true value. Lower is better."
