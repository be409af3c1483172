from pathlib import Path
from typing import Any

import click

import hawksbill as hb
from hawksbill.cli import options
from hawksbill.cli.terminal import progress_bar, show


@click.command("protect")
@click.argument("data", metavar="INPUT", type=options.PATH)
@options.output
@options.privacy
@click.option(
    "--per",
    type=click.Choice(["place", "record"]),
    default="place",
    help="One keyed draw for each place, or a fresh one for each record, which repeats can undo. [place]",
)
@options.layout
@click.option("--keep", metavar="COL", multiple=True, help="Publish this column as it is. Repeatable.")
@click.option("--drop", metavar="COL", multiple=True, help="Withhold this column. Repeatable.")
@click.option("--blank-bad-rows", is_flag=True, help="Leave unreadable coordinates blank, and go on.")
@options.key_file
@click.option("--crosswalk", type=options.PATH, help="Also write a private CSV from pseudonyms to your ids.")
@click.option("--dry-run", is_flag=True, help="Show what would happen to each column, and write nothing.")
@options.force
@options.as_json
def command(data: Path, **given: Any) -> None:
    """Make a copy of your locations that is safe to publish.

    INPUT is a CSV, TSV, JSON Lines, Parquet or Excel file. The copy has the same format, and a
    statement to publish is written beside it.
    """
    if not given["output"] and not given["dry_run"]:
        raise hb.InputError("Name the file to write with -o, or use --dry-run.")
    with progress_bar() as progress:
        release = hb.protect(data, **given, progress=progress)
    show(release.summary(), release.as_dict())
