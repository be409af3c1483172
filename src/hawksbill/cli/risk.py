from pathlib import Path
from typing import Any

import click

import hawksbill as hb
from hawksbill.cli import options
from hawksbill.cli.stays import reading, rule
from hawksbill.cli.terminal import show


@click.command("risk")
@click.argument("trace", type=options.PATH)
@click.argument("collected", type=options.PATH, required=False)
@click.option("--others", type=options.PATH, help="Other people's traces, as further profiles to match.")
@click.option("--sensitive", type=options.PATH, help="A table of places that matter to you.")
@click.option("--person", metavar="NAME", help="Whose the collected fixes are, if TRACE has several people.")
@click.option("--interval", metavar="TIME", multiple=True, help="Try this interval. Repeatable.")
@rule
@reading
@options.report
@options.force
@options.as_json
def command(trace: Path, collected: Path | None, **given: Any) -> None:
    """Measure what collected fixes give away, and what fewer would.

    TRACE is the full trace. COLLECTED is what an app or a reader got, and by default all of it.
    """
    result = hb.risk(trace, collected, **given)
    show(result.summary(), result.as_dict())
