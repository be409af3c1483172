import json
import sys
from functools import partial
from typing import Any

import click

import hawksbill as hb
from hawksbill.cli import options


@click.command("stream")
@options.privacy
@click.option(
    "--method",
    type=click.Choice(["place", "predictive"]),
    default="place",
    help="One keyed draw for each place, or fresh draws within a budget. [place]",
)
@click.option("--budget", type=float, help="The total level that each individual may spend, if predictive.")
@click.option("--dataset", metavar="NAME", default="stream", help="The name under which budgets are kept.")
@click.option("--delay", metavar="TIME", help="Hold each fix back this long, such as 6h.")
@click.option("--keep", metavar="FIELD", multiple=True, help="Pass this field on as it is. Repeatable.")
@click.option("--individual", metavar="FIELD", help="The field of the animal or tag, if it is not found.")
@options.layout
@options.key_file
@click.option("--json", "as_json", is_flag=True, help="End standard error with the summary as JSON.")
def command(as_json: bool, **given: Any) -> None:
    """Protect live fixes: JSON lines from standard input, each flushed to standard output."""
    note = partial(click.echo, err=True)
    result = hb.stream(sys.stdin.buffer, sys.stdout, warn=note, **given)
    note(json.dumps(result.as_dict()) if as_json else result.summary())
    if result.over_budget:
        raise click.exceptions.Exit(hb.CheckFailed.exit_code)
    if result.malformed and not result.released:
        raise hb.InputError("No line could be read.")
