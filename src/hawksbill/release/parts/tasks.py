"""The work on one part. Each task can run anywhere, and again."""

import json
from collections import Counter, deque
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from hawksbill.formats.partitions import Part
from hawksbill.release import order
from hawksbill.release.pipeline import no_progress
from hawksbill.release.plan import Plan
from hawksbill.release.policy.graph import Graph
from hawksbill.release.policy.links import Ranks
from hawksbill.release.prepare import Extent, Request
from hawksbill.release.result import TableResult
from hawksbill.release.survey import Survey
from hawksbill.release.transform import Transform
from hawksbill.store.staging import Staging

_ROW_GROUP = 20_000


class Location(NamedTuple):
    folder: Path
    path: Path


class Surveyed(NamedTuple):
    survey: Survey
    size_bytes: int
    unmatched: list[str]


def survey_part(request: Request, location: Location) -> tuple[Surveyed, Graph | None]:
    part = Part(*location)
    job = request.job([part], no_progress, hold=False)
    survey = Survey(part, job)
    return Surveyed(
        survey, job.held_bytes, request.matcher.unmatched()
    ), job.links.graph if job.links else None


@dataclass(frozen=True)
class Publication:
    """What every part is published by."""

    request: Request
    plan: Plan
    used: list[int]
    extent: Extent

    def __call__(self, task: tuple[Survey, Ranks | None, Path | None]) -> TableResult:
        """Write a part's published rows, or with no path only count them. Rows to shuffle get their ranks."""
        survey, ranks, path = task
        assert isinstance(survey.table, Part)
        transform = Transform(survey, self.plan, self.request.methods(self.used, self.extent), ranks, None)
        batches = transform.in_source_order(no_progress)
        if path is None:
            deque(batches, maxlen=0)
            return transform.result
        with Staging(force=True) as staging:
            counts = staging.create(counts_path(path))  # placed last, so it marks the part as done
            if self.plan.reorder:
                _write_ranked(
                    order.by_rank(batches, rows=survey.rows, handle=survey.table.handle), path, staging
                )
            else:
                survey.table.write(batches, path, staging)
            result = vars(transform.result)
            counts.write(
                json.dumps({k: v for k, v in result.items() if isinstance(v, int | Counter)}).encode()
            )
        return transform.result


def counts_path(path: Path) -> Path:
    return path.with_name(f".{path.name}.json")


def saved_result(path: Path) -> TableResult:
    counts = json.loads(counts_path(path).read_bytes())
    fields: dict[str, Any] = {k: Counter(v) if isinstance(v, dict) else v for k, v in counts.items()}
    return TableResult("", {}, **fields)


def gather_bucket(like: Location, ranked: list[Path], buckets: int, task: tuple[int, Path]) -> None:
    """Write one range of ranks from every part, in the format of the part `like`."""
    bucket, path = task
    width = 2**64 // buckets
    low, high = bucket * width, (bucket + 1) * width - 1 if bucket + 1 < buckets else 2**64 - 1
    wanted = pl.col(order.RANK).is_between(pl.lit(low, pl.UInt64), pl.lit(high, pl.UInt64))
    scans = [pl.scan_parquet(part, glob=False, hive_partitioning=False).filter(wanted) for part in ranked]
    rows = pl.concat(scans, how="diagonal_relaxed").collect().sort(order.RANK).drop(order.RANK)
    with Staging(force=True) as staging:
        Part(*like).write([rows], path, staging)


def _write_ranked(batches: Iterable[pl.DataFrame], path: Path, staging: Staging) -> None:
    """In small row groups, so that a range of ranks can be read alone."""
    import pyarrow.parquet as pq

    tables = (batch.to_arrow() for batch in batches)
    first = next(tables)
    with pq.ParquetWriter(staging.create(path), first.schema, compression="lz4") as writer:
        for table in chain([first], tables):
            writer.write_table(table, row_group_size=_ROW_GROUP)
