"""Which drawn regions give the true points away."""

import numpy as np
import pytest

from hawksbill import Guarantee, InputError
from hawksbill.web import drawn

KM = 1 / 111.2
CROSS = [(-10, 0), (10, 0), (0, -10), (0, 10)]


def square(low, high):
    return [(low, low), (low, high), (high, high), (high, low)]


def check(corners_km, points_km, *, at):
    def degrees(km):
        return np.array(at) + np.array(km) * KM / [1, np.cos(np.radians(at[0]))]

    drawn.check(
        drawn.parse_corners(degrees(corners_km)), *degrees(points_km).T, Guarantee.parse(radius="1km")
    )


@pytest.mark.parametrize("at", [(2.3, 102.1), (-65, 179.99)])
@pytest.mark.parametrize(
    ("corners", "points", "reason"),
    [
        (square(-0.3, 1), [(0, 0)], "less ground"),
        (square(2, 3), [(0, 0)], "less ground"),
        ([(-0.05, -40), (-0.05, 60), (0.05, 60), (0.05, -40)], [(0, 0)], "less ground"),
        (square(-0.1, 30), [(0, 0), (9, 9)], "corners"),
        (square(-10.1, 10.1), CROSS, "sides"),
        (square(-20, 20), [(0, 0), (0.1, 0)], "middle"),
    ],
)
def test_a_telling_region_is_refused_with_the_reason(corners, points, reason, at):
    with pytest.raises(InputError, match=reason):
        check(corners, points, at=at)
    check(square(-15, 40), points, at=at)


@pytest.mark.parametrize("corners", [[], [(0, 0), (1, 1)], [(0, 0), (1, 1), (np.nan, 1)], [(0, 0)] * 501])
def test_a_region_needs_corners(corners):
    with pytest.raises(InputError, match="3 to 500 corners"):
        drawn.parse_corners(corners)
