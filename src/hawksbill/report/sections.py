"""The sections that several reports share."""

from xml.etree.ElementTree import Element

from hawksbill.core.arrays import Floats, LatLon
from hawksbill.core.guarantee import Per
from hawksbill.release.result import PointSample
from hawksbill.report import html
from hawksbill.report.charts import quick_tuning, trade_off_charts
from hawksbill.report.maps import MOST_POINTS, Layer, map_view
from hawksbill.utility.attacker import Attacker
from hawksbill.utility.plane import Cloud
from hawksbill.utility.tuning import Preview, Tuning

QUICK_ATTACKER = "The attacker here knows which records lie together, and averages them where that helps."

_FACTORS = (0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10)


def quick_attack(points: PointSample | Preview, radius_m: float) -> tuple[LatLon, float]:
    """The quick attacker's guesses, and their median miss."""
    truth = Cloud(points.true_lat, points.true_lon)
    published, attacker = truth.moved_to((points.lat, points.lon)), Attacker(truth, radius_m)
    return attacker.guesses(published), attacker.miss_m(published)


def map_section(points: PointSample | Preview, guesses: LatLon | None, lead: str, *, rows: int) -> Element:
    layers = [
        Layer("true", "True", points.true_lat, points.true_lon),
        Layer("published", "Published", points.lat, points.lon),
        *([Layer("guess", "Attacker's best guess", *guesses)] if guesses else []),
    ]
    lead = f"When few points are in view, a line joins each true one to its published one. {lead}"
    if (shown := min(len(points.lat), MOST_POINTS)) < rows:
        lead += f" The map shows {shown:,} of the {rows:,} records."
    return html.section("Map", lead, html.figure("map", map_view(layers)))


def trade_offs(tuning: Tuning, lead: str = "", *, radius_m: float | None = None) -> Element:
    return html.section(
        "Safety against science",
        "A larger radius makes an attacker miss by more, and changes your results more. At each radius, Hawksbill "
        "moved your points at random (“noise”) in many trial runs. The typical run is the middle one, and only one "
        "in twenty is worse than the unlucky run. “A grid instead” shows the usual alternative: rounding to the "
        f"middle of a cell, sized to move the points as far. {lead}",
        html.charts(trade_off_charts(tuning, radius_m=radius_m)),
    )


def other_radii(
    lat: Floats, lon: Floats, radius_m: float, *, level: float = 1, per: Per = "place"
) -> Element:
    """The trade-off curves around the radius in use."""
    tuning = quick_tuning(lat, lon, [radius_m * factor for factor in _FACTORS], level=level, per=per)
    lead = (
        f"The curves come from new trials on {tuning.rows:,} of your true points, and not from the published file. "
        "For more, run hawksbill tune."
    )
    return trade_offs(tuning, lead, radius_m=radius_m)
