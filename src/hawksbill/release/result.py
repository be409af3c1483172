"""What a run of `protect` gives back to the data's owner."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from hawksbill.core.arrays import Floats
from hawksbill.core.guarantee import Guarantee
from hawksbill.core.units import spoken
from hawksbill.release.treatments import Decision, Treatment
from hawksbill.store.staging import statement_path


@dataclass(frozen=True)
class TableResult:
    name: str
    rows: int
    rows_without_position: int
    bad_rows: int
    rows_published_before: int
    reordered: bool
    columns: Mapping[str, Decision]
    blanked_cells: Mapping[str, int]
    moved_m: Floats = field(repr=False)  # of a sample of rows

    def as_dict(self) -> dict[str, Any]:
        fields = {name: value for name, value in vars(self).items() if name not in ("columns", "moved_m")}
        columns = {name: {"treatment": d.treatment, "reason": d.reason} for name, d in self.columns.items()}
        return fields | {"moved_m": self.movement(), "columns": columns}

    def movement(self) -> dict[str, float] | None:
        """How far points moved, to two figures."""
        if not len(self.moved_m):
            return None
        median, far = np.quantile(self.moved_m, [0.5, 0.95])
        figures = {"mean": self.moved_m.mean(), "median": median, "95%": far}
        return {name: float(f"{metres:.2g}") for name, metres in figures.items()}

    def summary(self) -> Iterator[str]:
        yield f"{self.name}: {_count(self.rows, 'row')}."
        if moved := self.movement():
            yield f"  Half of the points moved under {spoken(moved['median'])}, and 95% under {spoken(moved['95%'])}."
        if self.rows_without_position:
            bad = f" ({self.bad_rows:,} unreadable)" if self.bad_rows else ""
            yield f"  Left without a position: {_count(self.rows_without_position, 'row')}{bad}."
        if self.rows_published_before:
            yield f"  Already protected, and not moved again: {_count(self.rows_published_before, 'row')}."
        if self.reordered:
            yield "  The rows were shuffled, because their order could tell where they are."
        for treatment, title in _TITLES.items():
            if names := [name for name, d in self.columns.items() if d.treatment == treatment]:
                yield f"  {title}: {_listed(names)}"
        withheld = {name: d.reason for name, d in self.columns.items() if d.treatment == Treatment.WITHHOLD}
        for reason in dict.fromkeys(withheld.values()):
            yield f"  Withheld ({reason}): {_listed([name for name in withheld if withheld[name] == reason])}"
        for name, cells in self.blanked_cells.items():
            yield f"  Blanked {_count(cells, 'cell')} of {_listed([name])} that could tell where."


@dataclass(frozen=True)
class Release:
    guarantee: Guarantee
    statement: str = field(repr=False)
    """Markdown to publish beside the data."""
    tables: Sequence[TableResult]
    left_out: Sequence[str]
    data: Any = field(default=None, repr=False)
    """The published rows, where no output was named."""
    output: Path | None = None
    crosswalk: Path | None = None
    dry_run: bool = False

    def as_dict(self) -> dict[str, Any]:
        paths = {"output": self.output, "statement": self.statement_path, "crosswalk": self.crosswalk}
        return {name: path and str(path) for name, path in paths.items()} | {
            "dry_run": self.dry_run,
            "rows": sum(table.rows for table in self.tables),
            "guarantee": self.guarantee.as_dict(),
            "tables": [table.as_dict() for table in self.tables],
            "left_out": list(self.left_out),
        }

    @property
    def statement_path(self) -> Path | None:
        return self.output and statement_path(self.output)

    def summary(self) -> str:
        """In plain words, for the owner and not for publication: it says how far the points moved."""
        lines = [line for table in self.tables for line in table.summary()]
        lines += [f"Left out: {part}." for part in self.left_out]
        lines.append(f"Each row's uncertainty now includes {self.guarantee.uncertainty_m:,} m for the noise.")
        if self.guarantee.per == "record":
            lines.append("With --per record, repeats of a location can be averaged, here and across re-runs.")
        if self.dry_run:
            lines.append("Dry run: nothing was written. Change a column's treatment with --keep or --drop.")
        if self.output:
            lines.append(f"Wrote {self.output}. Publish it with its statement, {self.statement_path}.")
        if self.crosswalk:
            lines.append(f"Wrote {self.crosswalk}. It is private: it undoes the pseudonyms.")
        return "\n".join(lines)


_TITLES = {Treatment.PROTECT: "Moved", Treatment.KEEP: "Kept", Treatment.PSEUDONYM: "Pseudonyms"}


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def _listed(names: Sequence[str]) -> str:
    """Headers are the user's text, so control characters in them must not reach a terminal."""
    return ", ".join(name.strip() if name.isprintable() else repr(name) for name in names)
