from pathlib import Path
from typing import Any

import click

import hawksbill as hb
from hawksbill.cli import options
from hawksbill.cli.stays import reading
from hawksbill.cli.terminal import show


@click.command("gate")
@click.argument("requests", type=options.PATH)
@click.option("--history", type=options.PATH, help="The trace from which places are known.")
@options.output
@options.privacy
@click.option(
    "--otherwise",
    type=click.Choice(["noise", "nothing"]),
    default="noise",
    help="What a request near a known place gets. [noise]",
)
@click.option("--gate-foreground", is_flag=True, help="Treat foreground requests as background ones.")
@click.option("--delay", metavar="TIME", help="Decide this much later, such as 30min, to cover new places.")
@click.option("--sensitive", type=options.PATH, help="A table of further places to hide.")
@click.option("--max-total", default=0.0, help="The share of known places that an app may have. [0]")
@click.option("--max-sensitive", default=0.0, help="The share of often visited places. [0]")
@click.option("--min-anonymity", type=float, help="Let the profile match, down to this degree of anonymity.")
@click.option("--others", type=options.PATH, help="Other people's traces, for --min-anonymity.")
@click.option("--stay-radius", metavar="DISTANCE", help="How far a stay may wander. [50m]")
@click.option("--stay-duration", metavar="TIME", help="How long a stay lasts at least. [10min]")
@click.option("--state", type=options.PATH, help="A private file in which the gate remembers between runs.")
@click.option("--reasons", type=options.PATH, help="Also write a private CSV of each decision's reason.")
@click.option("--keep", metavar="COL", multiple=True, help="Pass this column on as it is. Repeatable.")
@reading
@options.key_file
@options.force
@options.as_json
def command(requests: Path, **given: Any) -> None:
    """Answer apps' requests exactly on the way, and never in the background at known places.

    REQUESTS is a table of times and true coordinates, with optional columns app and foreground.
    """
    if not given["output"]:
        raise hb.InputError("Name the file to write with -o.")
    result = hb.gate(requests, **given)
    show(result.summary(), result.as_dict())
