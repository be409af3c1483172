from pathlib import Path
from typing import Any

import click

import hawksbill as hb
from hawksbill.cli import options
from hawksbill.cli.terminal import progress_bar, show


@click.command("protect")
@click.argument("inputs", metavar="INPUT...", type=options.PATH, nargs=-1, required=True)
@options.output
@options.privacy
@click.option(
    "--category", type=int, metavar="1..4", help="A grid of 1, 0.1, 0.01 or 0.001 degrees, with no noise."
)
@click.option("--policy", type=options.PATH, help="A TOML file of rules by taxon, column or region.")
@click.option(
    "--per",
    type=click.Choice(["place", "record", "dataset"]),
    default="place",
    help="What gets one draw. Repeats undo record, and one known point undoes dataset. [place]",
)
@options.region
@click.option(
    "--move", type=click.Choice(["best", "nearest", "optimal"]), help="How points get into it. [best]"
)
@options.layout
@click.option("--keep", metavar="COL", multiple=True, help="Publish this column as it is. Repeatable.")
@click.option("--drop", metavar="COL", multiple=True, help="Withhold this column. Repeatable.")
@click.option("--blank-bad-rows", is_flag=True, help="Leave unreadable coordinates blank, and go on.")
@options.key_file
@click.option("--dataset", metavar="NAME", help="What the ledger calls this data. [its path]")
@click.option("--crosswalk", type=options.PATH, help="Also write a private CSV from pseudonyms to your ids.")
@click.option("--scheduler", metavar="local|ADDRESS", help="Work on a folder of parts with Dask.")
@click.option("--dry-run", is_flag=True, help="Show what would happen to each column, and write no release.")
@options.report
@options.force
@options.as_json
def command(inputs: tuple[Path, ...], **given: Any) -> None:
    """Make a copy of your locations that is safe to publish.

    INPUT is a table, a GIS file, a Darwin Core Archive, a Camtrap DP, or photos. The copy has the same
    format, and a statement to publish is written beside it. Several related inputs go to a folder.
    """
    if not given["output"] and not given["dry_run"]:
        raise hb.InputError("Name the file to write with -o, or use --dry-run.")
    with progress_bar() as progress:
        release = hb.protect(list(inputs) if len(inputs) > 1 else inputs[0], **given, progress=progress)
    show(release.summary(), release.as_dict())
