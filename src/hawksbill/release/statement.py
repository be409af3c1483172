"""What is said in public about a release. Nothing here depends on where the points are or how far they moved."""

import json
import math
from collections.abc import Iterable, Mapping, Sequence

from hawksbill import __version__
from hawksbill.core.guarantee import COVERAGE, Guarantee
from hawksbill.core.units import spoken
from hawksbill.release.names import meaning_of
from hawksbill.release.plan import Plan
from hawksbill.release.treatments import Decision, Treatment

_SOURCE = "Andrés et al. 2013"


def row_note(guarantee: Guarantee) -> str:
    """For `dataGeneralizations`. It is on every row, so it is short, and needs no quotes in any dialect."""
    return (
        f"Coordinates randomised by Hawksbill: planar Laplace noise per {guarantee.per} "
        f"at radius {spoken(guarantee.radius_m).replace(',', '')} and level {guarantee.level:.3g}"
    )


def withheld_note(plan: Plan) -> str:
    """For `informationWithheld`."""
    note = "Exact coordinates withheld"
    if count := len(plan.treated(Treatment.WITHHOLD)):
        note += f" with {count} other column{'s' * (count > 1)}"
    return note + (" and the original identifiers" if plan.treated(Treatment.PSEUDONYM) else "")


def write_statement(guarantee: Guarantee, tables: Sequence[Mapping[str, Decision]]) -> str:
    settings = {"format": "hawksbill statement", "hawksbill": __version__} | guarantee.as_dict()
    sections = {
        "Methods": _methods(guarantee),
        "The promise": _bullets(_promise(guarantee)),
        "What it does not cover": _bullets(_limits(guarantee)),
        "Other columns": _bullets(_columns(tables)),
        "Settings": f"```json\n{json.dumps(settings, indent=2)}\n```",
    }
    body = "\n\n".join(f"## {title}\n\n{text}" for title, text in sections.items())
    return f"# How the locations in this dataset were protected\n\n{body}\n"


def _methods(guarantee: Guarantee) -> str:
    if guarantee.per == "place":
        how = (
            f"Each record was assigned to a place, a cell about {spoken(guarantee.cell_side_m)} across in a grid "
            "at a secret offset. The centre of each place was moved by one secret draw of planar Laplace noise, "
            "which all of its records share"
        )
    else:
        how = "Each record was moved by its own independent draw of planar Laplace noise"
    return (
        f"The coordinates in this dataset are not the true ones. They were randomised with Hawksbill {__version__} "
        f"to give geo-indistinguishability ({_SOURCE}). {how} (level {guarantee.level:.3g} within a radius of "
        f"{spoken(guarantee.radius_m)}, so ε = {guarantee.epsilon_per_m:.4g} per metre). The noise moves a point by "
        f"{spoken(2 / guarantee.epsilon_per_m)} on average. `coordinateUncertaintyInMeters` is each record's own "
        f"uncertainty plus {guarantee.uncertainty_m:,} m, a constant that covers the true position at least "
        f"{COVERAGE:.0%} of the time. The data should not be used at finer scales."
    )


def _promise(guarantee: Guarantee) -> list[str]:
    radius = spoken(guarantee.radius_m)
    odds = f"a factor of at most e^(εd), which is {math.exp(min(guarantee.level, 700)):.3g} at {radius}"
    delta = f"up to δ = {guarantee.delta_at(guarantee.radius_m):.0e} at that distance, from finite arithmetic"
    if guarantee.per == "record":
        return [
            "**Always.** Nothing: the noise is drawn per record, so there is no grid to fall back on.",
            "**Against someone who sees one record of a location.** A published point changes the odds between "
            f"two true points d apart by {odds} ({delta}).",
        ]
    return [
        "**Always.** A published point depends on its place alone. So the coordinates tell nobody more than a grid "
        f"of {spoken(guarantee.cell_side_m)} cells would, even with the key or a known record in the same place.",
        "**Against someone who knows no other record there, and has no key.** A published point changes the odds "
        f"between two places whose centres are d apart by {odds} ({delta}). For two true points, add at most one "
        f"cell diagonal to d: {spoken(guarantee.cell_diagonal_m)}, and somewhat more next to a pole.",
    ]


def _limits(guarantee: Guarantee) -> list[str]:
    if guarantee.per == "place":
        repeats = (
            "The data shows which records share a place, and times show which places are neighbours. An animal or "
            "a colony that covers many places gives many draws, so for it only the first promise should be relied on."
        )
    else:
        repeats = (
            "Repeats. Averaging n records of one location, in this release or others, shrinks the noise about "
            "√n times, and the level becomes n times as large."
        )
    return [
        repeats,
        "The columns that were kept. A country tells which side of a border, and a species its habitat.",
        "What is known from elsewhere, such as an exact copy of the same records, or the only beach in the area.",
        "Other releases of the same locations under another key or other settings. Their levels add up.",
    ]


def _columns(tables: Sequence[Mapping[str, Decision]]) -> list[str]:
    lines = []
    for treatment, title in (
        (Treatment.WITHHOLD, "Withheld"),
        (Treatment.PSEUDONYM, "Replaced by pseudonyms"),
    ):
        names = {name: None for table in tables for name in table if table[name].treatment == treatment}
        # A header that someone made up can itself name the place.
        listed = [
            f"`{' '.join(name.split())}`" for name in names if meaning_of(name).sure and "`" not in name
        ]
        if others := len(names) - len(listed):
            listed.append(f"{others} column{'s' * (others > 1)} not named here")
        lines.append(f"{title}: {', '.join(listed) or 'none'}.")
    return [*lines, "The rest are unchanged, but for any cell that could have told where, which is blank."]


def _bullets(lines: Iterable[str]) -> str:
    return "\n".join(f"- {line}" for line in lines)
