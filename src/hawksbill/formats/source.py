"""What every format looks like to the layers above: a source of tables, each a stream of batches."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from hawksbill.store.staging import Staging


class Join(NamedTuple):
    """Each row belongs to the row of `parent` whose `parent_column` equals its `column`."""

    column: str
    parent: Table
    parent_column: str


class Table(ABC):
    """Rows under named columns.

    A column has any Polars type; `cells.as_text` reads it. Text formats give every cell as text.
    """

    name: str
    """What messages call it: the file, and the sheet or member."""

    columns: list[str]
    """Distinct and never empty, even where the file's own headers repeat or are blank."""

    decimal_comma: bool = False
    """Whether numbers are written with a decimal comma."""

    declared_position: tuple[str, str] | None = None
    """The (latitude, longitude) or (northing, easting) columns, where the format itself names them."""

    declared_crs: str | None = None

    lacks_crs: bool = False
    """Whether the format should state a CRS and this file does not, so that its numbers may not be degrees."""

    joins: Sequence[Join] = ()
    """Both ends of a join are ids. A table with one is published even if it has no coordinates."""

    declared_ids: Sequence[str] = ()
    """Further columns that the format says are ids, whatever their headers."""

    needs_position: bool = True
    """Whether to leave the table out if it has neither coordinates nor a join."""

    handle: str | None = None
    """A column that is the adapter's own way to recognise a row. It comes back untouched, and is never written."""

    @property
    def changes_crs(self) -> bool:
        """Whether it is published in WGS 84, and not in the CRS that it was read in."""
        return False

    @abstractmethod
    def batches(self, columns: Sequence[str] | None = None) -> Iterator[pl.DataFrame]:
        """All rows in order, in at least one batch of bounded size. It can be called again."""

    def adopt_crs(self, crs: str) -> None:  # noqa: B027
        """The user named the CRS of the declared position, for a format that writes its CRS."""

    def row_number(self, index: int) -> int:
        """The number under which a user finds the row at this zero-based index."""
        return index + 1

    def expected_rows(self) -> int | None:
        """About how many rows there are, for a progress bar."""
        return None


type Published = Mapping[Table, Iterable[pl.DataFrame]]
"""For each table that is published, its new rows in at least one batch, to be read once.

Columns may be gone or added, rows reordered and cells null. A column that was rewritten is Float64
(numbers) or String, whatever its type was; any other keeps its type.
"""


class Source(ABC):
    """A file, package or frame, which can write itself afresh around published rows."""

    tables: Sequence[Table]

    left_out: Sequence[str] = ()
    """What it holds that no output will, each as a short phrase for the summary."""

    def withhold_names(self, place_names: Collection[str]) -> None:  # noqa: B027
        """Told before writing, for a format that publishes text of its own beside the tables."""

    @abstractmethod
    def check_output(self, path: Path) -> None:
        """Refuse an output name that promises another format."""

    def compact(self, rows: pl.DataFrame) -> pl.DataFrame:
        """Published rows in the form that is quickest to reorder. `write` takes either."""
        return rows

    @abstractmethod
    def write(self, published: Published, path: Path, staging: Staging) -> None:
        """Write the same format and dialect, from the published rows alone."""

    def collect(self, published: Published) -> Any:
        """The published rows in memory: the kind of frame that was given, or else Polars."""
        frames = {table.name: pl.concat(batches) for table, batches in published.items()}
        return next(iter(frames.values())) if len(frames) == 1 else frames
