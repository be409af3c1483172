"""What chart.js draws."""

from collections.abc import Sequence
from typing import Any

from hawksbill.core.units import spoken
from hawksbill.utility.tuning import Tuning, percent

Spec = dict[str, Any]

_RADIUS = {"label": "Radius", "unit": "m", "log": True}
_GRID = "A grid instead"


def trade_off_charts(tuning: Tuning, *, radius_m: float | None = None) -> list[Spec]:
    """The attacker's miss, then each conclusion. The radius in use is marked, or else the largest that holds."""
    trials = tuning.trials
    radii = [trial.guarantee.radius_m for trial in trials]

    def series(lines: dict[str, Sequence[float | None]]) -> list[Spec]:
        return [{"label": label, "x": radii, "y": ys} for label, ys in lines.items() if None not in ys]

    def marks(*names: str) -> list[Spec]:
        if radius_m:
            return [{"x": radius_m, "label": f"Your radius, {spoken(radius_m)}"}]
        best = tuning.best(*names)
        metres = best and best.guarantee.radius_m
        return (
            [{"x": metres, "label": f"{'Holds' if names else 'All hold'} up to {spoken(metres)}"}]
            if metres
            else []
        )

    misses: dict[str, Sequence[float | None]] = {
        "Noise": [trial.attacker_miss_m for trial in trials],
        _GRID: [trial.grid.attacker_miss_m for trial in trials],
        "Noise, if your key is stolen": [trial.insider_miss_m for trial in trials],
    }
    y = {
        "label": "The typical distance from a guess to the truth. Higher is safer.",
        "unit": "m",
        "log": True,
    }
    specs = [
        {
            "title": "How far an attacker misses",
            "x": _RADIUS,
            "y": y,
            "series": series(misses),
            "rules": marks(),
        }
    ]
    for name, finding in tuning.findings.items():
        effects = [tuning.effect(trial, name) for trial in trials]
        fields = {
            "Unlucky run": "change_95",
            _GRID: "grid_change",
            "Typical run": "median_change",
        }
        lines = series({label: [effect[field] for effect in effects] for label, field in fields.items()})
        top = max(0.5, 2 * tuning.tolerance) if radius_m is None else 1
        y = {"label": _change_label(tuning, name), "unit": "share", "max": top}
        rules = [{"y": tuning.tolerance, "label": f"Tolerance, {percent(tuning.tolerance)}"}, *marks(name)]
        specs.append({"title": finding.title, "x": _RADIUS, "y": y, "series": lines, "rules": rules})
    return specs


def _change_label(tuning: Tuning, name: str) -> str:
    if name == "ranger":
        return "The share of searches that fail. Lower is better."
    if tuning.findings[name].category:
        return "The change from the true value. A new IUCN category also fails."
    return "The change from the true value. Lower is better."
