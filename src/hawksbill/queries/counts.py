"""The answer to a counting question, for people, programs and files."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import polars as pl

from hawksbill.core.units import counted
from hawksbill.errors import printable
from hawksbill.queries.noisy_counts import COVERAGE
from hawksbill.queries.question import Question

_LISTED = 20


@dataclass(frozen=True)
class Counts:
    """Nothing here depends on the data but through the noisy counts."""

    data: pl.DataFrame = field(repr=False)
    question: Question
    delta: float
    threshold: int | None
    margin: int
    dataset: str
    budget: float
    spent: float
    spent_delta: float

    stored: bool
    """Whether this is an earlier answer, given again for free."""

    raise_refused: bool
    output: Path | None

    def summary(self) -> str:
        return "\n".join([*self._rows(), *self._promise(), *self._cost()])

    def as_dict(self) -> dict[str, Any]:
        names = ("delta", "threshold", "margin", "dataset", "budget", "spent", "spent_delta", "stored")
        return {
            "counts": self.data.to_dicts(),
            "level": float(self.question.level),
            "max_cells": self.question.max_cells,
            "max_sightings": self.question.max_sightings,
            **{name: getattr(self, name) for name in names},
            "output": self.output and str(self.output),
        }

    def _rows(self) -> list[str]:
        if self.data.is_empty():
            return ["No count is large enough to show. Try larger cells, or public --regions."]
        if self.output:
            return [f"Wrote {counted(len(self.data), 'count')} to {self.output}."]
        rows = [self.data.columns, *self.data.head(_LISTED).rows()]
        cells = [[printable("" if cell is None else str(cell)) for cell in row] for row in rows]
        widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
        lines = ["  ".join(map(str.rjust, row, widths, strict=False)) for row in cells]
        more = len(self.data) - _LISTED
        return lines + ([f"and {more:,} more, which -o writes for free."] if more > 0 else [])

    def _promise(self) -> list[str]:
        question = self.question
        what = f"sightings, up to {question.max_sightings} of each individual"
        lines = [
            f"Each count is of {what if question.max_sightings > 1 else 'individuals'}, "
            f"to within {self.margin} either way {COVERAGE:.0%} of the time."
        ]
        if question.individual is not None:
            lines.append(
                f"An individual adds to at most {question.max_cells} of the counts, chosen at random "
                "(--max-cells). Rows with no individual or no position add to none."
            )
        if self.threshold is not None:
            lines.append(f"Noisy counts under {self.threshold} are left out, so a missing row is not a zero.")
        return [
            *lines,
            f"Privacy for each individual: level {float(question.level):g}, delta {self.delta:g}.",
        ]

    def _cost(self) -> list[str]:
        lines = [f"Budget of {self.dataset}: {self.spent:g} of {self.budget:g} is spent."]
        if self.raise_refused:
            lines.append("The budget stays as it was first set. Only --raise-budget raises it.")
        if self.stored:
            lines.append(
                "This is the stored answer, which is free. If the data has changed, --refresh pays anew."
            )
        return lines
