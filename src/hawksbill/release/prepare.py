"""What the user asked for, and the steps from it to methods that every kind of input shares."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from hawksbill.core.arrays import Floats, Ints
from hawksbill.core.key import Key
from hawksbill.core.sphere import distance_m
from hawksbill.formats.locate import Layout
from hawksbill.formats.source import Table
from hawksbill.release.anchors import Anchors
from hawksbill.release.methods import Method, method_for
from hawksbill.release.pipeline import Progress
from hawksbill.release.policy.links import Links
from hawksbill.release.policy.matching import Matcher
from hawksbill.release.policy.rules import Policy
from hawksbill.release.result import TableResult
from hawksbill.release.settings import Publish
from hawksbill.release.survey import Job, Survey
from hawksbill.release.treatments import Choices

if TYPE_CHECKING:
    from hawksbill.release.within import Within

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
    within: "Within | None"
    dataset: str | None
    blank_bad: bool
    files: Sequence[Path]
    """Those of the policy and the region."""

    def job(self, tables: Sequence[Table], progress: Progress, *, hold: bool = True) -> tuple[Job, Matcher]:
        """What the surveys of these tables share, once the options are checked against their columns."""
        columns = [column for table in tables for column in table.columns]
        self.choices.check(columns)
        matcher = Matcher(self.policy, self.key, columns)
        links = Links(matcher, tables) if self.policy.rules else None
        job = Job(
            self.policy, self.layout, self.choices, self.blank_bad, progress, Anchors(tables), links, hold
        )
        return job, matcher

    def used(self, ranks: Sequence[Ints] | None, tables: int) -> tuple[list[int], Sequence[Ints | None]]:
        """The policy's ranks that any row has, and each table's ranks as indices into those."""
        default = [self.policy.rank(self.policy.default)]
        if ranks is None:
            return default, [None] * tables
        used = sorted({int(rank) for own in ranks for rank in np.unique(own)}) or default
        return used, [np.searchsorted(used, own).astype(own.dtype) for own in ranks]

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


def is_mixed(methods: Sequence[Method]) -> bool:
    """Whether published rows differ in protection."""
    return sum(method.setting != Publish.WITHHOLD for method in methods) > 1
