"""The report of an audit."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

import numpy as np

from hawksbill.auditing.attacks.known import SAME_POINT
from hawksbill.auditing.result import AttackResult, Audit
from hawksbill.core.arrays import Floats
from hawksbill.core.guarantee import MAX_RADIUS_M, MIN_RADIUS_M
from hawksbill.core.units import spoken, spoken_area
from hawksbill.release.result import PointSample
from hawksbill.report import html, sections
from hawksbill.report.html import Part, tag

_LUCK = "That is no more than luck gives on so few separate sites, and the attacker cannot tell that it was close."
_REMEDY = (
    "Remove any column named here other than the coordinates. If the coordinates are named, make the release "
    "again from the true file with hawksbill protect. Then audit it again."
)


def render(audit: Audit) -> bytes:
    ran = strongest_first(audit)
    attacks = html.section(
        "The attacks",
        f"An attack is a leak if it keeps coming within {spoken(audit.limit_m)} of the truth, even for one site. "
        "One close guess can be luck. The typical miss is the middle distance from a guess to the truth. The area "
        "to search holds the true location nine times in ten.",
        html.table(
            ["Attack", "Typical miss", "Area to search", f"Within {spoken(audit.limit_m)}", "Result"],
            map(_row, [*ran, *(attack for attack in audit.attacks if attack not in ran)]),
            numbers=(1, 2, 3),
        ),
    )
    pairing = [f"{table.file}: {table.rows:,} rows, paired by {table.paired_by}." for table in audit.tables]
    details = html.section("Details", "What was compared.", html.bullets([*pairing, *audit.notes]))
    subject = ", ".join(
        dict.fromkeys([each.file for each in audit.tables] + [each.file for each in audit.leaks])
    )
    on_map, curves = _evidence(audit, ran)
    parts = [*_verdict(audit, ran), on_map, attacks if audit.attacks else None, curves, details]
    return html.page("What an attacker could find", subject, *parts)


def strongest_first(audit: Audit) -> list[AttackResult]:
    """The attacks that ran."""
    ran = [attack for attack in audit.attacks if attack.miss_m is not None]
    return sorted(ran, key=lambda attack: (not attack.leak, attack.miss_m))


def meaning_of_a_pass(audit: Audit) -> tuple[str, list[str]]:
    """A paragraph, and the attacks that came close all the same."""
    text = (
        "No true location was found in any column, and no attack showed a fault in the masking. "
        "The attacks cannot know what others know from elsewhere, such as the only beach in the area."
    )
    return text, [
        f"{attack.title} typically missed by only {spoken(attack.miss_m or 0)}. "
        + (attack.explanation if attack.name == SAME_POINT.name else _LUCK)
        for attack in strongest_first(audit)
        if (attack.miss_m or 0) < audit.limit_m
    ]


def _verdict(audit: Audit, ran: list[AttackResult]) -> Iterator[Element]:
    if audit.passed:
        text, close = meaning_of_a_pass(audit)
        yield html.verdict("Passed.", tag("p", text), html.bullets(close) if close else None)
    else:
        leaks = html.bullets(map(str, audit.leaks))
        yield html.verdict("Failed. Do not publish this.", leaks, tag("p", _REMEDY), bad=True)
    figures = {"the radius that you asked for": spoken(audit.radius_m), "attacks run": str(len(ran))}
    if ran:
        figures["typical miss of the strongest attack"] = spoken(ran[0].miss_m or 0)
        figures["left for that attacker to search"] = spoken_area(ran[0].area_m2 or 0)
    yield html.key_figures(figures)


def _evidence(audit: Audit, ran: list[AttackResult]) -> tuple[Part, Part]:
    """The map and the trade-off curves."""
    pairs = [np.vstack([*table.true, *table.published]) for table in audit.tables]
    points = PointSample(*_finite(np.hstack([np.empty((4, 0)), *pairs])))
    if not len(points.lat):
        return None, None
    guesses, lead = None, ""
    if best := next((attack for attack in ran if len(attack.guessed.lat)), None):
        lat, lon = _finite(np.vstack(best.guessed))
        guesses = lat, lon
        lead = (
            f"The crosses are the guesses of the strongest attack: {best.title[:1].lower()}{best.title[1:]}."
        )
    on_map = sections.map_section(points, guesses, lead, rows=sum(table.rows for table in audit.tables))
    usable = MIN_RADIUS_M <= audit.radius_m <= MAX_RADIUS_M
    return on_map, sections.other_radii(points.true_lat, points.true_lon, audit.radius_m) if usable else None


def _finite(coordinates: Floats) -> Floats:
    return coordinates[:, np.isfinite(coordinates).all(axis=0)]


def _row(attack: AttackResult) -> list[Part]:
    if attack.miss_m is None or attack.area_m2 is None:
        return [
            html.explained(attack.title, attack.skipped),
            "",
            "",
            "",
            tag("span", "Nothing to use", classes="tag"),
        ]
    label, tone = ("Leak", "bad") if attack.leak else ("No leak", "good")
    if attack.name == SAME_POINT.name:
        label, tone = "Unavoidable", ""
    result = tag("span", label, classes=f"tag {tone}")
    figures = [spoken(attack.miss_m), spoken_area(attack.area_m2), f"{attack.near_share:.0%}"]
    return [html.explained(attack.title, attack.explanation), *figures, result]
