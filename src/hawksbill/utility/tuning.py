"""What a run of `tune` gives back."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from hawksbill.core.arrays import Floats
from hawksbill.core.units import spoken
from hawksbill.utility.simulation import CONFIDENCE, Trial

_SHORT_WALK_M = 50


class Finding(NamedTuple):
    """A conclusion on the true points. `value` is the mean, where there is one for each region or individual."""

    title: str
    unit: str
    value: float
    category: str | None

    def spoken(self) -> str:
        figure = f"{self.value:,.0f}" if abs(self.value) >= 100 else f"{self.value:.3g}"
        text = {"m": spoken(self.value), "%": f"{figure}%", "records": f"{figure} on average"}
        return text.get(self.unit, f"{figure} {self.unit}".strip())


class Preview(NamedTuple):
    """A sample of the records, in one release under a throw-away key."""

    radius_m: float
    true_lat: Floats
    true_lon: Floats
    lat: Floats
    lon: Floats


def radii_holding(trials: Sequence[Trial], names: Collection[str], tolerance: float) -> int:
    """How many of the smallest radii keep these conclusions. One beyond a failure holds by coincidence."""
    holds = [all(trial.share_holding(name, tolerance) >= CONFIDENCE for name in names) for trial in trials]
    return [*holds, False].index(False)


@dataclass(frozen=True)
class Tuning:
    name: str
    rows: int
    tolerance: float
    findings: Mapping[str, Finding] = field(repr=False)
    skipped: Mapping[str, str]
    """For each conclusion that the data cannot support, what it needs."""
    trials: Sequence[Trial] = field(repr=False)
    points: Preview = field(repr=False)

    def best(self, *names: str) -> Trial | None:
        """The trial at the largest radius that keeps these conclusions, or else all."""
        holding = radii_holding(self.trials, names or self.findings, self.tolerance)
        return self.trials[holding - 1] if holding else None

    @property
    def largest_radius_m(self) -> float | None:
        return _at(self.best())["largest_radius_m"]

    def as_dict(self) -> dict[str, Any]:
        return _at(self.best()) | {
            "rows": self.rows,
            "tolerance": self.tolerance,
            "confidence": CONFIDENCE,
            "conclusions": {
                name: each._asdict() | _at(self.best(name)) for name, each in self.findings.items()
            },
            "skipped": dict(self.skipped),
            "radii": [self._describe(trial) for trial in self.trials],
        }

    def _describe(self, trial: Trial) -> dict[str, Any]:
        grid = trial.grid
        return {
            "radius_m": trial.guarantee.radius_m,
            "moved_m": trial.moved_m,
            "attacker_miss_m": trial.attacker_miss_m,
            "insider_miss_m": trial.insider_miss_m,
            "grid": {
                "side_deg": grid.side_deg,
                "moved_m": grid.moved_m,
                "attacker_miss_m": grid.attacker_miss_m,
            },
            "conclusions": {name: self.effect(trial, name) for name in self.findings},
        }

    def effect(self, trial: Trial, name: str) -> dict[str, Any]:
        values, changes, same_category = np.array(trial.outcomes[name]).T
        return {
            "runs": len(values),
            "median_value": float(np.median(values)),
            "median_change": float(np.median(changes)),
            "change_95": float(np.quantile(changes, CONFIDENCE, method="inverted_cdf")),
            "share_holding": trial.share_holding(name, self.tolerance),
            "share_in_category": float(same_category.mean()) if self.findings[name].category else None,
            "grid_change": trial.grid.outcomes[name].change,
        }

    def verdict(self, *, titles: bool = False) -> str:
        goal = f"within {percent(self.tolerance)} in {CONFIDENCE:.0%} of runs"
        best = self.best()
        names = [name for name in self.findings if self.best(name) is best]
        limits = ", ".join(f"“{self.findings[name].title}”" if titles else name for name in names)
        if best is None:
            return f"No radius tried, from {spoken(self.trials[0].guarantee.radius_m)} up, keeps {limits} {goal}."
        limit = "the largest tried" if best is self.trials[-1] else f"limited by {limits}"
        warning = ", which is only a short walk" * (best.attacker_miss_m < _SHORT_WALK_M)
        return (
            f"The largest radius that keeps every conclusion {goal} is {spoken(best.guarantee.radius_m)} "
            f"({limit}). An attacker then misses by about {spoken(best.attacker_miss_m)}{warning}."
        )

    def summary(self) -> str:
        lines = [
            f"Records: {self.rows:,}. Below is the change in each conclusion that 95% of runs stay within,",
            "and in brackets the change under a grid that moves the points as far.",
            f"* marks a failure: a change of over {percent(self.tolerance)}, or into another IUCN category.",
            "",
            *_aligned(list(self._curves())),
            "",
            *_aligned(list(self._limits()), left=2),
            "",
            *(f"Not measured: {name} needs {need}." for name, need in self.skipped.items()),
            self.verdict(),
        ]
        if len(self.findings) > 1:
            lines.append("Name only the conclusions that matter to you with --conclusion.")
        return "\n".join(lines)

    def _curves(self) -> Iterator[list[str]]:
        yield ["Radius", "Attacker's miss", *self.findings]
        for trial in self.trials:
            effects = [self.effect(trial, name) for name in self.findings]
            cells = [
                f"{'*' * (e['share_holding'] < CONFIDENCE)}{percent(e['change_95'])} ({percent(e['grid_change'])})"
                for e in effects
            ]
            yield [spoken(trial.guarantee.radius_m), spoken(trial.attacker_miss_m), *cells]

    def _limits(self) -> Iterator[list[str]]:
        yield ["Conclusion", "On the true points", "Largest radius", "Attacker's miss"]
        for name, finding in self.findings.items():
            best = self.best(name)
            value = finding.spoken() + (f" (IUCN B: {finding.category})" if finding.category else "")
            limit = [spoken(best.guarantee.radius_m), spoken(best.attacker_miss_m)] if best else ["none", ""]
            yield [name if name == finding.title else f"{name}: {finding.title}", value, *limit]


def percent(share: float) -> str:
    if share >= 9.995:
        return ">999%"
    return f"{round(share * 100, 1 if share < 0.2 else None):g}%"


def _at(trial: Trial | None) -> dict[str, float | None]:
    if trial is None:
        return {"largest_radius_m": None, "attacker_miss_m": None}
    return {"largest_radius_m": trial.guarantee.radius_m, "attacker_miss_m": trial.attacker_miss_m}


def _aligned(rows: Sequence[Sequence[str]], *, left: int = 0) -> Iterator[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = (f"{cell:{'<' if i < left else '>'}{widths[i]}}" for i, cell in enumerate(row))
        yield "  ".join(cells).rstrip()
