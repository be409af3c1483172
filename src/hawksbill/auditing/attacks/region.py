"""The attacker who knows the region in which every true point lies."""

from collections.abc import Iterator

from hawksbill.auditing.scene import Attack, Guesses, Scene
from hawksbill.core.sphere import to_space
lazy from hawksbill.regions import posterior
lazy from hawksbill.regions.sites import Sites

_MOST_GUESSES = 2000
_MEDIAN_PER_SCALE = 1.678  # of planar Laplace noise


def _region(scene: Scene) -> Iterator[Guesses]:
    """The geometric median of the posterior, with a uniform prior; and the region's nearest point."""
    if scene.region is None:
        return
    region, rows = scene.region, scene.distinct[:_MOST_GUESSES]
    lat, lon = (axis[rows] for axis in scene.seen_spots)
    scale_m = scene.noise_m / _MEDIAN_PER_SCALE
    if isinstance(region, Sites):
        index = posterior.best_sites(region, posterior.site_weights(region, None), lat, lon, scale_m)
        best = region.lat[index], region.lon[index]
    else:
        best = region.nearest(*posterior.medians(region, None, lat, lon, scale_m))
    for guess in (best, region.nearest(lat, lon)):
        yield Guesses(to_space(*guess), scene.true[rows], scene.draw[rows], pooled=False, narrow=True)


REGION = Attack(
    "region",
    "Knowing the region",
    "Someone who knows that the records lie on a certain beach, island or reserve goes to its likeliest spot.",
    "needs --within",
    _region,
)
