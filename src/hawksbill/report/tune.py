"""The report of a search for the radius."""

from hawksbill.core.units import counted, spoken
from hawksbill.report import html, sections
from hawksbill.report.html import Part, tag
from hawksbill.utility.tuning import Tuning, percent

_MEANINGS = {
    "eoo": "The area inside a line drawn tightly around all points.",
    "aoo": "The area of the occupied 2 km squares.",
    "counts": "How many records each region gets.",
    "ranks": "Which regions have more records than which.",
    "mcp": "The polygon around all but an animal's farthest fixes.",
    "kernel50": "The core area, where an animal spends half of its time.",
    "kernel95": "Where an animal spends nearly all of its time.",
    "neighbour": "The mean distance from a location to the next.",
    "ranger": "The chance of finding the animal near its published point.",
}


def render(tuning: Tuning) -> bytes:
    best, points = tuning.best(), tuning.points
    headline = f"Everything measured holds up to a radius of {spoken(points.radius_m)}."
    advice = "If that hides too little, decide from the table which results you can give up."
    verdict = html.verdict(
        headline if best else "No radius keeps everything that was measured.",
        tag("p", f"{tuning.verdict(titles=True)} {advice}"),
        bad=best is None,
    )
    limits = html.section(
        "How much noise each result survives",
        f"A result survives if it changes by {percent(tuning.tolerance)} or less, and keeps its IUCN category, in "
        "at least 19 of 20 trial releases. The radius is how far you want a reader to be wrong. "
        "Points move about twice as far.",
        html.table(
            ["Result", "On the true points", "Largest radius", "Attacker's miss"],
            (_row(tuning, name) for name in tuning.findings),
            numbers=(2, 3),
        ),
        *(
            tag("p", f"Not measured ({name}): {_MEANINGS.get(name, '')} It needs {need}.", classes="hb-note")
            for name, need in tuning.skipped.items()
        ),
    )
    guesses, _ = sections.quick_attack(points, points.radius_m)
    lead = f"One trial release at {spoken(points.radius_m)}; your real one will differ. {sections.QUICK_ATTACKER}"
    on_map = sections.map_section(points, guesses, lead, rows=tuning.rows)
    subject = f"{tuning.name}: {counted(tuning.rows, 'record')}"
    return html.page("Choosing a radius", subject, verdict, limits, sections.trade_offs(tuning), on_map)


def _row(tuning: Tuning, name: str) -> list[Part]:
    finding, best = tuning.findings[name], tuning.best(name)
    value = html.explained(
        finding.spoken(), finding.category and f"IUCN criterion B, by area alone: {finding.category}"
    )
    limit = [spoken(best.guarantee.radius_m), spoken(best.attacker_miss_m)] if best else ["none", ""]
    return [html.explained(finding.title, _MEANINGS.get(name)), value, *limit]
