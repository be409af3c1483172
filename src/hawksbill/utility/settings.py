"""The noise that a release was made with, from its statement or from what the user says."""

from pathlib import Path
from typing import Any

from hawksbill.core.guarantee import Guarantee
from hawksbill.errors import InputError
from hawksbill.release.statement import read_settings

_ABOUT_THE_FILE = {"format", "hawksbill"}
_MOST_CHARACTERS = 1_000_000


def release_guarantee(statements: list[Path], **said: Any) -> Guarantee:
    """From the statement if there is one, and otherwise from the options."""
    if said["per"] == "dataset":
        raise InputError("Density needs noise per place or per record, so --per must be one of those.")
    said = {name: value for name, value in said.items() if value is not None}
    if not statements:
        if not said.keys() & {"radius", "epsilon"}:
            raise InputError(
                "No statement lies beside the published points. Name it with --statement, "
                "or give the release's --radius, with its --level and --per if they are not the defaults."
            )
        return Guarantee.parse(**said)
    stated = _stated(statements[0])
    unsaid: dict[str, Any] = {"per": stated.per}
    if "epsilon" not in said:
        unsaid |= {"radius": f"{stated.radius_m:.9f}m", "level": stated.level}
    if said and Guarantee.parse(**unsaid | said) != stated:
        raise InputError(f"The options disagree with {statements[0]}. Leave them out: it has the settings.")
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
