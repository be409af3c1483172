"""Names, codes and captions in single cells, and the ordinary values that only look like them."""

import numpy as np
import polars as pl
import pytest
from helpers import KEY, scattered
from masking import forager, moved

import hawksbill as hb
from hawksbill.core.sphere import distance_m


def protect(frame, **options):
    return hb.protect(frame, radius="1km", key=KEY, **options)


def table(header, values, count=120):
    return scattered(count, **{header: lambda frame, rng: rng.choice(values, len(frame))})


def is_kept(frame, header):
    data = protect(frame).data
    return header in data.columns and data[header].equals(frame[header])


NAMED = (
    "Moved to Upeh; Taken to Linggi hatchery; taken to upeh; MOVED TO UPEH; Moved To Lake Eyre; "
    "from the Linggi side; nested in Linggi; Seen By Aisha; nesting on Upeh; moved to Hatchery at Upeh; "
    "Reubicado a Tortuguero; On Turtle Beach; Cape May; Forest Upeh; Linggi Beach Patrol; filled.count.soap; "
    "see filled.count.soap; moved to The Cove"
)
ORDINARY = (
    "Fresh Track; Track Only; On Rock; Feeding On Reef; Rock Crevice; Wire Snare; Perched near Nest; In Flight; "
    "Lost to Erosion; Hit by Car; Predated by Dogs; Predated by Marsh Harrier; Near Threatened; "
    "Extinct in the Wild; moved to hatchery; released at sea; Hatched in July; dead.not.hatched; GPS-3D; "
    "val. GPS-2D; GPS 12"
)


def test_names_in_labels_are_blanked_and_ordinary_labels_stay():
    named, ordinary = NAMED.split("; "), ORDINARY.split("; ")
    frame = scattered(len(named + ordinary), fate=named + ordinary)
    assert protect(frame).data["fate"].drop_nulls().to_list() == ordinary


def test_a_taxon_loses_a_place_but_not_its_authors():
    cells = ["Aus bus Smith in Jones, 1850", "Cus dus Near & Keck", "Green turtle at Linggi"]
    assert protect(scattered(3, species=cells)).data["species"].to_list() == [*cells[:2], None]


@pytest.mark.parametrize("header", ["species", "status", "country"])
def test_titles_and_footnotes_are_blanked_but_records_without_a_position_stay(header):
    frame = scattered(30, date="2024-04-01", eggs=80, **{header: "Alpha"})
    rows = [
        {header: "Linggi"},
        {header: "Upeh total", "eggs": 2400},
        {header: "Alpha"},
        {header: "Beta", "date": "2024-04-02", "eggs": 70},
    ]
    release = protect(pl.concat([frame, pl.DataFrame(rows, frame.schema)]))
    assert release.data[header].tail(4).to_list() == [None, None, "Alpha", "Beta"]


@pytest.mark.parametrize(
    ("header", "values", "kept"),
    [
        ("Origin", ["Upeh", "Linggi"], False),
        ("Organisation", ["upeh", "linggi"], False),
        ("Origin", ["Wild", "Captive"], True),
        ("q7", ["Mauve", "Ochre", "Drizzle"], True),
        ("q7", ["Wire Snare", "Direct Observation", "Fresh Track", "On Rock", "Green Turtle"], True),
        ("q7", ["Wire Snare", "Meriam Patah"], False),
        ("q7", ["Wire Snare", "Turtle Beach"], False),
        ("q7", ["hatched", "moved to Upeh"], False),
        ("Fix", ["GPS-3D", "GPS-2D"], True),
        ("Fix", ["GPS 2 18 58", "GPS 231617"], False),
        ("Prey species", ["Tokay Gecko", "Cape Gannet"], True),
        ("curator_ident_taxon_name", ["Chelonia mydas", "Calidris alba"], True),
        ("Warung name", ["Upeh", "Linggi"], False),
        ("species site", ["Heron Gully", "Egret Flat"], False),
        ("调查人", ["李娜", "王伟"], False),
    ],
)
def test_an_unknown_category_goes_only_on_evidence_of_a_name(header, values, kept):
    assert is_kept(table(header, values), header) == kept


@pytest.mark.parametrize(
    "header", ["Rock Pigeon", "cliff_swallow", "Eurasian Marsh Harrier", "Forest Owlet", "Long-eared Owl"]
)
def test_a_column_for_a_species_is_kept(header):
    assert is_kept(table(header, [0, 1, 4, 9], 12), header)


@pytest.mark.parametrize("header", ["Linggi Beach Turtle", "Lake Swan", "Distance to eagle"])
def test_a_species_does_not_excuse_a_header(header):
    assert header not in protect(table(header, [0, 1, 4, 9])).data.columns


@pytest.mark.parametrize("spread", [0.001, 0.5, 2])
@pytest.mark.parametrize("unit_m", [1, 0.3048])
def test_a_distance_from_home_is_no_measurement(spread, unit_m):
    frame = scattered(spread=spread)
    metres = distance_m(frame["lat"].to_numpy(), frame["lon"].to_numpy(), np.r_[2.3162], np.r_[102.0703])
    assert "length" not in protect(frame.with_columns(length=(metres / unit_m).round())).data.columns


@pytest.mark.parametrize(
    "mass",
    [
        lambda f, rng: 50 + 30 * f["lat"] + rng.normal(0, 3, len(f)),
        lambda f, rng: 50 + 40 * np.hypot(f["lat"] - 2.3, f["lon"] - 102.1) + rng.normal(0, 2, len(f)),
        lambda f, rng: np.where(f["lon"] > 102.07, 5000, 5) * rng.normal(1, 0.05, len(f)),
    ],
)
def test_a_measurement_with_a_cline_is_kept(mass):
    assert is_kept(scattered(mass=mass), "mass")


@pytest.mark.parametrize("dtype", [pl.Int64, pl.Float64, pl.String])
@pytest.mark.parametrize("leak", [231617, 2316170, 23161703, 1020704, 102070430, -102070430])
def test_one_coordinate_without_its_point_is_blanked_among_counts(leak, dtype):
    frame = scattered(count=pl.Series([3, 1500000, leak, *range(297)]).cast(dtype))
    frame[2, "lat"], frame[2, "lon"] = 2.31617, 102.07043
    assert protect(frame).data["count"].is_null().arg_true().to_list() == [2]


@pytest.mark.parametrize(
    ("header", "values", "kept"),
    [
        ("Nest", ["Yes", "No"], True),
        ("Tag", ["Y", "N", "NA"], True),
        ("Collar", [True, False], True),
        ("Tag", ["Yes", "No", "4101"], False),
        ("Animal", ["Lola", "Leopard"], False),
        ("geodeticDatum", ["WGS84", "WGS 84", "EPSG:4326", "WGS84 (EPSG:4326)"], True),
        ("geodeticDatum", ["WGS84", "Kertau 1948"], False),
    ],
)
def test_answers_and_the_world_datum_are_kept(header, values, kept):
    assert is_kept(table(header, values), header) == kept


def test_an_id_among_answers_is_not_published_even_if_the_sample_misses_it():
    cells = ["Yes", "No"] * 40_000
    cells[5] = "4101"
    assert protect(scattered(len(cells), tag=cells)).data["tag"].is_null().arg_true().to_list() == [5]


def test_an_obscured_record_states_its_public_uncertainty_but_not_to_the_metre():
    frame = scattered(4, positional_accuracy=40, public_positional_accuracy=[28_874, 28_846, 40, 12_345])
    release = protect(frame)
    stated = release.data["coordinateUncertaintyInMeters"]
    assert (stated - release.guarantee.uncertainty_m).to_list() == [29_000, 29_000, 40, 12_345]
    assert release.data["public_positional_accuracy"].to_list() == stated.to_list()


def test_a_release_that_is_fed_back_keeps_its_uncertainty():
    once = protect(scattered(30, coordinateUncertaintyInMeters=20_123)).data
    assert protect(once).data.equals(once)


def test_private_coordinates_keep_their_own_uncertainty():
    frame = scattered(30, positional_accuracy=40, public_positional_accuracy=28_874)
    release = protect(frame.rename({"lat": "private_latitude", "lon": "private_longitude"}))
    assert set(release.data["positional_accuracy"]) == {40 + release.guarantee.uncertainty_m}


def test_each_animals_distance_from_its_own_nest_is_withheld_under_a_known_header():
    birds = []
    for number in range(3):
        bird = moved(forager(trips=8, seed=number, individual=f"B{number}"), 20_000 * number, 0.1 * number)
        lat, lon = bird["lat"].to_numpy(), bird["lon"].to_numpy()
        birds.append(
            bird.with_columns(
                length=distance_m(lat, lon, lat[:40].mean(), lon[:40].mean()).round(1),
                weight=np.random.default_rng(number).normal(500 + 100 * number, 20, len(bird)).round(1),
            )
        )
    published = hb.protect(pl.concat(birds), radius="1km", key=KEY).data
    assert "length" not in published
    assert "weight" in published
