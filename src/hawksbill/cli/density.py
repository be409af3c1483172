from pathlib import Path
from typing import Any

import click

import hawksbill as hb
from hawksbill.cli import options
from hawksbill.cli.terminal import show


@click.command("density")
@click.argument("published", type=options.PATH)
@options.output
@click.option(
    "--cell", metavar="SIZE", help="The side of a cell, such as 0.01deg or 500m. [about the radius]"
)
@click.option("--statement", type=options.PATH, help="The release's statement, if it is not beside it.")
@options.privacy
@click.option("--per", type=click.Choice(["place", "record"]), help="How the noise was drawn. [place]")
@options.layout
@options.force
@options.as_json
def command(published: Path, **given: Any) -> None:
    """Estimate the true distribution from a release that you received.

    It writes a CSV of grid cells, with the columns lat, lon, count and share. The settings come from
    the release's statement; without one, give --radius, --level and --per.
    """
    if not given["output"]:
        raise hb.InputError("Name the CSV file to write with -o.")
    estimate = hb.density(published, **given)
    show(estimate.summary(), estimate.as_dict())
