from pathlib import Path
from typing import Literal

import click

import hawksbill as hb
from hawksbill.cli import options
from hawksbill.cli.terminal import show

_ADVICE = {
    "show": "Keep a copy with `hawksbill key export FILE`. Under a new key, published places get a second draw.",
    "export": "This file is secret: whoever has it can take the noise off your releases.",
    "import": "This is now your key.",
    "replace": "This is now your key. Do not publish again what went out under the old one.",
}


@click.command("key")
@click.argument("action", type=click.Choice(list(_ADVICE)), default="show")
@click.argument("file", type=options.PATH, required=False)
@click.option("--force", is_flag=True, help="Replace your key, or the exported file.")
@options.as_json
def command(action: Literal["show", "export", "import", "replace"], file: Path | None, force: bool) -> None:
    """Show, export, import or replace your secret key.

    The key is made on first use. It makes every run give the same points, so that an attacker has
    nothing to average. Export and import take a FILE. Only the fingerprint is ever shown.
    """
    info = hb.key(action, file, force=force)
    lines = [f"Fingerprint: {info.fingerprint}", f"File: {info.path}", _ADVICE[action]]
    if info.retired:
        lines.append(f"The old key is kept in {info.retired}.")
    show("\n".join(lines), {name: value and str(value) for name, value in info._asdict().items()})
