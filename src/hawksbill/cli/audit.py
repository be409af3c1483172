from pathlib import Path
from typing import Any

import click

import hawksbill as hb
from hawksbill.cli import options
from hawksbill.cli.terminal import show


@click.command("audit")
@click.argument("true", metavar="TRUE", type=options.PATH)
@click.argument("published", metavar="PUBLISHED...", type=options.PATH, nargs=-1, required=True)
@options.privacy
@click.option("--id", metavar="COL", help="A column that pairs the rows, if they cannot be paired without.")
@options.region
@click.option("--allow-exact", is_flag=True, help="Take exact rows as open on purpose, and attack the rest.")
@options.layout
@click.option("--blank-bad-rows", is_flag=True, help="Skip unreadable coordinates, and go on.")
@options.key_file
@click.option("--dataset", metavar="NAME", help="The name that a release with --per dataset was made under.")
@options.report
@options.force
@options.as_json
def command(true: Path, published: tuple[Path, ...], **given: Any) -> None:
    """Attack a release, to see what it gives away.

    TRUE is your private file. Each PUBLISHED is a copy masked by Hawksbill or by any other tool. Exits 1
    if a true location is in it, or if an attack comes systematically within 0.4 times the radius.
    """
    result = hb.audit(true, *published, **given)
    show(result.summary(), result.as_dict())
    if not result.passed:
        click.get_current_context().exit(hb.CheckFailed.exit_code)
