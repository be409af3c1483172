"""Reading a release, and what its statement says of how it was made."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from hawksbill.auditing.scene import Sheet
from hawksbill.core.grid import Generalisation
from hawksbill.core.guarantee import Guarantee
from hawksbill.errors import InputError
from hawksbill.formats.locate import Layout, read_all_points
from hawksbill.formats.opening import input_paths
from hawksbill.formats.tables.files import reading
from hawksbill.regions import Move
from hawksbill.release.result import Release
from hawksbill.release.settings import Publish, Setting
from hawksbill.release.statement import damaged, read_settings
from hawksbill.release.within import NAMED
from hawksbill.store.staging import statement_path


class Stated(NamedTuple):
    setting: Setting
    uncertainty_m: float = 0
    move: Move | None = None
    """How points were brought into a region, if they were."""
    region: dict[str, str] | None = None
    """The options that open that region again, if it is the land, the sea or the coast."""


@dataclass(frozen=True, eq=False, repr=False)
class Publication:
    path: Path | None
    sheets: list[Sheet]
    stated: list[Stated]
    """Empty without a statement."""


def read_publication(data: Any, truth: Sheet, layout: Layout, *, blank_bad: bool) -> Publication:
    stated = []
    if isinstance(data, Release):
        stated, data = _stated(data.statement, "The statement"), data.output or data.data
    path = next(iter(input_paths(data)), None)
    if beside := statement_beside(data):
        with reading(str(beside)):
            stated = _stated(beside.read_text("utf-8", errors="replace"), str(beside))
    failures = []
    for attempt in _layouts(truth, replace(layout, hemisphere=None) if stated else layout):
        try:
            return Publication(
                path, list(map(Sheet, read_all_points(data, attempt, blank_bad=blank_bad))), stated
            )
        except InputError as failure:
            failures.append(failure)
    raise failures[0]


def statement_beside(data: Any) -> Path | None:
    path = next(iter(input_paths(data)), None)
    return beside if path and path.name and (beside := statement_path(path)).is_file() else None


def _layouts(truth: Sheet, layout: Layout) -> Iterator[Layout]:
    """Another tool may have renamed or converted the coordinates, or left a second pair beside them."""
    position = truth.located.position
    same_columns = replace(layout, lat=position.lat.column, lon=position.lon.column)
    yield from dict.fromkeys([layout, same_columns, replace(layout, lat=None, lon=None), Layout()])


def _stated(statement: str, name: str) -> list[Stated]:
    fields = read_settings(statement, name)
    try:
        return [_stated_setting(each) for each in fields.get("settings", [fields])]
    except ValueError, LookupError, TypeError, AttributeError:
        raise damaged(name) from None


def _stated_setting(fields: dict[str, Any]) -> Stated:
    within = fields.get("within", {})
    options = {
        name: value for name, value in within.get("options", {}).items() if name in ("within", "shore")
    }
    region = options if options.get("within") in NAMED else None  # a statement never names a file to open
    return Stated(_setting(fields), float(fields.get("uncertainty_m", 0)), within.get("move"), region)


def _setting(fields: dict[str, Any]) -> Setting:
    if "category" in fields:
        return Generalisation(fields["category"])
    if "radius_m" in fields:
        return Guarantee(fields["radius_m"], fields["epsilon_per_m"], fields["per"])
    return Publish(fields["mechanism"])
