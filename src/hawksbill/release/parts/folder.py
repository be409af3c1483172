"""Directing the work on a folder of parts: survey them all, plan once, publish each, and resume after a crash."""

import hashlib
import math
import pickle
import shutil
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from operator import attrgetter
from pathlib import Path

import numpy as np

from hawksbill import __version__
from hawksbill.core.arrays import Floats
from hawksbill.core.units import counted
from hawksbill.errors import InputError
from hawksbill.formats.partitions import Part, Partitions
from hawksbill.release import dependence, order
from hawksbill.release.guard import KnownPlaces
from hawksbill.release.methods import Method
from hawksbill.release.parts.cluster import Map, workers
from hawksbill.release.parts.tasks import (
    Publication,
    Surveyed,
    counts_path,
    gather_bucket,
    saved_result,
    survey_part,
)
from hawksbill.release.pipeline import Progress
from hawksbill.release.plan import make_plan
from hawksbill.release.policy.graph import Graph
from hawksbill.release.policy.links import Ranks
from hawksbill.release.prepare import Extent, Outcome, Request
from hawksbill.release.result import TableResult
from hawksbill.store.staging import Staging

_ADDED_BYTES = 150  # to each row, by notes and pseudonyms
_POINTS_PER_PART = 50


def publish_parts(
    parts: Partitions,
    request: Request,
    output: Path | None,
    staging: Staging,
    *,
    scheduler: str | None,
    progress: Progress,
) -> Outcome:
    request.job(parts.parts[:1], progress)  # so that workers are sent any solved matrix
    with workers(scheduler) as run:
        surveyed, graph = _survey(parts, request, run, progress, remote=scheduler is not None)
        surveys = [each.survey for each in surveyed]
        used, ranks = request.used(graph, surveys)
        extent = Extent.of(surveys)
        methods = request.methods(used, extent)
        extent.check(methods)
        places = KnownPlaces(surveys[0].place_names.values())
        plan = make_plan(surveys[0], places, methods, radius_m=request.policy.radius_m)
        telling = any(survey.order.follows_position() for survey in surveys) or _parts_are_regions(surveyed)
        publication = Publication(request, replace(plan, reorder=plan.reorder or telling), used, extent)
        surveys[0].forget_samples()

        result = TableResult(parts.folder.name, plan.columns, reordered=publication.plan.reorder)
        draft = output and _draft(output, staging, _signature(parts, publication, methods))
        rows = sum(survey.rows for survey in surveys)
        for each in _publish(parts, surveyed, ranks, publication, draft, run):
            result.add(each)
            progress("Protecting", result.rows + result.rows_withheld, rows)
    if draft:
        _tidy(draft)
    unmatched = [name for name in surveyed[0].unmatched if all(name in each.unmatched for each in surveyed)]
    left_out = [f"{counted(parts.others, 'other file')} in the folder"] * (parts.others > 0)
    phrases = Counter(phrase for each in surveyed for phrase in each.left_out)
    left_out += [f"{phrase}, in {counted(count, 'part')}" for phrase, count in phrases.items()]
    return Outcome(methods, [result], left_out, unmatched)


def _survey(
    parts: Partitions, request: Request, run: Map, progress: Progress, *, remote: bool
) -> tuple[list[Surveyed], Graph]:
    """Every part's survey. The first takes over the samples of the others, so memory stays flat."""
    surveyed: list[Surveyed] = []
    graph, rows = Graph(), 0
    for each, own in run(partial(survey_part, request, remote=remote), parts.parts):
        surveyed.append(each)
        if own:
            graph.extend(own)
        first, survey = surveyed[0].survey, each.survey
        if survey.decided != first.decided:
            raise InputError(
                f"{survey.table.name} differs from {first.table.name} in which columns hold the coordinates. "
                "Name them with --lat and --lon."
            )
        if survey is not first:
            first.take_samples(survey)
            first.marks.merge(survey.marks)
            survey.marks = first.marks
        rows += survey.rows
        progress("Checking", rows, rows * len(parts.parts) // len(surveyed))
    return surveyed, graph


def _parts_are_regions(surveyed: Sequence[Surveyed]) -> bool:
    """Whether the part that a row is in tells where it is, as after a sort or a split by grid square."""
    points: list[Floats] = [
        each.survey.some_points[:, :: 1 + each.survey.some_points.shape[1] // _POINTS_PER_PART]
        for each in surveyed
    ]
    numbers = np.repeat(np.arange(len(points)), [some.shape[1] for some in points])
    if len(np.unique(numbers)) < 2:
        return False
    mixed = np.random.default_rng(0).permutation(len(numbers))
    lat, lon = np.hstack(points)[:, mixed]
    return dependence.category_dependence(numbers[mixed], lat, lon) > dependence.limit(len(numbers))


def _signature(parts: Partitions, publication: Publication, methods: Sequence[Method]) -> str:
    """Equal for two runs only if the parts that one finished are right for the other."""
    request, plan = publication.request, publication.plan
    inputs = [*(part.path for part in parts.parts), *request.files]
    versions = [(str(path), path.stat().st_size, path.stat().st_mtime_ns) for path in inputs if path.exists()]
    settings: list[object] = [(method.label, method.as_dict()) for method in methods]
    if within := request.within:
        region = pickle.dumps((within.within, within.width, within.shore, within.prior))
        settings.append(hashlib.sha256(region).hexdigest())
    facts = (__version__, versions, settings, plan.columns, plan.reorder, request.layout, request.blank_bad)
    return request.key.derive(f"unfinished {facts}").fingerprint


def _draft(output: Path, staging: Staging, signature: str) -> Path:
    draft = staging.resume_folder(output)
    if not (draft / f".{signature}").exists():
        shutil.rmtree(draft)
        draft.mkdir()
        (draft / f".{signature}").touch()
    return draft


def _publish(
    parts: Partitions,
    surveyed: Sequence[Surveyed],
    ranks: Sequence[Ranks | None],
    publication: Publication,
    draft: Path | None,
    run: Map,
) -> Iterator[TableResult]:
    surveys = [each.survey for each in surveyed]
    if draft is None:
        yield from run(publication, [(survey, own, None) for survey, own in zip(surveys, ranks, strict=True)])
        return
    # The source's file and folder names can name places, so parts are only numbered.
    shuffle = publication.plan.reorder
    paths = [
        draft / (f".ranked-{n:05}" if shuffle else f"part-{n:05}{parts.suffix}") for n in range(len(surveys))
    ]
    done = {path for path in paths if counts_path(path).exists()}
    yield from map(saved_result, done)
    yield from run(
        publication, [task for task in zip(surveys, ranks, paths, strict=True) if task[2] not in done]
    )
    if shuffle:
        size_bytes = sum(each.size_bytes + _ADDED_BYTES * each.survey.rows for each in surveyed)
        count = max(1, math.ceil(size_bytes / order.BUCKET_BYTES))
        buckets = [(n, draft / f"part-{n:05}{parts.suffix}") for n in range(count)]
        like = max((survey.table for survey in surveys), key=attrgetter("holds_any_text"))
        assert isinstance(like, Part)
        gather = partial(gather_bucket, like, paths, count)
        list(run(gather, [bucket for bucket in buckets if not bucket[1].exists()]))


def _tidy(draft: Path) -> None:
    for path in draft.glob(".*"):
        path.unlink()
