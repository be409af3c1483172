"""The work on one part. Each task can run anywhere, and again."""

import json
from collections import Counter, deque
from collections.abc import Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl
lazy import pyarrow.parquet as pq

from hawksbill.errors import InputError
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

MOST_ROWS_SENT = 20_000_000
_ROW_GROUP = 20_000


class Surveyed(NamedTuple):
    survey: Survey
    size_bytes: int
    unmatched: list[str]
    left_out: Sequence[str]


def survey_part(request: Request, part: Part, *, remote: bool) -> tuple[Surveyed, Graph | None]:
    with closing(part):
        job = request.job([part], no_progress, hold=False)
        survey = Survey(part, job)
        _check_lacking(request, part, survey)
        if remote and job.links and survey.rows > MOST_ROWS_SENT:
            raise InputError(
                f"{part.name} has over {MOST_ROWS_SENT:,} rows, and under a policy a cluster holds the links of "
                "a whole part in memory. Split it, or leave out --scheduler."
            )
        surveyed = Surveyed(survey, job.held_bytes, request.matcher.unmatched(), part.source.left_out)
    return surveyed, job.links.graph if job.links else None


def _check_lacking(request: Request, part: Part, survey: Survey) -> None:
    """A column that only other parts have is blank here, which will not do for coordinates or for a rule."""
    fix = "Give it the same columns as the other parts."
    if survey.position and survey.rows and set(part.lacks) & set(survey.position.columns):
        raise InputError(
            f"{part.name} lacks the columns {' and '.join(map(repr, survey.position.columns))}. {fix}"
        )
    try:
        request.matcher.check([name for name in part.columns if name not in part.lacks])
    except InputError:
        raise InputError(f"{part.name} lacks a column that the policy asks about. {fix}") from None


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
        with closing(survey.table), Staging(force=True) as staging:
            if path is None:
                deque(batches, maxlen=0)
                return transform.result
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


def gather_bucket(like: Part, ranked: list[Path], buckets: int, task: tuple[int, Path]) -> None:
    """Write one range of ranks from every part, in the format of the part `like`."""
    bucket, path = task
    width = 2**64 // buckets
    low, high = bucket * width, (bucket + 1) * width - 1 if bucket + 1 < buckets else 2**64 - 1
    wanted = pl.col(order.RANK).is_between(pl.lit(low, pl.UInt64), pl.lit(high, pl.UInt64))
    scans = [pl.scan_parquet(part, glob=False, hive_partitioning=False).filter(wanted) for part in ranked]
    rows = pl.concat(scans, how="diagonal_relaxed").collect().sort(order.RANK).drop(order.RANK)
    with Staging(force=True) as staging:
        like.write([rows], path, staging)


def _write_ranked(batches: Iterable[pl.DataFrame], path: Path, staging: Staging) -> None:
    """In small row groups, so that a range of ranks can be read alone."""
    tables = (batch.to_arrow() for batch in batches)
    first = next(tables)
    with pq.ParquetWriter(staging.create(path), first.schema, compression="lz4") as writer:
        for table in chain([first], tables):
            writer.write_table(table, row_group_size=_ROW_GROUP)
