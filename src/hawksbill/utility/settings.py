"""The noise that a release was made with, from its statement or from what the user says."""

import json
import re
from pathlib import Path
from typing import Any

from hawksbill.core.guarantee import Guarantee
from hawksbill.errors import InputError

_ABOUT_THE_FILE = {"format", "hawksbill"}
_MOST_CHARACTERS = 1_000_000


def read_guarantee(statement: Path) -> Guarantee:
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
        blocks = re.findall(r"```json\s([^`]*)```", file.read(_MOST_CHARACTERS))
    try:
        settings = json.loads(blocks[-1])
    except (IndexError, ValueError, RecursionError):
        settings = None
    if not isinstance(settings, dict):
        raise InputError(
            f"{statement} does not end with a JSON block of settings. Get the original statement."
        )
    return settings
