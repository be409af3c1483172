"""The noise and the CRS of a release, from its statement or from what the user says."""

from pathlib import Path
from typing import Any

from hawksbill.core.guarantee import Guarantee
from hawksbill.errors import InputError
from hawksbill.formats.opening import open_source
from hawksbill.release.statement import CRS_CODE, read_settings

_ABOUT_THE_FILE = {"format", "hawksbill", "crs"}
_MOST_CHARACTERS = 1_000_000


def release_crs(statement: Path | None, published: Any) -> str | None:
    """The statement's CRS, unless the file has its own, as it has after a GIS converts it."""
    crs = statement and _last_json_block(statement).get("crs")
    if not crs or any(table.declared_crs for table in open_source(published).tables):
        return None
    if not (isinstance(crs, str) and CRS_CODE.fullmatch(crs)):  # a definition could name a file to open
        raise InputError(f"{statement} gives no code for the CRS. Ask its publisher, and add --crs.")
    return crs


def release_guarantee(statement: Path | None, **said: Any) -> Guarantee:
    """From the statement if there is one, and otherwise from the options."""
    if said["per"] == "dataset":
        raise InputError("Density needs noise per place or per record, so --per must be one of those.")
    said = {name: value for name, value in said.items() if value is not None}
    if not statement:
        if not said.keys() & {"radius", "epsilon"}:
            raise InputError(
                "No statement lies beside the published points. Name it with --statement, "
                "or give the release's --radius, with its --level and --per if they are not the defaults."
            )
        return Guarantee.parse(**said)
    stated = _stated(statement)
    unsaid: dict[str, Any] = {"per": stated.per}
    if "epsilon" not in said:
        unsaid |= {"radius": f"{stated.radius_m:.9f}m", "level": stated.level}
    if said and Guarantee.parse(**unsaid | said) != stated:
        raise InputError(f"The options disagree with {statement}. Leave them out: it has the settings.")
    return stated


def _stated(statement: Path) -> Guarantee:
    """A setting that is not known here could have moved the points in another way, so it is refused."""
    settings = _last_json_block(statement)
    plain = Guarantee(1, 1).as_dict()
    others = [
        name for name in settings if name not in plain and name not in _ABOUT_THE_FILE and settings[name]
    ]
    others += [name for name in ("mechanism", "version") if settings.get(name) != plain[name]]
    others += ["per"] * (settings.get("per") not in ("place", "record"))
    if others:
        raise InputError(
            f"{statement} describes a release that density cannot model: see {', '.join(map(repr, others))} in its "
            "settings. Density needs planar Laplace noise per place or per record, at one radius, with no region."
        )
    radius_m, epsilon_per_m = (settings.get(name) for name in ("radius_m", "epsilon_per_m"))
    if not (isinstance(radius_m, int | float) and isinstance(epsilon_per_m, int | float)):
        raise InputError(
            f"{statement} lacks the numbers radius_m and epsilon_per_m. Get the original statement."
        )
    return Guarantee(radius_m, epsilon_per_m, settings["per"])


def _last_json_block(statement: Path) -> dict[str, Any]:
    if not statement.is_file():
        raise InputError(f"The statement {statement} does not exist.")
    with statement.open(encoding="utf-8", errors="replace") as file:
        return read_settings(file.read(_MOST_CHARACTERS), str(statement))
