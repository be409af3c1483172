"""The main job: sensitive locations in, and a release that is safe to publish out."""

import os
from collections import deque
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hawksbill.core.grid import Generalisation
from hawksbill.core.guarantee import Per
from hawksbill.core.key import Key
from hawksbill.errors import InputError
from hawksbill.formats.discretion import without_values
from hawksbill.formats.locate import Layout
from hawksbill.formats.opening import open_source
from hawksbill.release import history
from hawksbill.release.crosswalk import Crosswalk
from hawksbill.release.pipeline import Progress
from hawksbill.release.policy.rules import Policy, choose_policy
from hawksbill.release.prepare import Request, prepare
from hawksbill.release.result import Release
from hawksbill.release.statement import write_statement
from hawksbill.release.treatments import Choices
from hawksbill.store.keys import KeyLike, key_paths, resolve_key
from hawksbill.store.ledger import dataset_name
from hawksbill.store.staging import Staging, statement_path

if TYPE_CHECKING:
    from hawksbill.release.within import Within

PathLike = str | os.PathLike[str]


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
    dry_run: bool = False,
    force: bool = False,
    progress: Progress = lambda *_: None,
) -> Release:
    """Protect a file, a package, a list of related files, or a pandas, GeoPandas or Polars frame.

    With `output`, the release is written there in the input's format, with its statement beside it.
    Without, it is in `.data`: the kind of frame that was given, or a Polars frame for a file.
    The input is never changed. The options are those of `hawksbill protect`.
    """
    rules = choose_policy(policy, per=per, radius=radius, level=level, epsilon=epsilon, category=category)
    if per == "dataset" and policy:
        raise InputError("--per dataset moves every row alike, so it cannot follow a --policy.")
    region = _within(rules, within, width=width, shore=shore, prior=prior, move=move)
    layout, choices = Layout(lat, lon, crs, hemisphere), Choices(_names(keep), _names(drop))
    source = open_source(data)
    inputs = _paths(data)
    versions = _versions(inputs)
    output, crosswalk = (None if dry_run or path is None else Path(path) for path in (output, crosswalk))

    with Staging(
        force=force, inputs=[*inputs, *rules.files, *_paths([within, prior]), *key_paths(key)]
    ) as staging:
        if output:
            source.check_output(output)
            if crosswalk and output.resolve() in crosswalk.resolve().parents:
                raise InputError("The crosswalk is private, so it cannot go inside the release.")
        for path in filter(None, (output, output and statement_path(output), crosswalk)):
            staging.check(path)
        secret = Key.generate() if dry_run else resolve_key(key)  # a dry run shows nothing of the real draw
        request = Request(rules, secret, layout, choices, region, dataset_name(data, dataset), blank_bad_rows)
        pairs = Crosswalk() if crosswalk else None
        prepared = prepare(source.tables, request, pairs, progress)

        published = {table: transform.batches(progress) for table, transform in prepared.transforms.items()}
        collected = None
        if output:
            source.write(published, output, staging)
        elif dry_run:
            for batches in published.values():
                deque(batches, maxlen=0)
        else:
            collected = source.collect(published)
        if _versions(inputs) != versions:
            raise InputError("The input changed while it was being read. Run this again.")

        tables = [transform.result for transform in prepared.transforms.values()]
        past = history.record(
            prepared.methods, secret, dataset=request.dataset, own_key=key is None, dry_run=dry_run
        )
        statement = write_statement(prepared.methods, [table.columns for table in tables], past.sentence)
        if output:
            staging.create(statement_path(output)).write(statement.encode())
        if pairs and crosswalk:
            pairs.write(staging.create(crosswalk, private=True))
    left_out = [*source.left_out, *prepared.left_out]
    return Release(
        prepared.methods,
        statement,
        tables,
        past,
        left_out,
        prepared.unmatched,
        collected,
        output,
        crosswalk,
        dry_run,
    )


def _within(policy: Policy, within: Any, **options: Any) -> "Within | None":
    given = {name: value for name, value in options.items() if value is not None}
    if within is None:
        if given:
            raise InputError(f"--{min(given)} needs --within.")
        return None
    if any(isinstance(setting, Generalisation) for setting in policy.settings):
        raise InputError(
            "A category publishes the centres of cells, so it cannot keep them --within a region."
        )
    from hawksbill.release.within import Within

    return Within(within, **given)


def _names(given: str | Sequence[str]) -> list[str]:
    return [given] if isinstance(given, str) else [str(name) for name in given]


def _paths(data: Any) -> list[Path]:
    items = data if isinstance(data, list | tuple) else [data]
    return [Path(item) for item in items if isinstance(item, str | os.PathLike)]


def _versions(paths: Sequence[Path]) -> list[tuple[int, int]]:
    """The two passes must see the same rows."""
    return [(status.st_size, status.st_mtime_ns) for status in map(Path.stat, filter(Path.is_file, paths))]
