"""Version 1 of the keyed map. If these fail, users get a second draw of all that they have published."""

import hashlib

import numpy as np
import pytest

import hawksbill as hb

KEY = hb.Key(bytes(range(32)))
VECTORS = [
    ("1km", 1, 2.3161, 102.0704, 2.33709, 102.06735),
    ("1km", 1, 0, 0, -0.00987, -0.00945),
    ("1km", 1, -20, 130, -20.01027, 129.96403),
    ("1km", 1, 65, 180, 64.97757, -179.97193),
    ("1km", 1, 90, 0, 89.98353, -21.62265),
    ("1km", 1, -89.99, -45, -89.97639, -44.38991),
    ("1km", 0.5, 2.3161, 102.0704, 2.26305, 102.04245),
    ("1m", 1, 26.689, -80.018, 26.68898715, -80.01799613),
    ("1mi", 2, 26.689, -80.018, 26.72145, -79.99513),
    ("500km", 1, -77.85, 166.67, -76.67, 171.79),
]
DIGESTS = {"100m": "b8b327ec918d5cba", "10km": "8c33564cd2ada2fc", "500km": "30aa307e7bf6ef61"}


@pytest.mark.parametrize(("radius", "level", "lat", "lon", "new_lat", "new_lon"), VECTORS)
def test_pinned_points(radius, level, lat, lon, new_lat, new_lon):
    assert hb.perturb(lat, lon, radius=radius, level=level, key=KEY) == (new_lat, new_lon)


@pytest.mark.parametrize("radius", DIGESTS)
def test_pinned_globe(radius):
    grid = np.meshgrid(np.arange(-360, 361) / 4, np.arange(-180, 181, 3))
    published = np.array(hb.perturb(*grid, radius=radius, key=KEY), "<f8")
    assert hashlib.sha256(published.tobytes()).hexdigest()[:16] == DIGESTS[radius]


def test_the_cipher_gives_the_example_of_fips_197():
    plain = np.frombuffer(bytes.fromhex("00112233445566778899aabbccddeeff"), "<u8").reshape(1, 2)
    assert KEY.scramble(plain).tobytes().hex() == "8ea2b7ca516745bfeafc49904b496089"
