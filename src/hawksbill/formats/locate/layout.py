"""What the user said about a table's coordinates."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from hawksbill.errors import InputError
from hawksbill.formats.headers import squashed


@dataclass(frozen=True)
class Layout:
    """The same column for `lat` and `lon` means that one cell holds both."""

    lat: str | None = None
    lon: str | None = None
    crs: str | None = None
    hemisphere: str | None = None
    """Where values with no sign or letter lie, such as "S" or "NW"."""

    def __post_init__(self) -> None:
        if (self.lat is None) != (self.lon is None):
            raise InputError("Give both --lat and --lon. If one column holds both, name it twice.")
        if not re.fullmatch("[NS]?[EW]?|[EW][NS]", self._letters()):
            raise InputError("--hemisphere takes N or S, E or W, or one of each, such as NW.")

    def side(self, letters: str) -> str | None:
        """Which of "NS", or of "EW", was given."""
        return next((letter for letter in letters if letter in self._letters()), None)

    def _letters(self) -> str:
        return re.sub(r"[\s,/]", "", self.hemisphere or "").upper()


def named_column(
    name: str, columns: Sequence[str], *, where: str = "The table", absent: type[InputError] = InputError
) -> str:
    """The column of exactly this name, or else the only one that differs in case or separators."""
    if name in columns:
        return name
    alike = [column for column in columns if squashed(name) and squashed(column) == squashed(name)]
    if len(alike) > 1:
        raise InputError(f"{where} has several columns like {name!r}. Give one of {alike} exactly.")
    if not alike:
        raise absent(f"{where} has no column {name!r}. Check the name against its header.")
    return alike[0]
