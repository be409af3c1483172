"""Headers as survey apps, patrol databases, tags and field sheets write them."""

import numpy as np
import polars as pl
import pytest
from helpers import KEY, scattered

import hawksbill as hb


def published(header, values, *, count=60):
    """The cells that went in and those that came out, or None, for values that tell nothing of position."""
    frame = scattered(count, **{header: lambda frame, rng: rng.choice(values, len(frame))})
    data = hb.protect(frame, radius="1km", key=KEY).data
    return sorted(frame[header]), sorted(data[header].drop_nulls()) if header in data.columns else None


def cases(*groups):
    return [(header, values) for headers, values in groups for header in headers.split(", ")]


@pytest.mark.parametrize(
    ("header", "values"),
    cases(
        (
            "Flipper tag number, Wing tag, Tag L, Tag (left), Chick ring, Female band",
            ["4101", "4102", "4103"],
        ),
        ("Chick name, Brood code, Group name, Mother, Nickname", ["Lola", "Kito", "Susa"]),
        ("Creator, Editor, Enumerator, Leader, Pilot, Ringer, Eggs counted by", ["ana", "ben", "cyd"]),
        ("Marca izquierda, bague gauche, Ringnummer, Chip, IMEI, Vessel", ["AB1", "AB2"]),
        ("Who, Finder, Melder, observateurs, Responsable", ["ana", "ben"]),
        ("Release site, Hatch site, Relocated site, Natal colony, Ringing station", ["Upeh", "Linggi"]),
    ),
)
def test_ids_and_names_become_pseudonyms(header, values):
    _, cells = published(header, values)
    assert len(set(cells)) == len(values)
    assert set(cells).isdisjoint(values)


@pytest.mark.parametrize(
    ("header", "values"),
    cases(
        ("Relocated to, Eggs moved from, Where found, Study area, Dive site", ["Upeh", "Linggi"]),
        ("site_details/name, Location at time of capture", ["Upeh", "Linggi"]),
        ("Kemunting colony, SENSOR #01, gls:light-level, ECEF_X [m], ML Catalog Numbers", ["7", "8", "9"]),
        ("Leg Length, Track length (m), Freq, Hatchery", ["150", "151", "152"]),
        ("kemunting_details/species", ["Green Turtle", "Olive Ridley"]),
    ),
)
def test_what_can_tell_the_place_is_withheld(header, values):
    assert published(header, values)[1] is None


@pytest.mark.parametrize(
    ("header", "values"),
    cases(
        ("Number of Observers, No. of people, # observers, How many turtles?", ["1", "2", "3"]),
        ("nest_details-egg_count, Ring size, Eggs per plot, Eggs/transect", ["87", "102", "120"]),
        ("Leg length (mm), Track length cm", ["87", "102", "120"]),
        ("Waypoint Date, Location date, location_group-obs_date", ["Apr 3, 2024", "May 9, 2024"]),
        ("Waypoint Time, Position time", ["06:10:00 AM", "07:45:00 PM"]),
        ("observed_on_string", ["Mon Apr 01 2024 06:10:00 GMT+0800 (MYT)"]),
        ("Species seen, Which species did you see?, site_info-species", ["Green Turtle", "Rock Pigeon"]),
        ("group_ab1cd23/Species, taxon_kingdom_name, taxon_order_name", ["Green Turtle"]),
        ("Observation Category 0, Type of Trap, Protocol", ["Wire Snare", "Animal Sign"]),
        ("Predated by, Moon, Age band, Body pit", ["dog", "full"]),
    ),
)
def test_harmless_columns_are_kept_even_in_a_short_sheet(header, values):
    given, cells = published(header, values, count=12)
    assert cells == given


def test_a_place_typed_under_a_waypoints_date_is_blanked():
    _, cells = published("Waypoint Date", ["2024-04-03"] * 9 + ["Upeh 2024-04-03"])
    assert set(cells) == {"2024-04-03"}


@pytest.mark.parametrize("header", ["Coordinate uncertainty (m)", "Horizontal Accuracy (m)"])
def test_an_accuracy_in_metres_is_the_rows_own_uncertainty(header):
    release = hb.protect(scattered(30, **{header: 5000}), radius="1km", key=KEY)
    assert set(release.data[header]) == {5000 + release.guarantee.uncertainty_m}


@pytest.mark.parametrize(
    ("lat", "lon"),
    [
        ("Lintang", "Bujur"),
        ("纬度", "经度"),
        ("Широта", "Долгота"),
        ("위도", "경도"),
        ("Szerokość geograficzna", "Długość geograficzna"),
        ("Šířka", "Délka"),
        ("Breddegrad", "Længdegrad"),
        ("coords.x2", "coords.x1"),
    ],
)
def test_coordinates_are_found_in_more_languages(lat, lon):
    frame = scattered(30)
    named = hb.protect(frame.rename({"lat": lat, "lon": lon}), radius="1km", key=KEY).data
    assert named.rows() == hb.protect(frame, radius="1km", key=KEY).data.rows()


@pytest.mark.parametrize(("width", "length"), [("Breite", "Länge"), ("Szerokość", "Długość")])
def test_the_size_of_an_egg_is_no_position(width, length):
    with pytest.raises(hb.InputError, match="found no coordinates"):
        hb.protect(pl.DataFrame({width: [45.2, 46.25], length: [60.1, 62.0]}), radius="1km", key=KEY)


@pytest.mark.parametrize("header", ["Miejscowość", "Località", "prcp", "tmax"])
def test_a_village_or_its_weather_is_withheld(header):
    frame = scattered(300).with_columns(pl.Series(header, range(300)).shuffle(seed=0) % 7)
    assert header not in hb.protect(frame, radius="1km", key=KEY).data.columns


def drawn(values):
    return np.random.default_rng(0).choice(values, 300)


@pytest.mark.parametrize(
    ("header", "values"),
    [
        *((header, range(1, 37)) for header in ("Sec", "SEC_NO", "Section", "LSD", "MTBQ", "Cell")),
        *((header, ["NE", "NW", "SE", "SW"]) for header in ("Q", "Sec")),
        ("zz", ["NENW", "SWSE", "SE1/4 of NW1/4", "NE¼ SW¼"]),
    ],
)
def test_a_part_of_a_map_square_is_withheld(header, values):
    frame = scattered(300).with_columns(pl.Series(header, drawn(values)))
    assert header not in hb.protect(frame, radius="1km", key=KEY).data.columns


@pytest.mark.parametrize(
    ("header", "values"),
    [
        ("Sec", range(60)),
        ("Entrance", ["N", "NE", "E", "SE", "S", "SW", "W", "NW"]),
        ("insect", ["yes", "no"]),
        ("AUTO ID*", ["MYOLUC", "EPTFUS"]),
    ],
)
def test_columns_that_only_resemble_those_are_kept(header, values):
    frame = scattered(300).with_columns(pl.Series(header, drawn(values)))
    assert sorted(hb.protect(frame, radius="1km", key=KEY).data[header]) == sorted(frame[header])


@pytest.mark.parametrize(
    ("pair", "kept"),
    [("N E", False), ("Y X", False), ("N W", True), ("acc_y acc_x", True), ("Breite Länge", True)],
)
def test_a_second_pair_of_axes_is_withheld(pair, kept):
    digits = dict(zip(pair.split(), np.random.default_rng(0).integers(100, size=(2, 300)), strict=True))
    published = hb.protect(scattered(300).with_columns(**digits), radius="1km", key=KEY).data
    assert [name in published.columns for name in digits] == [kept, kept]


@pytest.mark.parametrize("header", ["Pylon No", "Stand", "Parcelle", "Km", "Tower"])
def test_a_number_that_is_posted_on_the_spot_is_not_published(header):
    frame = scattered(300).with_columns(pl.Series(header, drawn(range(1000, 1040))))
    published = hb.protect(frame, radius="1km", key=KEY).data
    assert header not in published.columns or published[header].str.starts_with("p_").all()


@pytest.mark.parametrize(
    ("header", "values"), [("AutoID", range(5000, 5300)), ("Manual ID", ["Upeh7", "Upeh8"])]
)
def test_an_id_under_a_header_of_bat_species_gets_a_pseudonym(header, values):
    frame = scattered(300).with_columns(pl.Series(header, drawn(values)))
    assert hb.protect(frame, radius="1km", key=KEY).data[header].cast(pl.String).str.starts_with("p_").all()


@pytest.mark.parametrize(
    "header",
    [
        *("RASTERVALU", "rvalue_1", "_mean", "zonal_mean", "TRI", "tpi_90", "hillshade", "northness", "lyr1"),
        *("canopy_height", "POINT_Z", "GNSS_Height", "d2water", "distedge", "DTW", "elevm", "NND", "nn1"),
        *("R2n", "sl_", "cos_ta_", "m_per_hour"),
    ],
)
def test_what_a_gis_or_a_movement_package_adds_is_withheld(header):
    assert published(header, np.arange(40) / 7)[1] is None


@pytest.mark.parametrize("header", ["d2H", "d13C", "disturbance", "distal", "SL", "Ta", "Tri-colored Bat"])
def test_measurements_that_are_spelt_like_those_are_kept(header):
    cells, kept = published(header, np.arange(40) / 7)
    assert kept == cells


@pytest.mark.filterwarnings("error")
def test_a_rasters_largest_number_for_no_data_is_passed_over():
    assert published("mass", [*np.arange(40) / 7, -1.7976931348623157e308], count=200)[1]


@pytest.mark.parametrize("header", ["mean_temp", "Temperature"])
def test_a_temperature_from_a_map_is_withheld_and_one_from_a_thermometer_is_kept(header):
    frame = scattered()
    mapped = 20 + 3 * np.sin(9 * frame["lat"].to_numpy()) + np.cos(7 * frame["lon"].to_numpy())
    logged = mapped + np.random.default_rng(5).normal(0, 6, len(frame))
    for values, kept in ((mapped, False), (mapped.round(1).astype(np.float32), True), (logged, True)):
        data = hb.protect(frame.with_columns(**{header: values}), radius="1km", key=KEY).data
        assert (header in data.columns) == kept


@pytest.mark.parametrize("form", ["{} m", "{}"])
def test_a_distance_under_a_known_header_is_found_despite_its_unit_or_a_code_for_no_data(form):
    frame = scattered()
    metres = np.hypot(frame["lat"].to_numpy() - 2.3, frame["lon"].to_numpy() - 102) * 111_000
    cells = ["-9999" if row % 9 == 0 else form.format(round(each)) for row, each in enumerate(metres)]
    frame = frame.with_columns(length=pl.Series(cells), width=pl.Series(cells).shuffle(seed=1))
    assert hb.protect(frame, radius="1km", key=KEY).data.columns[2:-1] == ["width"]


def test_a_township_and_range_is_blanked():
    frame = scattered(300).with_columns(status=drawn(["active", "failed", "lost", "t13n r18w s22"]))
    assert set(hb.protect(frame, radius="1km", key=KEY).data["status"]) == {"active", "failed", "lost", None}


def test_a_hatchery_is_not_taken_for_the_nest():
    frame = scattered(30).rename({"lat": "Original Lat", "lon": "Original Long"})
    frame = frame.with_columns(pl.lit(2.31).alias("Hatchery Lat"), pl.lit(102.07).alias("Hatchery Long"))
    with pytest.raises(hb.InputError, match="Choose one"):
        hb.protect(frame, radius="1km", key=KEY)
