from typing import Any

import click

import hawksbill as hb
from hawksbill.cli import options
from hawksbill.cli.terminal import show


@click.command("ui")
@click.option("--port", type=int, default=0, help="The port to listen on. [0, any free one]")
@click.option("--browser/--no-browser", default=True, help="Whether to open the page.")
@options.key_file
@options.as_json
def command(**given: Any) -> None:
    """Protect your locations on a page in your browser.

    The page is served to this computer only, at the address that is printed. Uploads are removed when it stops.
    """

    def ready(address: str) -> None:
        show(address, {"address": address})
        click.echo("Hawksbill is running at that private address. Press Ctrl-C to stop it.", err=True)

    hb.ui(**given, ready=ready)
