from pathlib import Path
from typing import Any

import click

from hawksbill.cli import options
from hawksbill.cli.terminal import show
lazy from hawksbill.tracks.stays import find_stays

reading = options.together(
    click.option("--time", metavar="COL", help="The column of times, if it is not found."),
    click.option(
        "--individual", metavar="COL", help="The column of the person or animal, if it is not found."
    ),
    click.option("--day-first/--month-first", default=None, help="How to read a date such as 03/04/2025."),
    options.layout,
    click.option("--blank-bad-rows", is_flag=True, help="Pass over unreadable coordinates and times."),
)
rule = options.together(
    click.option("--radius", metavar="DISTANCE", help="How far a stay may wander. [50m]"),
    click.option("--duration", metavar="TIME", help="How long a stay lasts at least. [10min]"),
    click.option("--preset", type=int, metavar="1-6", help="10, 20 or 30min within 50m (1-3) or 100m (4-6)."),
    click.option("--max-gap", metavar="TIME", help="A longer silence ends a stay. [13h, or 3 intervals]"),
)


@click.command("stays")
@click.argument("data", metavar="TRACE", type=options.PATH)
@options.output
@rule
@click.option("--places", is_flag=True, help="Write one row for each place, and not for each stay.")
@reading
@options.force
@options.as_json
def command(data: Path, **given: Any) -> None:
    """Find the places that a trace gives away. The result is private.

    TRACE is a table with times and coordinates, a GPX file, or a GeoLife .plt file or folder.
    Without -o, the most used places are printed.
    """
    result = find_stays(data, **given)
    show(result.summary(), result.as_dict())
    if len(result.stays) and not result.output and not click.get_current_context().meta.get("json"):
        click.echo(result.listing())
