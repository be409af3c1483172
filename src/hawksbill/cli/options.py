"""Options that several commands share."""

from collections.abc import Callable
from functools import reduce
from pathlib import Path
from typing import Any

import click

type Decorator = Callable[[Any], Any]

PATH = click.Path(path_type=Path, readable=False)


def together(*options: Decorator) -> Decorator:
    return lambda command: reduce(lambda inner, option: option(inner), reversed(options), command)


privacy = together(
    click.option("--radius", metavar="DISTANCE", help="The distance to hide within, such as 1km or 250m."),
    click.option(
        "--level", type=float, help="The privacy level at that radius. Smaller is more private. [1]"
    ),
    click.option("--epsilon", metavar="RATE", help="Level over radius, such as 0.05/m, in place of both."),
)
layout = together(
    click.option("--lat", metavar="COL", help="The latitude or northing column, if it is not found."),
    click.option("--lon", metavar="COL", help="The longitude or easting column. It may be the same one."),
    click.option("--crs", metavar="CRS", help="The coordinate system, such as EPSG:32612. [WGS 84]"),
    click.option("--hemisphere", metavar="NW", help="Where coordinates with no sign or letter lie."),
)
region = together(
    click.option(
        "--within", metavar="land|sea|coast|FILE", help="A public region or list of sites for the points."
    ),
    click.option("--width", metavar="DISTANCE", help="The width of the region's lines, or of the coast."),
    click.option("--shore", metavar="DISTANCE", help="How far the coastline may be wrong."),
    click.option("--prior", type=PATH, help="Public knowledge of where in the region records tend to be."),
)
output = click.option("-o", "--output", type=PATH, help="The file to write.")
key_file = click.option("--key-file", "key", type=PATH, help="A team's key, in place of your own.")
force = click.option("--force", is_flag=True, help="Replace files that exist.")
report = click.option(
    "--report",
    type=PATH,
    callback=lambda ctx, _, path: ctx.meta.setdefault("report", path),
    help="Also write a private HTML page, with maps and charts.",
)
as_json = click.option(
    "--json",
    is_flag=True,
    expose_value=False,
    callback=lambda ctx, _, value: ctx.meta.update(json=value),
    help="Print the result as one JSON object.",
)
