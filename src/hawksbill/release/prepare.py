"""What the user asked for, and the steps from it to methods that every kind of input shares."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np

from hawksbill.core.arrays import Floats
from hawksbill.core.guarantee import Guarantee
from hawksbill.core.key import Key
from hawksbill.core.sphere import distance_m
from hawksbill.formats.locate import Layout
from hawksbill.formats.source import Table
from hawksbill.release.anchors import Anchors
from hawksbill.release.methods import Method, method_for
from hawksbill.release.pipeline import Progress
from hawksbill.release.policy.graph import Graph
from hawksbill.release.policy.links import Links, Ranks, settle
from hawksbill.release.policy.matching import Matcher
from hawksbill.release.policy.rules import Policy
from hawksbill.release.result import TableResult
from hawksbill.release.stamps import Regions
from hawksbill.release.survey import Job, Survey
from hawksbill.release.treatments import Choices
lazy from hawksbill.release.within import Within

type _Within = Within  # named in a dataclass itself, it would be imported at once

_MOST_POINTS = 5000
_WIDE_M = 100_000


@dataclass(frozen=True, repr=False)
class Extent:
    """Where the true points are, as far as any method needs to know."""

    latitudes: tuple[float, float]  # the nearest to the equator, and the farthest
    some_points: Floats

    @classmethod
    def of(cls, surveys: Sequence[Survey]) -> Self:
        nearest, farthest = zip(*(survey.latitudes for survey in surveys), strict=True)
        points = np.hstack([survey.some_points for survey in surveys])
        return cls((min(nearest), max(farthest)), points[:, :: 1 + points.shape[1] // _MOST_POINTS])

    @property
    def is_wide(self) -> bool:
        """Whether much of the data is far from any one point."""
        lat, lon = self.some_points
        return bool(len(lat) and np.mean(distance_m(lat, lon, lat[:1], lon[:1]) > _WIDE_M) > 0.25)

    def check(self, methods: Sequence[Method]) -> None:
        for method in methods:
            if method.confined and self.some_points.size:
                method.confined.check(*self.some_points)


@dataclass(frozen=True)
class Request:
    policy: Policy
    key: Key
    layout: Layout
    choices: Choices
    within: _Within | None
    dataset: str | None
    blank_bad: bool
    files: Sequence[Path]
    """Those of the policy and the region."""

    def __getstate__(self) -> dict[str, Any]:
        """Another process opens the policy's regions for itself."""
        return {name: value for name, value in vars(self).items() if name != "matcher"}

    @cached_property
    def matcher(self) -> Matcher:
        return Matcher(self.policy, self.key)

    def job(self, tables: Sequence[Table], progress: Progress, *, hold: bool = True) -> Job:
        """What the surveys of these tables share, once the options are checked against their columns."""
        columns = [column for table in tables for column in table.columns]
        self.choices.check(columns)
        self.matcher.check(columns)
        links = Links(self.matcher, tables) if self.policy.rules else None
        regions: Regions = {
            each: self.within.confine(each, self.key)
            for each in self.policy.settings
            if self.within and isinstance(each, Guarantee)
        }
        anchors = Anchors(tables)
        return Job(
            self.policy, self.layout, self.choices, self.blank_bad, progress, anchors, links, regions, hold
        )

    def used(
        self, graph: Graph | None, surveys: Sequence[Survey]
    ) -> tuple[list[int], Sequence[Ranks | None]]:
        """The policy's ranks that any row has, and each table's ranks as indices into those."""
        sizes = [survey.rows for survey in surveys]
        if graph and self.policy.rules and any(sizes):
            return settle(graph, sizes, self.matcher.unknown_rank)
        return [self.policy.rank(self.policy.default)], [None] * len(surveys)

    def methods(self, used: Sequence[int], extent: Extent) -> list[Method]:
        options: dict[str, Any] = {
            "within": self.within,
            "dataset": self.dataset,
            "latitudes": extent.latitudes,
        }
        return [method_for(self.policy.settings[rank], self.key, **options) for rank in used]


@dataclass(frozen=True)
class Outcome:
    methods: list[Method]
    tables: list[TableResult]
    left_out: list[str]
    unmatched: list[str]
    data: Any = None
