"""From a source and a policy to one transform for each table: everything before a row is written."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from hawksbill.core.key import Key
from hawksbill.errors import InputError, PositionNotFound
from hawksbill.formats.locate import Layout
from hawksbill.formats.source import Table
from hawksbill.release.anchors import Anchors, parents_first
from hawksbill.release.crosswalk import Crosswalk
from hawksbill.release.guard import KnownPlaces
from hawksbill.release.methods import Method, method_for
from hawksbill.release.pipeline import Progress
from hawksbill.release.plan import make_plan
from hawksbill.release.policy.links import Links
from hawksbill.release.policy.matching import Matcher
from hawksbill.release.policy.rules import Policy
from hawksbill.release.settings import Publish
from hawksbill.release.survey import Job, Survey
from hawksbill.release.transform import Transform
from hawksbill.release.treatments import Choices

if TYPE_CHECKING:
    from hawksbill.release.within import Within


@dataclass(frozen=True)
class Request:
    """What the user asked for."""

    policy: Policy
    key: Key
    layout: Layout
    choices: Choices
    within: "Within | None"
    dataset: str | None
    blank_bad: bool


@dataclass(frozen=True)
class Prepared:
    transforms: dict[Table, Transform]
    methods: list[Method]
    left_out: list[str]
    unmatched: list[str]


def prepare(
    tables: Sequence[Table], request: Request, crosswalk: Crosswalk | None, progress: Progress
) -> Prepared:
    policy = request.policy
    columns = [column for table in tables for column in table.columns]
    request.choices.check(columns)
    matcher = Matcher(policy, request.key, columns)
    links = Links(matcher, tables) if policy.rules else None
    job = Job(policy, request.layout, request.choices, request.blank_bad, progress, Anchors(tables), links)
    surveys, left_out = _survey(tables, job)

    ranks = links.ranks() if links else {}
    used = np.unique(np.concatenate([[], *ranks.values()])).astype(int).tolist() or [
        policy.rank(policy.default)
    ]
    latitudes = min(survey.latitudes[0] for survey in surveys), max(survey.latitudes[1] for survey in surveys)
    methods = [
        method_for(
            policy.settings[rank],
            request.key,
            within=request.within,
            dataset=request.dataset,
            latitudes=latitudes,
        )
        for rank in used
    ]
    some_points = np.hstack([survey.some_points for survey in surveys])
    for method in methods:
        if method.confined and some_points.size:
            method.confined.check(*some_points)

    mixed = sum(method.setting != Publish.WITHHOLD for method in methods) > 1
    places = KnownPlaces(pl.concat([survey.place_names.values() for survey in surveys]))
    transforms = {}
    for survey in surveys:
        plan = make_plan(survey, places, radius_m=job.radius_m, mixed=mixed)
        own_ranks = np.searchsorted(used, ranks[survey.table]) if links else None
        transforms[survey.table] = Transform(survey, plan, methods, own_ranks, crosswalk)
    return Prepared(transforms, methods, left_out, matcher.unmatched())


def _survey(tables: Sequence[Table], job: Job) -> tuple[list[Survey], list[str]]:
    """The surveys of the tables to publish, and a phrase for each of the others."""
    surveys, failures = {}, {}
    for table in parents_first(tables):
        try:
            surveys[table] = Survey(table, job)
        except PositionNotFound as failure:
            failures[table.name] = failure
    if not any(survey.position for survey in surveys.values()):
        fault = InputError("No table has coordinates. Name their columns with --lat and --lon.")
        raise next(iter(failures.values()), fault)
    left_out = [f"{name}, which has no coordinates" for name in failures]
    return [surveys[table] for table in tables if table in surveys], left_out
