"""The report of what collected fixes give away."""

from collections.abc import Mapping
from typing import Any

from hawksbill.report import html
from hawksbill.report.html import tag
from hawksbill.tracks.scores import TITLES, Risk

_MEANINGS = {
    "poi_total": "The share of the places in the full trace that the collected fixes reveal.",
    "poi_sensitive": "The same, for the places that are visited often, such as a home or a den.",
    "poi_rare": "The same, for the places that are visited seldom.",
    "poi_named": "The same, for the places that you listed.",
    "his_bin": "The share of individuals whose movements between places match their own profile.",
    "deg_anonymity": "How hard it is to tell whose fixes these are. Here, higher is safer.",
}
_CHARTS = (
    ("Places given away", "Lower is safer.", ("poi_total", "poi_sensitive", "poi_rare", "poi_named")),
    ("Being recognised", "A lower match and a higher anonymity are safer.", ("his_bin", "deg_anonymity")),
)


def render(risk: Risk) -> bytes:
    scores = {name: value for name, value in vars(risk.collected).items() if value is not None}
    found = scores.get("poi_total")
    verdict = html.verdict(
        "The full trace has no places to give away."
        if found is None
        else f"The collected fixes give away {found:.0%} of the places in the full trace.",
        tag("p", "A place is somewhere that a person or an animal stayed for a while."),
        bad=bool(found),
    )
    alone = " With one profile, a match leaves no anonymity: add others with --others." * (risk.profiles == 1)
    table = html.section(
        "As collected",
        f"Lower is safer, except for anonymity.{alone}",
        html.table(
            ["Measure", "Score"],
            (
                [html.explained(TITLES[name], _MEANINGS[name]), f"{value:.0%}"]
                for name, value in scores.items()
            ),
            numbers=(1,),
        ),
        *(tag("p", note, classes="hb-note") for note in risk.notes),
    )
    curves = html.section(
        "If fixes were collected less often",
        "Each point keeps at most one of the collected fixes in that interval.",
        html.charts(
            _chart(risk, title, hint, names, scores)
            for title, hint, names in _CHARTS
            if scores.keys() & names
        ),
    )
    subject = f"Individuals: {len(risk.individuals):,}. Places: {risk.places:,}. Profiles compared: {risk.profiles:,}."
    return html.page("What these fixes give away", subject, verdict, table, curves)


def _chart(
    risk: Risk, title: str, hint: str, names: tuple[str, ...], scores: Mapping[str, float]
) -> dict[str, Any]:
    intervals_s = list(risk.by_interval)
    series = [
        {
            "label": TITLES[name],
            "x": intervals_s,
            "y": [getattr(each, name) for each in risk.by_interval.values()],
        }
        for name in names
        if name in scores
    ]
    x = {"label": "Time between fixes", "unit": "s", "log": True, "ticks": intervals_s}
    return {"title": title, "x": x, "y": {"label": hint, "unit": "share", "max": 1}, "series": series}
