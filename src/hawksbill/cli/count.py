from pathlib import Path
from typing import Any

import click

import hawksbill as hb
from hawksbill.cli import options
from hawksbill.cli.terminal import show


@click.command("count")
@click.argument("data", metavar="INPUT", type=options.PATH)
@options.output
@click.option("--cell", metavar="SIZE", help="Count in grid cells of this side, such as 0.1deg.")
@click.option("--regions", type=options.PATH, help="Count in the polygons of this public file instead.")
@click.option("--region-name", metavar="COL", help="Its column of names. [name, or else their numbers]")
@click.option("--individual", metavar="COL", help="The column that says which animal or person a row is of.")
@click.option("--rows-are-individuals", is_flag=True, help="No individual is in two rows.")
@click.option("--taxon", metavar="COL", help="Count each value of this column apart.")
@click.option("--period", type=click.Choice(["year", "month", "day"]), help="Count each period apart.")
@click.option("--time", metavar="COL", help="The column of dates, if it is not found.")
@click.option("--day-first/--month-first", default=None, help="How to read a date like 03/04/2020.")
@click.option("--max-cells", type=int, help="The most counts that one individual adds to. [1]")
@click.option("--max-sightings", default=1, help="The most that it adds to each. 1 counts individuals. [1]")
@click.option("--level", metavar="NUMBER", default="1", help="What this costs. Smaller is more private. [1]")
@click.option("--delta", default=1e-6, help="The chance of showing a cell that holds one individual. [1e-6]")
@click.option("--budget", metavar="NUMBER", help="The most that the levels may add up to. Set on first use.")
@click.option("--raise-budget", is_flag=True, help="Let a larger --budget replace the recorded one.")
@click.option("--dataset", metavar="NAME", help="The name that holds the budget. [the input's path]")
@click.option("--refresh", is_flag=True, help="Pay for a new answer to a question that was asked before.")
@options.layout
@click.option("--blank-bad-rows", is_flag=True, help="Leave out rows with unreadable coordinates, and go on.")
@options.force
@options.as_json
def command(data: Path, **given: Any) -> None:
    """Count individuals by cell or region, with differential privacy.

    Each new question spends its level from the dataset's budget, and a repeated one is free. When the
    budget cannot pay, the exit code is 1.
    """
    counts = hb.count(data, **given)
    show(counts.summary(), counts.as_dict())
