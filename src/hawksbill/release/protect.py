"""The main job: a table of sensitive locations in, and one that is safe to publish out."""

import os
from collections import deque
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from hawksbill.core.guarantee import Guarantee, Per
from hawksbill.core.key import Key
from hawksbill.core.mechanisms import mechanism_for
from hawksbill.errors import InputError, PositionNotFound
from hawksbill.formats.discretion import without_values
from hawksbill.formats.locate import Layout
from hawksbill.formats.opening import open_source
from hawksbill.formats.source import Source
from hawksbill.release.crosswalk import Crosswalk
from hawksbill.release.pipeline import Progress
from hawksbill.release.plan import make_plan
from hawksbill.release.pseudonyms import Pseudonyms
from hawksbill.release.result import Release
from hawksbill.release.statement import write_statement
from hawksbill.release.survey import Survey
from hawksbill.release.transform import Transform
from hawksbill.release.treatments import Choices
from hawksbill.store.keys import KeyLike, key_paths, resolve_key
from hawksbill.store.staging import Staging, statement_path

PathLike = str | os.PathLike[str]


@without_values
def protect(
    data: Any,
    output: PathLike | None = None,
    *,
    radius: str | None = None,
    level: float | None = None,
    epsilon: str | None = None,
    per: Per = "place",
    lat: str | None = None,
    lon: str | None = None,
    crs: str | None = None,
    hemisphere: str | None = None,
    keep: str | Sequence[str] = (),
    drop: str | Sequence[str] = (),
    blank_bad_rows: bool = False,
    key: KeyLike = None,
    crosswalk: PathLike | None = None,
    dry_run: bool = False,
    force: bool = False,
    progress: Progress = lambda *_: None,
) -> Release:
    """Protect a file, or a pandas, GeoPandas or Polars frame. The input is never changed.

    With `output`, the release is written there in the input's format, with its statement beside it.
    Without, it is in `.data`: the kind of frame that was given, or a Polars frame for a file.
    The options are those of `hawksbill protect`.
    """
    guarantee = Guarantee.parse(radius=radius, level=level, epsilon=epsilon, per=per)
    layout = Layout(lat, lon, crs, hemisphere)
    choices = Choices(_names(keep), _names(drop))
    source = open_source(data)
    choices.check([column for table in source.tables for column in table.columns])
    output, crosswalk = (None if dry_run or path is None else Path(path) for path in (output, crosswalk))
    inputs = [Path(data)] if isinstance(data, str | os.PathLike) else []

    with Staging(force=force, inputs=[*inputs, *key_paths(key)]) as staging:
        if output:
            source.check_output(output)
        for path in filter(None, (output, output and statement_path(output), crosswalk)):
            staging.check(path)
        surveys, left_out = _survey(
            source, guarantee, layout=layout, choices=choices, blank_bad=blank_bad_rows, progress=progress
        )
        secret = Key.generate() if dry_run else resolve_key(key)  # a dry run shows nothing of the real draw
        mechanism, pseudonym = mechanism_for(guarantee, secret), Pseudonyms(secret, guarantee.setting)
        pairs = Crosswalk() if crosswalk else None
        transforms = {
            survey.table: Transform(
                survey, make_plan(survey, guarantee), mechanism, pseudonym=pseudonym, crosswalk=pairs
            )
            for survey in surveys
        }
        published = {table: transform.batches(progress) for table, transform in transforms.items()}
        collected = None
        if output:
            source.write(published, output, staging)
        elif dry_run:
            for batches in published.values():
                deque(batches, maxlen=0)
        else:
            collected = source.collect(published)

        tables = [transform.result() for transform in transforms.values()]
        statement = write_statement(guarantee, [table.columns for table in tables])
        if output:
            staging.create(statement_path(output)).write(statement.encode())
        if pairs and crosswalk:
            pairs.write(staging.create(crosswalk, private=True))
    left_out = [*source.left_out, *left_out]
    return Release(guarantee, statement, tables, left_out, collected, output, crosswalk, dry_run)


def _survey(source: Source, guarantee: Guarantee, **options: Any) -> tuple[list[Survey], list[str]]:
    """The surveys of the tables that have coordinates, and a phrase for each that has none."""
    surveys, failures = [], {}
    for table in source.tables:
        try:
            surveys.append(Survey(table, guarantee, **options))
        except PositionNotFound as failure:
            failures[table.name] = failure
    if not surveys:
        raise next(iter(failures.values()), InputError("The input holds no table."))
    return surveys, [f"{name}, which has no coordinates" for name in failures]


def _names(given: str | Sequence[str]) -> list[str]:
    return [given] if isinstance(given, str) else [str(name) for name in given]
