import numpy as np
import pytest

from hawksbill import Guarantee, InputError
from hawksbill.core import noise, units


def test_the_figures_at_one_kilometre():
    place, record = Guarantee.parse(radius="1km"), Guarantee.parse(radius="1km", per="record")
    assert (place.loss_at(1000), place.uncertainty_m) == (4, 8300)
    assert (record.loss_at(1000), record.uncertainty_m) == (1, 6800)
    assert place.delta_at(1000) == pytest.approx(3.3e-7, rel=0.02)
    assert place.delta_at(1e7) == 1


def test_the_antipode_counts_at_the_largest_scale():
    assert Guarantee.parse(radius="500km", level=0.5).slack == pytest.approx(1.25e-7, rel=0.01)


@pytest.mark.parametrize(("p", "quantile"), [(0.5, 1.6783), (0.95, 4.7439), (0.99, 6.6384)])
def test_distance_quantiles(p, quantile):
    assert noise.distance_quantile(p) == pytest.approx(quantile, abs=1e-4)


@pytest.mark.parametrize(
    "options",
    [
        {"radius": "1000 m"},
        {"radius": " 1,0 KM"},
        {"radius": "1e3m", "level": np.int64(1)},
        {"epsilon": "1/km"},
    ],
)
def test_equal_settings_share_a_draw(options):
    assert Guarantee.parse(**options).setting == "v1 per=place radius=1000 epsilon=0.001"


def test_the_level_reads_as_it_was_given():
    assert Guarantee.parse(radius="3km").level == Guarantee.parse(epsilon="0.003 per m").level == 1
    assert Guarantee.parse(radius="1mi", level=0.7).level == 0.7


@pytest.mark.parametrize(
    ("options", "message"),
    [
        *(({"radius": text}, "unit") for text in (1000, "1000", "1,000m", "-1km", "0m", "nan m", "1 parsec")),
        *(({"radius": text}, "1 m to 500 km") for text in ("0.9m", "501km")),
        *(({"radius": "1km", "level": level}, "--level") for level in (0, -1, np.nan, "1", 1e-4, 1e5)),
        ({}, "--radius"),
        ({"epsilon": "0.05"}, "unit"),
        ({"epsilon": "1/km", "radius": "1km"}, "either"),
        ({"radius": "1km", "per": "row"}, "--per"),
    ],
)
def test_bad_settings_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        Guarantee.parse(**options)


def test_spoken_distances():
    assert [units.spoken(m) for m in (1, 12.34, 999.6, 8300, 2e6)] == [
        "1 m",
        "12.3 m",
        "1 km",
        "8.3 km",
        "2,000 km",
    ]
