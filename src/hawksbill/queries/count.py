"""Differentially private counts of individuals, under a budget."""

import os
from pathlib import Path
from typing import Any

import polars as pl

from hawksbill.core import units
from hawksbill.errors import InputError
from hawksbill.formats import saving
from hawksbill.formats.discretion import without_values
from hawksbill.formats.locate import Layout
from hawksbill.formats.opening import input_paths
from hawksbill.queries.budget import Account
from hawksbill.queries.counts import Counts
from hawksbill.queries.noisy_counts import CountNoise
from hawksbill.queries.question import DELTA, Period, Question, exact
from hawksbill.queries.reading import read_columns
from hawksbill.queries.regions import Regions
from hawksbill.queries.tally import tally
from hawksbill.store.home import home
from hawksbill.store.ledger import dataset_name, open_ledger
from hawksbill.store.staging import Staging

_DEGREES = dict.fromkeys(("deg", "degree", "degrees", "°"), 1.0)


@without_values
def count(
    data: Any,
    output: str | os.PathLike[str] | None = None,
    *,
    cell: str | None = None,
    regions: Any = None,
    region_name: str | None = None,
    individual: str | None = None,
    rows_are_individuals: bool = False,
    taxon: str | None = None,
    period: Period | None = None,
    time: str | None = None,
    day_first: bool | None = None,
    max_cells: int | None = None,
    max_sightings: int = 1,
    level: float | str = 1,
    delta: float = DELTA,
    budget: float | str | None = None,
    raise_budget: bool = False,
    dataset: str | None = None,
    refresh: bool = False,
    lat: str | None = None,
    lon: str | None = None,
    crs: str | None = None,
    hemisphere: str | None = None,
    blank_bad_rows: bool = False,
    force: bool = False,
) -> Counts:
    """Count the individuals in each cell or region of a file or frame. `.data` is a Polars frame.

    A frame needs a `dataset` name to hold its budget. The options are those of `hawksbill count`.
    """
    if (cell is None) == (regions is None):
        raise InputError("Say where to count, with either --cell 0.1deg or --regions FILE.")
    if (individual is None) != rows_are_individuals:
        raise InputError(
            "Give either --individual COL, the column that says which animal or person a row is of, or "
            "--rows-are-individuals if none is in two rows."
        )
    if period and individual and max_cells is None:
        raise InputError(
            "With --period, give --max-cells: the most counts that one individual may add to, such as the "
            "number of periods. Noise grows with it, and it must not be read off the data."
        )
    if not (name := dataset_name(data, dataset)):
        raise InputError("Name the dataset that holds the budget, as in dataset='sightings'.")
    shapes = None if regions is None else Regions(regions, region_name)
    question = Question(
        cell_deg=None if cell is None else units.quantity(cell, _DEGREES, what="--cell", example="0.1deg"),
        regions=shapes.digest if shapes else None,
        individual=individual,
        taxon=taxon,
        period=period,
        time=time,
        day_first=day_first,
        layout=Layout(lat, lon, crs, hemisphere),
        level=exact(level, "--level"),
        delta=delta,
        max_cells=1 if max_cells is None else max_cells,
        max_sightings=max_sightings,
    )
    limit = None if budget is None else exact(budget, "--budget")
    path = None if output is None else Path(output)
    inputs = [*input_paths(data), *input_paths(regions)]

    with Staging(force=force, inputs=[*inputs, home() / "ledger.jsonl", home() / "counts"]) as staging:
        if path:
            saving.check_name(path)
        file = path and staging.create(path)  # a path that cannot be written costs nothing
        drawn = None
        # The data is read with the ledger closed, so the second round asks again what others have done.
        while True:
            with open_ledger() as ledger:
                account = Account(ledger, name, limit, raise_budget=raise_budget)
                stored = None if refresh else account.stored(question)
                if stored:
                    account.record_budget()
                    event, answer = stored
                    break
                account.check(question.level)
                if drawn:
                    answer, facts = drawn
                    event = account.pay(question, answer, **facts)
                    break
            drawn = _draw(data, question, shapes, blank_bad=blank_bad_rows)
        if path and file:
            saving.save(answer, path, file)
    return Counts(
        answer,
        question,
        delta=float(event["delta"]),
        threshold=event["threshold"],
        margin=event["margin"],
        dataset=name,
        budget=float(account.budget),
        spent=float(account.spent),
        spent_delta=account.spent_delta,
        stored=bool(stored),
        raise_refused=account.raise_refused,
        output=path,
    )


def _draw(
    data: Any, question: Question, regions: Regions | None, *, blank_bad: bool
) -> tuple[pl.DataFrame, dict[str, Any]]:
    """A new answer, and the facts to keep with it."""
    noise = CountNoise(question)
    names = [name for name in (question.individual, question.taxon) if name is not None]
    # Dates are looked for in every column.
    located = read_columns(data, question.layout, None if question.period else names, blank_bad=blank_bad)
    true = tally(located, question, regions)
    if regions and question.has_public_rows:
        true = regions.with_empty(true)
    return noise(true), {"delta": noise.delta, "threshold": noise.threshold, "margin": noise.margin}
