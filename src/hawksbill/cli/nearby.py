from typing import Any

import click

import hawksbill as hb
from hawksbill.cli import options
from hawksbill.cli.terminal import show


# Stray words are refused below, since Click would quote them, and they may be half of a true point.
@click.command("nearby", context_settings={"allow_extra_args": True, "ignore_unknown_options": True})
@click.option("--at", metavar="LAT,LON", help="Where you are. It stays on this computer.")
@click.option("--places", type=options.PATH, help="A table or GIS file of places.")
@click.option("--overpass", metavar="ADDRESS", help="An Overpass server to ask, in place of a file.")
@click.option("--timeout", metavar="SECONDS", default=60, help="How long that server may work. [60]")
@click.option("--filter", metavar="NAME[=VALUE]", multiple=True, help="Such as amenity=cafe. Repeatable.")
@click.option("--interest", metavar="DISTANCE", required=True, help="How far around you to look.")
@options.privacy
@click.option(
    "--per",
    type=click.Choice(["place", "record"]),
    help="One keyed draw for each place, or a fresh one for each question, which repeats can undo. [place]",
)
@click.option("--confidence", metavar="SHARE", default="95%", help="How often answers are complete. [95%]")
@click.option("--within", metavar="land|sea|FILE", help="Keep the reported point in this public region.")
@click.option(
    "--method",
    type=click.Choice(["laplace", "groi"]),
    default="laplace",
    help="groi is Luo and Long's algorithm, which has NO guarantee unless you add --within. [laplace]",
)
@click.option("--r0", metavar="DISTANCE", help="For groi: the shift of the retrieval area. [0m]")
@click.option("--area", metavar="FILE", help="For groi: the fixed area to truncate to. [the Earth]")
@options.layout
@click.option("--blank-bad-rows", is_flag=True, help="Leave out places with unreadable coordinates.")
@options.key_file
@click.option("--plan", is_flag=True, help="Ask nothing, and show the retrieval radius for these settings.")
@click.option(
    "--download",
    metavar="BUDGET",
    help="Ask nothing, and show the smallest epsilon that fits a budget such as 1km, 10x or 500places.",
)
@click.option("--places-per-km2", type=float, help="The density, for a budget in places.")
@options.as_json
def command(plan: bool, download: str | None, places_per_km2: float | None, **given: Any) -> None:
    """Find what is near you, without saying where you are.

    The provider is asked for a wider area around a noisy point, and its reply is cut down to your
    region of interest on this computer.
    """
    if stray := click.get_current_context().args:
        unknown = stray[0].partition("=")[0]
        hint = "Write your position with no space, as --at=LAT,LON."
        raise hb.InputError(f"There is no option {unknown}." if unknown.startswith("--") else hint)
    if plan or download is not None:
        result = _calculate(download, places_per_km2, given)
    elif given["at"] is None:
        raise hb.InputError("Say where you are with --at=LAT,LON, or use --plan.")
    else:
        result = hb.nearby(**given)
    show(result.summary(), result.as_dict())


def _calculate(download: str | None, places_per_km2: float | None, given: dict[str, Any]) -> Any:
    if given["within"] or given["method"] != "laplace":
        raise hb.InputError("--plan and --download size the default method, with no --within.")
    shared = {
        name: given[name] for name in ("interest", "radius", "per", "confidence") if given[name] is not None
    }
    if download is None:
        return hb.retrieval_radius(**shared, level=given["level"], epsilon=given["epsilon"])
    if given["level"] is not None or given["epsilon"] is not None:
        raise hb.InputError("--download finds the level and epsilon, so give neither.")
    return hb.epsilon_for_download(**shared, download=download, places_per_km2=places_per_km2)
