"""Attacking a release with its truth in hand, to see what someone without it could learn."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any

from hawksbill.auditing.attacks import ATTACKS
from hawksbill.auditing.examining import Examination
from hawksbill.auditing.publication import Publication, Stated, read_publication, statement_beside
from hawksbill.auditing.replay import Replay, existing_key, replays
from hawksbill.auditing.result import Audit
from hawksbill.auditing.scene import Sheet
from hawksbill.auditing.search import search
from hawksbill.auditing.verdict import run_attack
from hawksbill.core.guarantee import Guarantee
from hawksbill.errors import InputError
from hawksbill.formats.discretion import without_values
from hawksbill.formats.locate import Layout, read_all_points
from hawksbill.release import settings
from hawksbill.release.within import open_region
from hawksbill.store.keys import KeyLike
from hawksbill.store.ledger import dataset_name


@without_values
def audit(
    true: Any,
    *published: Any,
    radius: str | None = None,
    level: float | None = None,
    epsilon: str | None = None,
    id: str | None = None,
    within: Any = None,
    width: str | None = None,
    shore: str | None = None,
    prior: Any = None,
    allow_exact: bool = False,
    lat: str | None = None,
    lon: str | None = None,
    crs: str | None = None,
    hemisphere: str | None = None,
    blank_bad_rows: bool = False,
    key: KeyLike = None,
    dataset: str | None = None,
) -> Audit:
    """Attack one or more releases of `true`. Each is a path, a frame, or what `protect` returned.

    A leak raises nothing: see `.passed`. Rows that cannot be paired raise `InputError`.
    The options are those of `hawksbill audit`.
    """
    releases = [
        each for given in published for each in (given if isinstance(given, list | tuple) else [given])
    ]
    if not releases:
        raise InputError("Give the true data, and then at least one release of it.")
    asked = (
        Guarantee.parse(radius=radius, level=level, epsilon=epsilon) if radius or level or epsilon else None
    )
    confinement = _confinement(within, width=width, shore=shore, prior=prior)
    layout, secret = Layout(lat, lon, crs, hemisphere), existing_key(key)
    truths = [Sheet(table) for table in read_all_points(true, layout, blank_bad=blank_bad_rows)]
    if not any(len(truth.placed) for truth in truths):
        raise InputError(f"{truths[0].name} has no positions to audit against.")
    publications = [read_publication(each, truths[0], layout, blank_bad=blank_bad_rows) for each in releases]
    radius_m = asked.radius_m if asked else _stated_radius_m(publications)

    exam = Examination(truths, radius_m, id, allow_exact, _region(confinement))
    with ThreadPoolExecutor(1) as pool:
        searches, swapped = [], False
        for each in publications:
            stated = each.stated or _likely(asked)
            again = replays(stated, truths, secret, region=confinement, dataset=dataset_name(true, dataset))
            shown = exam.add(each, again)
            swapped |= _is_source(each, true, truths[0], again)
            searches.append(pool.submit(search, truths, shown, each, radius_m))
        outcomes = [run_attack(attack, exam.scenes) for attack in ATTACKS]
        present = exam.leaks + [leak for found in searches for leak in found.result()]
    if swapped and not present:
        raise InputError(
            f"{truths[0].name} is itself a release. Give the true file first, and then the published one."
        )
    if exam.unpaired and not present:
        raise exam.unpaired[0]
    leaks = present + [leak for _, found in outcomes for leak in found]
    notes = exam.notes + [str(error) for error in exam.unpaired]
    return Audit(radius_m, exam.tables, [result for result, _ in outcomes], leaks, notes)


def _is_source(publication: Publication, true: Any, truth: Sheet, again: list[Replay]) -> bool:
    """Whether the files were given the wrong way round, which would pass the true one."""
    if publication.stated:
        return False
    return bool(statement_beside(true)) or any(each.makes(publication.sheets[0], truth) for each in again)


def _likely(asked: Guarantee | None) -> list[Stated]:
    """How a release with no statement was made, if Hawksbill made it."""
    return [Stated(asked), Stated(replace(asked, per="record"))] if asked else []


def _stated_radius_m(publications: list[Publication]) -> float:
    """The least radius that the statements claim."""
    radii = [settings.radius_m(stated.setting) for each in publications for stated in each.stated]
    claimed = [radius_m for radius_m in radii if 0 < radius_m < float("inf")]
    if not claimed or not all(each.stated for each in publications):
        raise InputError("Say how much the release should hide, for example with --radius 1km.")
    return min(claimed)


def _confinement(within: Any, **options: Any) -> dict[str, Any]:
    given = {name: value for name, value in options.items() if value is not None}
    if within is None and given:
        raise InputError(f"--{min(given)} needs --within.")
    return {} if within is None else {"within": within, **given}


def _region(confinement: dict[str, Any]) -> Any:
    if not confinement:
        return None
    return open_region(confinement["within"], width=confinement.get("width"), shore=confinement.get("shore"))
