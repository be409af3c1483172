"""What is said in public about a release. None of it varies with how far the points actually moved."""

import json
import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

from hawksbill import __version__
from hawksbill.core.grid import Generalisation
from hawksbill.core.guarantee import COVERAGE, Guarantee
from hawksbill.core.units import counted, spoken
from hawksbill.errors import InputError
from hawksbill.formats.locate.crs import open_crs
from hawksbill.formats.source import Table
from hawksbill.release.methods import Method
from hawksbill.release.names import meaning_of
from hawksbill.release.plan import Plan
from hawksbill.release.settings import Publish
from hawksbill.release.stamps import RANDOMISED
from hawksbill.release.steady import STEADY_TIMES
from hawksbill.release.treatments import Decision, Treatment
lazy from hawksbill.formats.gis.systems import read_crs

CRS_CODE = re.compile(r"\w+:\w+")
_DEGREES, _NO_CODE = "EPSG:4326", "a system with no public code"

_HOW = {
    "place": "Each record was assigned to a place, a cell about {side} across in a grid at a secret offset. The "
    "centre of each place was moved by one secret draw of planar Laplace noise, which all of its records share",
    "record": "Each record was moved by its own independent draw of planar Laplace noise",
    "dataset": "The whole dataset was moved by one secret draw of planar Laplace noise, which keeps step lengths, "
    "turning angles and the distances between records",
}
_PROMISE = {
    "place": [
        "**Always.** A published point depends on its place alone. So the coordinates tell nobody more than a grid "
        "of {side} cells would, even with the key or a known record in the same place.",
        "**Against someone who knows no other record there, and has no key.** A published point changes the odds "
        "between two places whose centres are d apart by {odds}. For two true points, add at most one cell "
        "diagonal to d: {diagonal}.",
    ],
    "record": [
        "**Always.** Nothing: the noise is drawn per record, so there is no grid to fall back on.",
        "**Against someone who sees one record of a location.** A published point changes the odds between two "
        "true points d apart by {odds}.",
    ],
    "dataset": [
        "**Always.** Nothing: the shape of the data is disclosed exactly, and so is its broad zone of latitude.",
        "**Against someone who can fit that shape to nothing, and has no key.** The release changes the odds "
        "between two positions of the whole dataset that are d apart, within that zone, by {odds}.",
    ],
}
_WEAKNESS = {
    "place": "The data shows which records share a place, and times show which places are neighbours. An animal or "
    "colony that covers many places gives many draws, so for it only the first promise should be relied on.",
    "record": "Repeats. Averaging n records of one location, in this release or others, shrinks the noise about "
    "√n times, and the level becomes n times as large.",
    "dataset": "One known point, or a coastline, road or river that the shape follows, undoes the move for every "
    "record.",
}
_LIMITS = [
    "The columns that were kept. A country tells which side of a border, and a species its habitat.",
    "What is known from elsewhere, such as an exact copy of the same records, or the only beach in the area.",
    "Other releases of the same locations under another key or other settings. Their levels add up.",
]
_POLICY = (
    "Records were treated according to their sensitivity, in the ways below. Records that share a point, site, "
    "event or individual all got the strictest treatment among them. Those with more than the least protection "
    "have their time cut to the month and no observer, and the rows are in no meaningful order. A record's "
    "treatment shows in its uncertainty, and can tell which sensitive region it is in or near."
)


def title(method: Method) -> str:
    """A few words with no comma, so that they need no quotes in any dialect."""
    setting = method.setting
    if isinstance(setting, Guarantee):
        return f"radius {spoken(setting.radius_m).replace(',', '')} and level {setting.level:.3g}"
    return f"grid of {setting.side_deg:g} degrees" if isinstance(setting, Generalisation) else setting.value


def row_note(method: Method) -> str | None:
    """For `dataGeneralizations`."""
    setting = method.setting
    if isinstance(setting, Guarantee):
        how = "optimal mechanism" if method.is_optimal else "planar Laplace noise"
        return f"Coordinates {RANDOMISED}: {how} per {setting.per} at {title(method)}"
    if isinstance(setting, Generalisation):
        return f"Coordinates generalised by Hawksbill to the centre of a cell in a {title(method)}"
    return None


def withheld_note(method: Method, plan: Plan) -> str | None:
    """For `informationWithheld`."""
    count = len(plan.treated(Treatment.WITHHOLD))
    parts = {
        "exact coordinates": method.setting != Publish.EXACT,
        counted(count, "column"): count,
        "some times": plan.steady and plan.steady.blurs,
        "original identifiers": plan.treated(Treatment.PSEUDONYM),
    }
    return f"{' + '.join(filter(parts.get, parts))} withheld".capitalize() if any(parts.values()) else None


def settings_of(methods: Sequence[Method]) -> dict[str, Any]:
    each = [method.as_dict() for method in methods]
    return each[0] if len(each) == 1 else {"mechanism": "policy", "settings": each}


def systems_of(tables: Iterable[Table], crs: str | None) -> list[str]:
    """The CRSs that these tables are published in. Only a code is told: a definition can be centred on the place."""

    def named(table: Table) -> str:
        system = open_crs(crs or table.declared_crs)
        if system is None or table.changes_crs:
            return _DEGREES
        code = read_crs(table.name, system.wkt) or ""
        return code if CRS_CODE.fullmatch(code) else _NO_CODE

    return list(dict.fromkeys(map(named, tables)))


def write_statement(
    methods: Sequence[Method],
    tables: Sequence[Mapping[str, Decision]],
    history: str | None,
    systems: Sequence[str],
) -> str:
    def each(paragraph: Iterable[str]) -> str:
        texts = list(zip(methods, paragraph, strict=True))
        return "\n\n".join(
            f"### {title(m).capitalize()}\n\n{text}" if len(texts) > 1 else text for m, text in texts
        )

    pers = {method.setting.per: None for method in methods if isinstance(method.setting, Guarantee)}
    settings = {"format": "hawksbill statement", "hawksbill": __version__} | settings_of(methods)
    how = f"{_POLICY}\n\n" * (len(methods) > 1) + each(map(_how, methods))
    if list(systems) != [_DEGREES]:
        how = f"The coordinate reference system is {' or, by layer, '.join(systems)}.\n\n{how}"
        settings["crs"] = systems[0] if len(systems) == 1 else systems
    sections = {
        "Methods": how,
        "The promise": each(_bullets(_promise(method)) for method in methods),
        "What it does not cover": _bullets([*map(_WEAKNESS.get, pers), *_LIMITS, history]),
        "Other columns": _bullets(_columns(tables)),
        "Settings": f"```json\n{json.dumps(settings, indent=2)}\n```",
    }
    body = "\n\n".join(f"## {heading}\n\n{text}" for heading, text in sections.items())
    return f"# How the locations in this dataset were protected\n\n{body}\n"


def read_settings(statement: str, name: str) -> dict[str, Any]:
    """The block of settings that a statement ends with."""
    with suppress(IndexError, ValueError, RecursionError):
        settings = json.loads(re.findall(r"```json\s([^`]*)```", statement)[-1])
        if isinstance(settings, dict):
            return settings
    raise damaged(name)


def damaged(name: str) -> InputError:
    return InputError(f"{name} does not end with its JSON block of settings. Get the original statement.")


def _how(method: Method) -> str:
    setting = method.setting
    if isinstance(setting, Publish):
        return (
            "These records have their true coordinates."
            if setting == Publish.EXACT
            else "Some records are left out."
        )
    uncertainty = (
        f"`coordinateUncertaintyInMeters` is each record's own uncertainty plus {method.uncertainty_m:,} m"
    )
    if isinstance(setting, Generalisation):
        return (
            f"The coordinates are not the true ones. They were generalised with Hawksbill {__version__} to the centre "
            f"of their cell in a {title(method)} (category {setting.category} of Chapman 2020), and `footprintWKT` "
            f"gives the cell. {uncertainty}, which covers the whole cell."
        )
    steps = [method.confined.sentence] if method.confined else []
    if not method.is_optimal:
        noise = _HOW[setting.per].format(side=spoken(setting.cell_side_m))
        steps.insert(
            0, f"{noise}. The noise moves a point by {spoken(2 / setting.epsilon_per_m)} on average."
        )
    return (
        f"The coordinates are not the true ones. They were randomised with Hawksbill {__version__} to give "
        f"geo-indistinguishability (Andrés et al. 2013) at {title(method)}, which is ε = {setting.epsilon_per_m:.4g} "
        f"per metre. {' '.join(steps)} {uncertainty}, a constant that covers the true position at least "
        f"{COVERAGE:.0%} of the time. The data should not be used at finer scales."
    )


def _promise(method: Method) -> list[str]:
    setting = method.setting
    if isinstance(setting, Publish):
        return ["None." if setting == Publish.EXACT else "Nothing of these records is published."]
    if isinstance(setting, Generalisation):
        return [
            "**Always.** A published point tells the record's cell, and nothing of where in the cell it is.",
            "This is not geo-indistinguishability. The cell is known for certain, and a site that is recorded on both "
            "sides of a cell's edge is on that edge.",
        ]
    odds = (
        f"a factor of at most e^(εd), which is {math.exp(min(setting.level, 700)):.3g} at {spoken(setting.radius_m)} "
        f"(up to δ = {setting.delta_at(setting.radius_m):.1e} at that distance, from finite arithmetic)"
    )
    sizes = {"side": spoken(setting.cell_side_m), "diagonal": spoken(setting.cell_diagonal_m)}
    sites = ["Here a record's position means the position of its nearest listed site."]
    return [line.format(odds=odds, **sizes) for line in _PROMISE[setting.per]] + sites * method.is_optimal


def _columns(tables: Sequence[Mapping[str, Decision]]) -> Iterator[str]:
    for treatment, heading in (
        (Treatment.WITHHOLD, "Withheld"),
        (Treatment.PSEUDONYM, "Replaced by pseudonyms"),
    ):
        names = {name: None for table in tables for name in table if table[name].treatment == treatment}
        # A header that someone made up can itself name the place.
        listed = [
            f"`{' '.join(name.split())}`" for name in names if meaning_of(name).sure and "`" not in name
        ]
        if others := len(names) - len(listed):
            listed.append(f"{counted(others, 'column')} not named here")
        yield f"{heading}: {', '.join(listed) or 'none'}."
    cuts = {
        decision.reason
        for table in tables
        for decision in table.values()
        if decision in STEADY_TIMES.values()
    }
    yield from (f"Times are {cut}, and the rows are in no meaningful order." for cut in sorted(cuts))
    yield "The rest are unchanged, but for any cell that could have told where, which is blank."


def _bullets(lines: Iterable[str | None]) -> str:
    return "\n".join(f"- {line}" for line in lines if line)
