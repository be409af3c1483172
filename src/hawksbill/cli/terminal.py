"""Results on standard output, and progress on standard error."""

import json
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from typing import Any

import click
lazy from rich.console import Console
lazy from rich.progress import Progress

from hawksbill.errors import printable_lines

_QUIET_SECONDS = 1.0


def show(summary: str, fields: Mapping[str, Any]) -> None:
    """The summary for people, or with --json the fields for programs, and the summary as a note."""
    meta = click.get_current_context().meta
    as_json = bool(meta.get("json"))
    if report := meta.get("report"):
        summary += f"\nWrote {report}. It is private: it is made from the true locations."
    click.echo(printable_lines(summary), err=as_json)
    if as_json:
        click.echo(json.dumps(fields))


@contextmanager
def progress_bar() -> Iterator[Callable[[str, int, int | None], None]]:
    """A callback that draws a bar on a terminal, once a run has proved to be long."""
    started = time.monotonic()
    bar: Any = None
    with ExitStack() as shown:

        def advance(stage: str, done: int, total: int | None) -> None:
            nonlocal bar
            if bar is None and sys.stderr.isatty() and time.monotonic() - started > _QUIET_SECONDS:
                bar = shown.enter_context(Progress(console=Console(stderr=True), transient=True))
                bar.add_task(stage, total=total)
            if bar is not None:
                bar.update(bar.task_ids[0], description=stage, completed=done, total=total)

        yield advance
