"""What an audit gives back. Its arrays hold true locations, so they stay out of `repr` and `as_dict`."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple

import numpy as np

from hawksbill.core.arrays import Floats
from hawksbill.core.units import counted, spoken, spoken_area

NEAR = 0.4
"""An attack must not come systematically within this many radii of the truth."""


class Spots(NamedTuple):
    """WGS 84 degrees."""

    lat: Floats
    lon: Floats


NOWHERE = Spots(np.empty(0), np.empty(0))


@dataclass(frozen=True)
class Leak:
    """One reason why the release fails."""

    check: str
    """An attack's name, or "present" for a true location that is in the file."""
    file: str
    columns: tuple[str, ...]
    """Empty where the leak is outside every column."""
    what: str

    def __str__(self) -> str:
        columns = ", ".join(map(repr, self.columns))
        where = f", column{'s' * (len(self.columns) > 1)} {columns}" if columns else ""
        return f"{self.file}{where}: {self.what}"


@dataclass(frozen=True, eq=False)
class PairedTable:
    """A published table, with the true point of each of its rows."""

    file: str
    paired_by: str
    rows: int
    true: Spots = field(repr=False)
    published: Spots = field(repr=False)


@dataclass(frozen=True, eq=False)
class AttackResult:
    """How the strongest form of one attack did. `guessed[i]` is its guess at `true[i]`."""

    name: str
    title: str
    explanation: str
    skipped: str | None = None
    """Why the attack had nothing to work on. It then has no figures."""
    leak: bool = False
    file: str | None = None
    guesses: int = 0
    miss_m: float | None = None
    """The median distance from a guess to the truth."""
    area_m2: float | None = None
    """The area left to search: the circle around a guess that holds the truth nine times in ten."""
    near_share: float | None = None
    """The share of guesses within 0.4 radii."""
    guessed: Spots = field(default=NOWHERE, repr=False)
    true: Spots = field(default=NOWHERE, repr=False)

    def as_dict(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if not isinstance(value, Spots)}

    def line(self) -> str:
        if self.miss_m is None or self.area_m2 is None:
            return f"  {self.title:<38}not run: {self.skipped}"
        figures = f"{spoken(self.miss_m):>9}{spoken_area(self.area_m2):>14}{self.near_share:>8.0%}{self.guesses:>9,}"
        return f"  {self.title:<38}{figures}{'  LEAK' * self.leak}"


@dataclass(frozen=True, eq=False)
class Audit:
    radius_m: float
    tables: Sequence[PairedTable]
    attacks: Sequence[AttackResult]
    leaks: Sequence[Leak]
    notes: Sequence[str] = ()

    @property
    def passed(self) -> bool:
        return not self.leaks

    @property
    def limit_m(self) -> float:
        return NEAR * self.radius_m

    def attack(self, name: str) -> AttackResult:
        return {attack.name: attack for attack in self.attacks}[name]

    def as_dict(self) -> dict[str, Any]:
        return {
            "passed": self.passed,
            "radius_m": self.radius_m,
            "limit_m": self.limit_m,
            "leaks": [asdict(leak) | {"columns": list(leak.columns)} for leak in self.leaks],
            "tables": [{"file": t.file, "paired_by": t.paired_by, "rows": t.rows} for t in self.tables],
            "attacks": [attack.as_dict() for attack in self.attacks],
            "notes": list(self.notes),
        }

    def verdict(self) -> str:
        if self.passed:
            return (
                "Passed: no true location was found, and no attack came systematically "
                f"within {spoken(self.limit_m)}."
            )
        return "\n".join(["Failed. Do not publish this.", *(f"  {leak}" for leak in self.leaks)])

    def summary(self) -> str:
        lines = [f"{t.file}: {counted(t.rows, 'row')}, paired by {t.paired_by}." for t in self.tables]
        if self.tables:
            lines.append(f"  {'Attack':<38}{'Miss':>9}{'To search':>14}{'Near':>8}{'Guesses':>9}")
            lines += [attack.line() for attack in sorted(self.attacks, key=lambda a: a.skipped is not None)]
            lines.append(f"Miss is the median. Near is the share of guesses within {spoken(self.limit_m)}.")
        return "\n".join([*lines, *self.notes, self.verdict()])
