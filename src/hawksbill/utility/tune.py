"""Choosing a radius: the attacker's miss beside the change in each conclusion, by simulation."""

import re
from collections.abc import Mapping, Sequence
from numbers import Integral, Real
from typing import Any

import numpy as np

from hawksbill.core import arrays, units
from hawksbill.core.guarantee import MAX_SCALE_M, MIN_SCALE_M, Guarantee, Per
from hawksbill.errors import InputError
from hawksbill.formats.discretion import without_values
from hawksbill.formats.locate import Layout
from hawksbill.release.pipeline import Progress
from hawksbill.utility.conclusions import (
    NAMES,
    Conclusion,
    Function,
    Study,
    Unanswerable,
    Wanted,
    from_function,
    parse_wanted,
)
from hawksbill.utility.plane import Cloud
from hawksbill.utility.simulation import Simulation, Trial
from hawksbill.utility.study import Records, make_study
from hawksbill.utility.tuning import Finding, Preview, Tuning, radii_holding

_LADDER_M = [step * 10**power for power in range(6) for step in (1, 2, 5)]
_FIRST_RUNS, _DECIDING_RUNS, _MOST_RUNS = 20, 100, 10_000
_PREVIEW_POINTS = 20_000


@without_values
def tune(
    data: Any,
    *,
    conclusion: Wanted = (),
    tolerance: str | float = "10%",
    radius: str | Sequence[str] = (),
    level: float | None = None,
    per: Per = "place",
    runs: int | None = None,
    regions: Any = None,
    individual: str | None = None,
    search: str = "500m",
    lat: str | None = None,
    lon: str | None = None,
    crs: str | None = None,
    hemisphere: str | None = None,
    blank_bad_rows: bool = False,
    progress: Progress = lambda *_: None,
) -> Tuning:
    """Find the largest radius that a file's or a frame's conclusions survive. Your key is not used.

    `conclusion` takes names, and functions of (lat, lon) arrays that return a number or an array.
    `radius` and `runs` replace the default search: one radius and a few runs make a quick preview.
    The other options are those of `hawksbill tune`.
    """
    if per not in ("place", "record"):
        raise InputError("--per must be place or record.")
    wanted, share = parse_wanted(conclusion), _share(tolerance)
    if runs is not None and not (isinstance(runs, Integral) and 1 <= runs <= _MOST_RUNS):
        raise InputError(f"--runs must be a whole number from 1 to {_MOST_RUNS:,}.")
    radii = [radius] if isinstance(radius, str | Real) else radius
    given = {Guarantee.parse(radius=each, level=level, per=per) for each in radii}
    search_m = units.metres(search, "--search")
    records = Records.read(data, Layout(lat, lon, crs, hemisphere), blank_bad=blank_bad_rows)
    study = make_study(records, regions=regions, individual=individual, search_m=search_m)
    conclusions, skipped = _answerable(study, wanted)

    # Callers' functions and prepared polygons may not be safe to share between threads.
    alone = any(wanted.values()) or regions is not None
    simulation = Simulation(study.truth, conclusions, threads=1 if alone else arrays.THREADS)
    guarantees = sorted(given, key=lambda each: each.radius_m) or _ladder(study.truth, level, per)
    trials = []
    for guarantee in guarantees:
        trials.append(simulation.trial(guarantee, runs or _FIRST_RUNS))
        progress("Trying radii", len(trials), len(guarantees) + 1)
    if not given:
        _refine(simulation, trials, share, runs or _FIRST_RUNS)
    if runs is None:
        _confirm(simulation, trials, share)

    findings = {
        name: Finding(each.title, each.unit, float(value.mean()), each.category(value))
        for (name, each), value in zip(conclusions.items(), simulation.true_values.values(), strict=True)
    }
    shown = trials[max(radii_holding(trials, conclusions, share) - 1, 0)].guarantee
    preview = _preview(simulation, shown)
    return Tuning(records.name, len(study.truth.lat), share, findings, skipped, trials, preview)


def _share(tolerance: str | float) -> float:
    if isinstance(tolerance, str) and (
        match := re.fullmatch(r"\s*(\d{1,4}(?:[.,]\d{1,2})?)\s*%\s*", tolerance)
    ):
        return float(match[1].replace(",", ".")) / 100
    if isinstance(tolerance, int | float) and 0 <= tolerance < 1:
        return float(tolerance)
    raise InputError("--tolerance must be a percentage with its sign, such as 10% or 2.5%.")


def _answerable(
    study: Study, wanted: Mapping[str, Function | None]
) -> tuple[dict[str, Conclusion], dict[str, str]]:
    """The conclusions to measure, and what each of the others needs. One that was asked for is never skipped."""
    usual = [name for name in NAMES if study.count_regions or name not in ("counts", "ranks")]
    conclusions, skipped = {}, {}
    for name, function in (wanted or dict.fromkeys(usual)).items():
        try:
            conclusions[name] = (
                from_function(name, function, study.truth) if function else study.conclusion(name)
            )
        except Unanswerable as need:
            skipped[name] = str(need)
    if wanted and skipped:
        raise InputError(" ".join(f"The conclusion {name} needs {need}." for name, need in skipped.items()))
    return conclusions, skipped


def _ladder(truth: Cloud, level: float | None, per: Per) -> list[Guarantee]:
    """From 1 m up to the width of the data, and to 10 km at least."""
    top_m = max(10_000, np.ptp(truth.xy, axis=1).max())
    actual_level = Guarantee.parse(radius="1km", level=level, per=per).level
    radii = [m for m in _LADDER_M if m <= top_m and MIN_SCALE_M < m / actual_level < MAX_SCALE_M]
    return [Guarantee.parse(radius=f"{metres}m", level=level, per=per) for metres in radii]


def _refine(simulation: Simulation, trials: list[Trial], tolerance: float, runs: int) -> None:
    """Try a round radius between the last that keeps everything and the first that does not."""
    if 0 < (index := radii_holding(trials, simulation.conclusions, tolerance)) < len(trials):
        low = trials[index - 1].guarantee
        between = Guarantee.parse(radius=f"{1.5 * low.radius_m}m", level=low.level, per=low.per)
        trials.insert(index, simulation.trial(between, runs))


def _confirm(simulation: Simulation, trials: list[Trial], tolerance: float) -> None:
    """A few runs can pass by luck, so each answer gets many, and steps down until it survives them."""
    for index, trial in reversed(list(enumerate(trials, 1))):
        if names := [name for name in trial.outcomes if radii_holding(trials, [name], tolerance) == index]:
            simulation.extend(trial, names, _DECIDING_RUNS - _FIRST_RUNS)


def _preview(simulation: Simulation, guarantee: Guarantee) -> Preview:
    truth, (_, published) = simulation.truth, simulation.release(guarantee)
    rows = truth.shuffled[:_PREVIEW_POINTS]
    return Preview(
        guarantee.radius_m, truth.lat[rows], truth.lon[rows], published.lat[rows], published.lon[rows]
    )
