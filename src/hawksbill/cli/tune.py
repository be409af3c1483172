from pathlib import Path
from typing import Any

import click

import hawksbill as hb
from hawksbill.cli import options
from hawksbill.cli.terminal import progress_bar, show


@click.command("tune")
@click.argument("data", metavar="INPUT", type=options.PATH)
@click.option(
    "--conclusion",
    metavar="NAME",
    multiple=True,
    help="What must survive: eoo, aoo, counts, ranks, mcp, kernel50, kernel95, home-range (those three), "
    "neighbour or ranger. Repeatable. [all that the data supports]",
)
@click.option("--tolerance", metavar="PERCENT", default="10%", help="How much a conclusion may change. [10%]")
@click.option("--radius", metavar="DISTANCE", multiple=True, help="A radius to try. Repeatable. [1 m and up]")
@click.option("--level", type=float, help="The privacy level that you will publish with. [1]")
@click.option("--per", type=click.Choice(["place", "record"]), default="place", help="As in protect. [place]")
@click.option("--runs", type=int, help="Releases to simulate at each radius. [20, and 100 for an answer]")
@click.option("--regions", metavar="COL|FILE", help="For counts and ranks: a column, or a file of polygons.")
@click.option("--individual", metavar="COL", help="For home ranges: the animal's column, if it is not found.")
@click.option("--search", metavar="DISTANCE", default="500m", help="How far a ranger searches. [500m]")
@options.layout
@click.option("--blank-bad-rows", is_flag=True, help="Leave out rows with unreadable coordinates.")
@options.report
@options.force
@options.as_json
def command(data: Path, **given: Any) -> None:
    """Find the largest radius that your conclusions survive.

    It simulates releases of INPUT under throw-away keys, and shows how far an attacker would miss
    beside how much each conclusion would change.
    """
    with progress_bar() as progress:
        tuning = hb.tune(data, **given, progress=progress)
    show(tuning.summary(), tuning.as_dict())
