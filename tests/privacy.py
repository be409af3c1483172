"""Statistical tests of privacy, for any sampler of points.

A sampler is `sample(lat, lon, n) -> (lats, lons)`: n independent published points for one true point.
"""

import numpy as np
from pyproj import Geod
from scipy import stats

from hawksbill.core.key import Key

WGS84 = Geod(ellps="WGS84")
FALSE_ALARM = 1e-4
_TAILS = np.array([0.001, 0.003, 0.01, 0.03, 0.1, 0.2, 0.35])


def fixed_key(label):
    return Key(bytes(32)).derive(str(label))


def offsets(lat, lon, new_lat, new_lon, geod=WGS84):
    """The bearing in degrees and the distance in metres from each point to its new one."""
    bearing, _, metres = geod.inv(*map(np.array, np.broadcast_arrays(lon, lat, new_lon, new_lat)))
    return bearing, metres


def moved(point, bearing, metres):
    lon, lat, _ = WGS84.fwd(point[1], point[0], bearing, metres)
    return lat, lon


def is_planar_laplace(bearing, metres, epsilon_per_m):
    """Whether distances are Gamma(2, 1/ε) and bearings are uniform, independently of each other.

    At 50,000 draws it rejects a scale that is 3% out either way.
    """
    u, v = stats.gamma.cdf(metres * epsilon_per_m, 2), bearing / 360 % 1
    joint = np.histogram2d(u, v, 8, [(0, 1), (0, 1)])[0].ravel()
    tests = stats.kstest(u, "uniform"), stats.kstest(v, "uniform"), stats.chisquare(joint)
    return min(test.pvalue for test in tests) > FALSE_ALARM / len(tests)


def proven_loss(sample, a, b, n=100_000):
    """A lower confidence bound on the privacy loss between the true points a and b, each (lat, lon).

    It is the largest |ln P(S | a) / P(S | b)| that n draws from each prove, over half-planes, wedges and
    k-d tree boxes S. A pilot sample chooses those, so they fit any output, a thin strip or a few sites too.

    Level: the Clopper-Pearson limits hold all at once, so a sampler whose true loss is L scores above L
    with probability under FALSE_ALARM.
    Power: at the default n, for planar Laplace noise and L = εd = 1, it scored above L in 40 of 40 runs
    each for a quarter-circle bearing, an ε that is 20% too large, and a clamp at the 95% distance.
    Sound noise scored about 0.88.
    Keep L near 1: the larger it is, the fewer draws from the less likely side fall in S.
    """
    heading, apart_m = offsets(*a, *b)

    def plane(point, count):
        bearing, metres = offsets(*a, *sample(*point, count))
        angle = np.radians(bearing - heading)
        return np.stack([metres * np.cos(angle), metres * np.sin(angle)])

    pilot = np.hstack([plane(a, n // 5), plane(b, n // 5)])
    from_a, from_b = plane(a, n), plane(b, n)
    hits = np.array([*_tails(apart_m, pilot, from_a, from_b), *_boxes(pilot, from_a, from_b, depth=7)])
    alpha = FALSE_ALARM / (2 * hits.size)
    low = np.where(hits > 0, stats.beta.ppf(alpha, np.maximum(hits, 1), n - hits + 1), 0)
    high = np.where(hits < n, stats.beta.isf(alpha, hits + 1, np.maximum(n - hits, 1)), 1)
    return float(np.log(max((low / high[:, ::-1]).max(), 1)))


def _tails(apart_m, *samples):
    """Half-planes, and the wedges behind each true point, where Laplace noise has its largest ratio."""

    def scores(x, y):
        nearer = np.hypot(x, y) - np.hypot(x - apart_m, y)
        return nearer, -nearer, *(x * np.cos(turn) + y * np.sin(turn) for turn in np.arange(8) * np.pi / 4)

    for pilot, *others in zip(*(scores(*points) for points in samples), strict=True):
        for cut in np.quantile(pilot, _TAILS):
            yield [np.count_nonzero(values <= cut) for values in others]


def _boxes(pilot, *samples, depth):
    yield [points.shape[1] for points in samples]
    if depth and pilot.shape[1] > 1 and np.ptp(pilot, axis=1).any():
        axis = pilot.std(axis=1).argmax()
        cut = min(np.median(pilot[axis]), np.nextafter(pilot[axis].max(), -np.inf))
        for side in (np.less_equal, np.greater):
            halves = (points[:, side(points[axis], cut)] for points in (pilot, *samples))
            yield from _boxes(*halves, depth=depth - 1)
