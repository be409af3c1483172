"""The main job: sensitive locations in, and a release that is safe to publish out."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from hawksbill.core.grid import Generalisation
from hawksbill.core.guarantee import Per
from hawksbill.core.key import Key
from hawksbill.errors import InputError
from hawksbill.formats.discretion import without_values
from hawksbill.formats.locate import Layout
from hawksbill.formats.opening import input_paths, open_source
from hawksbill.formats.source import Source
from hawksbill.release import history
from hawksbill.release.pipeline import Progress, no_progress
from hawksbill.release.policy.rules import Policy, choose_policy
from hawksbill.release.prepare import Request
from hawksbill.release.result import Release
from hawksbill.release.statement import systems_of, write_statement
from hawksbill.release.treatments import Choices
from hawksbill.release.whole import publish_whole
from hawksbill.store.keys import KeyLike, key_paths, resolve_key
from hawksbill.store.ledger import dataset_name
from hawksbill.store.staging import Staging, statement_path
lazy from hawksbill.formats import saving
lazy from hawksbill.formats.partitions import find_partitions
lazy from hawksbill.release.crosswalk import Crosswalk
lazy from hawksbill.release.parts.folder import publish_parts
lazy from hawksbill.release.within import Within, check_public

type PathLike = str | os.PathLike[str]


@without_values
def protect(
    data: Any,
    output: PathLike | None = None,
    *,
    radius: str | None = None,
    level: float | None = None,
    epsilon: str | None = None,
    category: int | None = None,
    policy: PathLike | None = None,
    per: Per = "place",
    within: Any = None,
    width: str | None = None,
    shore: str | None = None,
    prior: Any = None,
    move: str | None = None,
    lat: str | None = None,
    lon: str | None = None,
    crs: str | None = None,
    hemisphere: str | None = None,
    keep: str | Sequence[str] = (),
    drop: str | Sequence[str] = (),
    blank_bad_rows: bool = False,
    key: KeyLike = None,
    dataset: str | None = None,
    crosswalk: PathLike | None = None,
    scheduler: str | None = None,
    dry_run: bool = False,
    force: bool = False,
    progress: Progress = no_progress,
) -> Release:
    """Protect a file, a package, a list of related files, or a pandas, GeoPandas or Polars frame.

    With `output`, the release is written there in the input's format, with its statement beside it.
    Without, it is in `.data`: the kind of frame that was given, or a Polars frame for a file.
    The input is never changed. The options are those of `hawksbill protect`.
    """
    rules = choose_policy(policy, per=per, radius=radius, level=level, epsilon=epsilon, category=category)
    if per == "dataset" and (policy or within is not None):
        raise InputError("--per dataset moves every row alike, so it cannot follow --policy or --within.")
    region = _within(rules, within, width=width, shore=shore, prior=prior, move=move)
    if region:
        check_public(within, data, "The region")
        check_public(prior, data, "The prior")
    layout, choices = Layout(lat, lon, crs, hemisphere), Choices.of(keep, drop)
    inputs, files = input_paths(data), [*rules.files, *input_paths(within), *input_paths(prior)]
    versions = _versions(inputs)
    output, crosswalk = (None if dry_run or path is None else Path(path) for path in (output, crosswalk))
    parts = (
        find_partitions(inputs[0])
        if len(inputs) == 1 and inputs[0].is_dir() and (output or dry_run)
        else None
    )
    source = None if parts else open_source(data)

    with Staging(force=force, inputs=[*inputs, *files, *key_paths(key)]) as staging:
        _check_outputs(source, output, crosswalk, staging)
        secret = Key.generate() if dry_run else resolve_key(key)  # a dry run shows nothing of the real draw
        dataset = dataset_name(data, dataset)
        request = Request(rules, secret, layout, choices, region, dataset, blank_bad_rows, files)
        pairs = Crosswalk() if crosswalk else None
        if source:
            done = publish_whole(
                source, request, output, staging, crosswalk=pairs, dry_run=dry_run, progress=progress
            )
        elif parts:
            done = publish_parts(parts, request, output, staging, scheduler=scheduler, progress=progress)
        if _versions(inputs) != versions:
            raise InputError("The input changed while it was being read. Run this again.")

        past = history.record(done.methods, secret, dataset=dataset, own_key=key is None, dry_run=dry_run)
        systems = systems_of(source.tables if source else parts.parts[:1] if parts else (), crs)
        columns = [table.columns for table in done.tables]
        statement = write_statement(done.methods, columns, past.sentence, systems)
        if output:
            staging.create(statement_path(output)).write(statement.encode())
        if pairs and crosswalk:
            saving.save(pairs.rows(), crosswalk, staging.create(crosswalk, private=True))
    return Release(
        **vars(done), statement=statement, history=past, output=output, crosswalk=crosswalk, dry_run=dry_run
    )


def _check_outputs(
    source: Source | None, output: Path | None, crosswalk: Path | None, staging: Staging
) -> None:
    if source and output:
        source.check_output(output)
    if crosswalk:
        saving.check_name(crosswalk)
    if crosswalk and not source:
        raise InputError(
            "A crosswalk is held in memory, so it is not made for a folder of parts. Give it one part."
        )
    if crosswalk and output and output.resolve() in crosswalk.resolve().parents:
        raise InputError("The crosswalk is private, so it cannot go inside the release.")
    if output:
        staging.check(output)
        staging.check(statement_path(output))
    if crosswalk:
        staging.check(crosswalk)


def _within(policy: Policy, within: Any, **options: Any) -> Within | None:
    given = {name: value for name, value in options.items() if value is not None}
    if within is None:
        if given:
            raise InputError(f"--{min(given)} needs --within.")
        return None
    if any(isinstance(setting, Generalisation) for setting in policy.settings):
        raise InputError(
            "A category publishes the centres of cells, so it cannot keep them --within a region."
        )
    return Within(within, **given)


def _versions(paths: Sequence[Path]) -> list[tuple[int, int]]:
    """The two passes must see the same rows."""
    files = (file for path in paths for file in (sorted(path.rglob("*")) if path.is_dir() else [path]))
    return [(status.st_size, status.st_mtime_ns) for status in map(Path.stat, filter(Path.is_file, files))]
