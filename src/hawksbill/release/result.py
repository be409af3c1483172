"""What a run of `protect` gives back to the data's owner."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from hawksbill.core.arrays import Floats
from hawksbill.core.guarantee import Guarantee
from hawksbill.core.sphere import distance_m
from hawksbill.core.units import counted, spoken, two_figures
from hawksbill.errors import printable
from hawksbill.release.history import History
from hawksbill.release.methods import Method
from hawksbill.release.statement import settings_of
from hawksbill.release.steady import STEADY_TIMES
from hawksbill.release.treatments import Decision, Treatment
from hawksbill.store.staging import statement_path

_TITLES = {Treatment.PROTECT: "Moved", Treatment.KEEP: "Kept", Treatment.PSEUDONYM: "Pseudonyms"}
_MOST_UNMATCHED = 20
_MOST_POINTS = 200_000


@dataclass(frozen=True, repr=False)
class PointSample:
    """Some of the points that were moved, before and after. It is private."""

    true_lat: Floats
    true_lon: Floats
    lat: Floats
    lon: Floats

    def __add__(self, other: PointSample) -> PointSample:
        both = np.hstack([list(vars(self).values()), list(vars(other).values())])
        return PointSample(*both[:, :: 1 + both.shape[1] // _MOST_POINTS])

    def movement(self) -> dict[str, float] | None:
        """How far the points moved, in metres, to two figures."""
        moved_m = distance_m(self.true_lat, self.true_lon, self.lat, self.lon)
        if not len(moved_m):
            return None
        median, far = np.quantile(moved_m, [0.5, 0.95])
        figures = {"mean": moved_m.mean(), "median": median, "95%": far}
        return {name: two_figures(metres) for name, metres in figures.items()}


@dataclass
class TableResult:
    name: str
    columns: Mapping[str, Decision]
    reordered: bool = False
    rows: int = 0
    rows_withheld: int = 0
    rows_without_position: int = 0
    bad_rows: int = 0
    rows_published_before: int = 0
    rows_outside_region: int = 0
    rows_on_steady_tracks: int = 0
    rows_by_method: Counter[str] = field(default_factory=Counter)
    blanked_cells: Counter[str] = field(default_factory=Counter)
    points: PointSample = field(default=PointSample(*np.empty((4, 0))), repr=False)

    def add(self, more: TableResult) -> None:
        """Count in more rows of the same table."""
        for name in vars(self).keys() - {"name", "columns", "reordered"}:
            setattr(self, name, getattr(self, name) + getattr(more, name))

    def as_dict(self) -> dict[str, Any]:
        fields = {name: value for name, value in vars(self).items() if name not in ("columns", "points")}
        columns = {name: {"treatment": d.treatment, "reason": d.reason} for name, d in self.columns.items()}
        return fields | {"moved_m": self.points.movement(), "columns": columns}

    def summary(self, *, by_method: bool) -> Iterator[str]:
        yield f"{printable(self.name)}: {counted(self.rows, 'row')}."
        if moved := self.points.movement():
            yield f"  Half of the points moved under {spoken(moved['median'])}, and 95% under {spoken(moved['95%'])}."
        counts = {
            **(
                {title.capitalize(): rows for title, rows in self.rows_by_method.items()} if by_method else {}
            ),
            "Left out by the policy": self.rows_withheld,
            "Without a position": self.rows_without_position,
            "Blanked for a bad coordinate": self.bad_rows,
            "Already protected, and not moved again": self.rows_published_before,
            "Outside the region, and published inside it": self.rows_outside_region,
        }
        yield from (f"  {title}: {counted(rows, 'row')}." for title, rows in counts.items() if rows)
        if cut := {name: d.reason for name, d in self.columns.items() if d in STEADY_TIMES.values()}:
            yield (
                f"  Times are {max(cut.values())}, as they would give the points away: "
                f"{counted(self.rows_on_steady_tracks, 'row')} of {_listed(list(cut))}. A larger radius can keep them."
            )
        if self.reordered:
            yield "  The rows were shuffled, because their order could tell where they are."
        for treatment, title in _TITLES.items():
            if names := [name for name, d in self.columns.items() if d.treatment == treatment]:
                yield f"  {title}: {_listed(names)}"
        withheld = {name: d.reason for name, d in self.columns.items() if d.treatment == Treatment.WITHHOLD}
        for reason in dict.fromkeys(withheld.values()):
            yield f"  Withheld ({reason}): {_listed([name for name in withheld if withheld[name] == reason])}"
        for name, cells in self.blanked_cells.items():
            yield f"  Blanked {counted(cells, 'cell')} of {_listed([name])} that could tell where."


@dataclass(frozen=True)
class Release:
    methods: Sequence[Method]
    """How rows were published, weakest first. There are several only under a policy."""
    statement: str = field(repr=False)
    """Markdown to publish beside the data."""
    tables: Sequence[TableResult]
    history: History
    left_out: Sequence[str] = ()
    unmatched: Sequence[str] = ()
    """The policy's taxa and rules that matched no row."""
    data: Any = field(default=None, repr=False)
    """The published rows, where no output was named."""
    output: Path | None = None
    crosswalk: Path | None = None
    dry_run: bool = False

    @property
    def guarantee(self) -> Guarantee | None:
        """The one that covers every row. A grid has none, and a policy may have several."""
        setting = self.methods[0].setting
        return setting if len(self.methods) == 1 and isinstance(setting, Guarantee) else None

    @property
    def points(self) -> PointSample:
        return sum((table.points for table in self.tables[1:]), self.tables[0].points)

    @property
    def statement_path(self) -> Path | None:
        return self.output and statement_path(self.output)

    def as_dict(self) -> dict[str, Any]:
        paths = {"output": self.output, "statement": self.statement_path, "crosswalk": self.crosswalk}
        return {name: path and str(path) for name, path in paths.items()} | {
            "dry_run": self.dry_run,
            "rows": sum(table.rows for table in self.tables),
            "guarantee": settings_of(self.methods),
            "history": asdict(self.history),
            "tables": [table.as_dict() for table in self.tables],
            "left_out": list(self.left_out),
            "unmatched": list(self.unmatched),
        }

    def summary(self) -> str:
        """In plain words, for the owner and not for publication: it says how far the points moved."""
        lines = [line for table in self.tables for line in table.summary(by_method=len(self.methods) > 1)]
        lines += [f"Left out: {_listed([part])}." for part in self.left_out]
        return "\n".join([*lines, *filter(None, self._remarks())])

    def _remarks(self) -> Iterator[str | None]:
        if self.unmatched:
            more = len(self.unmatched) - _MOST_UNMATCHED
            rest = f", and {more:,} more that --json lists" if more > 0 else ""
            yield f"No row matched: {_listed(self.unmatched[:_MOST_UNMATCHED])}{rest}. Check the spelling."
        if len(self.methods) == 1 and (added_m := self.methods[0].uncertainty_m):
            yield f"Each row's uncertainty now includes {added_m:,} m for the move."
        for method in self.methods:
            if method.confined and len((points := self.points).lat):
                yield method.confined.room(points.lat, points.lon)
        if self.guarantee and self.guarantee.per == "record":
            yield "With --per record, repeats of a location can be averaged, here and across re-runs."
        if self.guarantee and self.guarantee.per == "dataset":
            yield "With --per dataset, the shape is exact: one known point, or a coastline, undoes the move."
        yield self.history.sentence
        if self.dry_run:
            yield "Dry run: no release was written. Change a column's treatment with --keep or --drop."
        if self.output:
            yield f"Wrote {self.output}. Publish it with its statement, {self.statement_path}."
        if self.crosswalk:
            yield f"Wrote {self.crosswalk}. It is private: it undoes the pseudonyms."


def _listed(names: Sequence[str]) -> str:
    return ", ".join(printable(name).strip() for name in names)
