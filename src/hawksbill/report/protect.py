"""The report of a release."""

from collections import defaultdict
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from hawksbill.core.grid import Generalisation
from hawksbill.core.guarantee import Guarantee
from hawksbill.core.units import spoken
from hawksbill.release.result import Release, TableResult
from hawksbill.release.treatments import Treatment
from hawksbill.report import html, sections
from hawksbill.report.html import tag

_TREATMENTS = {
    Treatment.PROTECT: ("Moved", "good"),
    Treatment.WITHHOLD: ("Withheld", "good"),
    Treatment.PSEUDONYM: ("Replaced by codes", "good"),
    Treatment.UPDATE: ("Updated", ""),
    Treatment.KEEP: ("Kept", ""),
}


def render(release: Release) -> bytes:
    subject = ", ".join(table.name for table in release.tables)
    title = "What a release would look like" if release.dry_run else "What this release gives away"
    columns = html.section(
        "What happened to each column",
        "Most leaks come through other columns, such as place names and notes. Read the kept ones: they are "
        "published as they are. Change any decision with --keep or --drop.",
        *(part for table in release.tables for part in _columns(table, named=len(release.tables) > 1)),
    )
    details = html.section("Details", "As the command reported them.", html.bullets(_details(release)))
    return html.page(title, subject, *_evidence(release), columns, details)


def _evidence(release: Release) -> Iterator[Element]:
    points, rows = release.points, sum(table.rows for table in release.tables)
    radii_m = [radius_m for method in release.methods if (radius_m := _radius_m(method.setting))]
    if not (moved_m := points.movement()) or not radii_m:
        yield html.verdict("No point was moved.", tag("p", "So there is no map, and no attack to show."))
        return
    guesses, miss_m = sections.quick_attack(points, min(radii_m))
    treatments = [decision.treatment for table in release.tables for decision in table.columns.values()]
    yield html.verdict(
        f"Someone looking for these locations would typically miss by {spoken(miss_m)}.",
        tag("p", f"{_how(release)} This is one quick attack: run hawksbill audit before you publish."),
    )
    yield html.key_figures(
        {
            "records": f"{rows:,}",
            "half of the points moved less than this": spoken(moved_m["median"]),
            "19 in 20 moved less than this": spoken(moved_m["95%"]),
            "columns withheld": str(treatments.count(Treatment.WITHHOLD)),
        }
    )
    dry = " A dry run uses a throw-away key, so the real points will differ." * release.dry_run
    yield sections.map_section(points, guesses, sections.QUICK_ATTACKER + dry, rows=rows)
    if (guarantee := release.guarantee) and guarantee.per != "dataset":
        yield sections.other_radii(
            points.true_lat, points.true_lon, guarantee.radius_m, level=guarantee.level, per=guarantee.per
        )


def _radius_m(setting: object) -> float | None:
    if isinstance(setting, Generalisation):
        return setting.cell_side_m / 2
    return setting.radius_m if isinstance(setting, Guarantee) else None


def _how(release: Release) -> str:
    guarantee = release.guarantee
    if len(release.methods) > 1:
        return "Your policy chose how to treat each record, and the figures cover those that were moved."
    if guarantee is None:
        return "Each point was moved to the middle of its cell in a public grid."
    return {
        "place": f"Records in the same {spoken(guarantee.cell_side_m)} square were moved together, by a secret "
        "random distance and direction, so repeat visits give nothing more away.",
        "record": "Each record was moved by its own random distance and direction, so repeat visits can be averaged.",
        "dataset": "All records were moved together by one secret step, so one known point gives away the rest.",
    }[guarantee.per]


def _columns(table: TableResult, *, named: bool) -> Iterator[Element]:
    groups = defaultdict(list)
    for name, decision in table.columns.items():
        groups[decision.treatment, decision.reason].append(name)
    rows: list[list[html.Part]] = [
        [tag("span", label, classes=f"tag {tone}"), _names(names), reason[:1].upper() + reason[1:]]
        for treatment, (label, tone) in _TREATMENTS.items()
        for (given, reason), names in groups.items()
        if given == treatment
    ]
    if named:
        yield tag("h3", table.name)
    yield html.table(["Decision", "Columns", "Why"], rows)


def _names(names: list[str]) -> Element:
    return tag("span", *(part for name in names for part in (tag("code", name), " ")))


def _details(release: Release) -> Iterator[str]:
    """The summary, but for the lists of columns, which have their own section."""
    listed = ("  Moved:", "  Kept:", "  Pseudonyms:", "  Withheld (")
    return (line.strip() for line in release.summary().splitlines() if not line.startswith(listed))
