"""A counting question: everything that decides its answer, apart from the data."""

import hashlib
import json
from dataclasses import asdict, dataclass
from fractions import Fraction
from typing import Literal

from hawksbill.errors import InputError
from hawksbill.formats.locate import Layout

type Period = Literal["year", "month", "day"]

DELTA = 1e-6
MIN_CELL_DEG, MAX_CELL_DEG = 0.00001, 90
MAX_BOUND = 10_000


@dataclass(frozen=True, kw_only=True)
class Question:
    cell_deg: float | None
    regions: str | None
    """A digest of the public regions, where they stand in for cells."""

    individual: str | None
    """None if each row is one individual."""

    taxon: str | None
    period: Period | None
    time: str | None
    day_first: bool | None
    layout: Layout
    level: Fraction
    delta: float
    max_cells: int
    max_sightings: int

    def __post_init__(self) -> None:
        if self.cell_deg is not None and not MIN_CELL_DEG <= self.cell_deg <= MAX_CELL_DEG:
            raise InputError(f"--cell must be from {MIN_CELL_DEG:f}deg to {MAX_CELL_DEG}deg.")
        if self.period not in (None, "year", "month", "day") or (self.time and not self.period):
            raise InputError("--period must be year, month or day, and --time needs it.")
        if not Fraction(1, 1000) <= self.level <= 1000:
            raise InputError("--level must be from 0.001 to 1000. Smaller is more private.")
        if not isinstance(self.delta, float) or not 1e-12 <= self.delta <= 1e-3:
            raise InputError("--delta must be from 1e-12 to 0.001.")
        if not all(isinstance(n, int) and 1 <= n <= MAX_BOUND for n in (self.max_cells, self.max_sightings)):
            raise InputError(
                f"--max-cells and --max-sightings must be whole numbers from 1 to {MAX_BOUND:,}."
            )

    @property
    def has_public_rows(self) -> bool:
        """Whether the answer's rows are known without the data, so that none need be hidden."""
        return self.regions is not None and self.taxon is None and self.period is None

    @property
    def digest(self) -> str:
        """Stored answers are found by this, so a change to it makes users pay for their questions again."""
        given = asdict(self, dict_factory=lambda fields: {k: v for k, v in fields if v is not None})
        return hashlib.sha256(json.dumps(given, sort_keys=True, default=str).encode()).hexdigest()


def exact(number: object, what: str) -> Fraction:
    """The number as it was written, so that thirty levels of 0.1 make exactly 3."""
    try:
        if 0 < float(Fraction(str(number)) if "/" in str(number) else str(number)) < 1e12:
            return Fraction(str(number))
    except ValueError, ZeroDivisionError:
        pass
    raise InputError(f"{what} must be a number above zero, such as 1 or 0.5.")
