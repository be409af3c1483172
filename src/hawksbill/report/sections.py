"""The sections that several reports share."""

from collections.abc import Sequence
from typing import Any
from xml.etree.ElementTree import Element

import polars as pl

from hawksbill.core.arrays import Floats
from hawksbill.core.guarantee import MAX_RADIUS_M, MAX_SCALE_M, MIN_RADIUS_M, MIN_SCALE_M
from hawksbill.errors import InputError
from hawksbill.report import html
from hawksbill.report.charts import trade_off_charts
from hawksbill.report.maps import MOST_POINTS, Layer, map_view, sample
from hawksbill.utility.attacker import Attacker
from hawksbill.utility.plane import Cloud
from hawksbill.utility.tune import tune
from hawksbill.utility.tuning import Tuning

QUICK_ATTACKER = "The attacker here knows which records lie together, and averages them where that helps."

_FACTORS = (0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10)
_SIMULATED_POINTS = 5_000


def attacked_layers(points: Any, radius_m: float) -> tuple[list[Layer], float]:
    """A sample of true and published points with the quick attacker's guesses, and the median miss."""
    truth = Cloud(points.true_lat, points.true_lon)
    published, attacker = truth.moved_to((points.lat, points.lon)), Attacker(truth, radius_m)
    layers = [
        Layer("true", "True", truth.lat, truth.lon),
        Layer("published", "Published", published.lat, published.lon, linked=True),
        Layer("guess", "Attacker's best guess", *attacker.guesses(published)),
    ]
    return layers, attacker.miss_m(published)


def map_section(layers: Sequence[Layer], lead: str, *, rows: int) -> Element:
    if (shown := min(len(layers[0].lat), MOST_POINTS)) < rows:
        lead += f" The map shows {shown:,} of the {rows:,} records."
    return html.section("Map", lead, html.figure("map", map_view(layers)))


def trade_offs(tuning: Tuning, lead: str = "", *, radius_m: float | None = None) -> Element:
    return html.section(
        "Safety against science",
        "A larger radius makes an attacker miss by more, and changes your results more. Each point sums up many "
        "trial releases; only one in twenty is worse than the unlucky run. For comparison, the grid rounds each "
        f"location to the middle of a cell, sized to move the points as far as the noise does. {lead}",
        html.charts(trade_off_charts(tuning, radius_m=radius_m)),
    )


def other_radii(
    lat: Floats, lon: Floats, radius_m: float, *, level: float = 1, per: Any = "place"
) -> Element:
    """The trade-off curves around the radius in use, from a sample of the true points."""
    rows = sample(len(lat), _SIMULATED_POINTS)
    radii = [
        f"{metres:.6f}m"
        for metres in (radius_m * factor for factor in _FACTORS)
        if MIN_RADIUS_M <= metres <= MAX_RADIUS_M and MIN_SCALE_M <= metres / level <= MAX_SCALE_M
    ]
    frame = pl.DataFrame({"latitude": lat[rows], "longitude": lon[rows]})
    wanted = ["aoo", "ranger"]
    try:
        tuning = tune(frame, conclusion=["eoo", *wanted], radius=radii, level=level, per=per, runs=20)
    except InputError:  # the points span no area
        tuning = tune(frame, conclusion=wanted, radius=radii, level=level, per=per, runs=20)
    lead = f"These trials use plain noise on {len(rows):,} of your points. For more, run hawksbill tune."
    return trade_offs(tuning, lead, radius_m=radius_m)
