"""Publishing a file, package or frame: read, plan, transform, write."""

from collections import deque
from collections.abc import Sequence
from pathlib import Path

import polars as pl

from hawksbill.errors import InputError, PositionNotFound
from hawksbill.formats.source import Source, Table
from hawksbill.release.anchors import parents_first
from hawksbill.release.guard import KnownPlaces
from hawksbill.release.pipeline import Progress
from hawksbill.release.plan import Plan, make_plan
from hawksbill.release.prepare import Extent, Outcome, Request
from hawksbill.release.survey import Job, Survey
from hawksbill.release.transform import Transform
from hawksbill.store.staging import Staging
lazy from hawksbill.release.crosswalk import Crosswalk


def publish_whole(
    source: Source,
    request: Request,
    output: Path | None,
    staging: Staging,
    *,
    crosswalk: Crosswalk | None,
    dry_run: bool,
    progress: Progress,
) -> Outcome:
    job = request.job(source.tables, progress)
    surveys, left_out = _survey(source.tables, job)
    used, ranks = request.used(job.links.graph if job.links else None, surveys)
    extent = Extent.of(surveys)
    methods = request.methods(used, extent)
    extent.check(methods)
    places = KnownPlaces(pl.concat([survey.place_names.values() for survey in surveys]))
    # One name for the whole of a wide survey, such as its sea, may stay in its title.
    local = [survey.place_names.values(fewest=2 if extent.is_wide else 1) for survey in surveys]
    source.withhold_names(KnownPlaces(pl.concat(local)).phrases.to_list())
    plans: dict[Table, Plan] = {}
    by_table = {}
    for survey, own in zip(surveys, ranks, strict=True):
        parents = [plans[join.parent] for join in survey.table.joins if join.parent in plans]
        plan = make_plan(survey, places, methods, radius_m=request.policy.radius_m, parents=parents)
        plans[survey.table] = plan
        by_table[survey.table] = Transform(survey, plan, methods, own, crosswalk)
    transforms = {table: by_table[table] for table in source.tables if table in by_table}

    compact = source.compact if output else None
    published = {table: transform.batches(progress, compact) for table, transform in transforms.items()}
    data = None
    if output:
        source.write(published, output, staging)
    elif dry_run:
        for batches in published.values():
            deque(batches, maxlen=0)
    else:
        data = source.collect(published)
    results = [transform.result for transform in transforms.values()]
    return Outcome(methods, results, [*source.left_out, *left_out], request.matcher.unmatched(), data)


def _survey(tables: Sequence[Table], job: Job) -> tuple[list[Survey], list[str]]:
    """The surveys of the tables to publish, in the order made, and a phrase for each of the others."""
    surveys, failures = [], {}
    for table in parents_first(tables):
        try:
            surveys.append(Survey(table, job))
        except PositionNotFound as failure:
            failures[table.name] = failure
    if not any(survey.position for survey in surveys):
        fault = InputError("No table has coordinates. Name their columns with --lat and --lon.")
        raise next(iter(failures.values()), fault)
    return surveys, [f"{name}, which has no coordinates" for name in failures]
