import numpy as np
import polars as pl
import pytest
from helpers import KEY, scattered

import hawksbill as hb


def protect(frame, **options):
    return hb.protect(frame, **{"radius": "1km", "key": KEY} | options)


def treatment(frame, column, **options):
    return protect(frame, **options).tables[0].columns[column].treatment


def pick(*values):
    return lambda frame, rng: rng.choice(values, len(frame))


@pytest.mark.parametrize(
    "header",
    [
        "verbatimLocality",
        "verbatimElevation",
        "footprintWKT",
        "dynamicProperties",
        "county",
        "municipality",
        "island",
        "waterBody",
        "higherGeography",
        "level2Name",
        "habitat",
        "minimumElevationInMeters",
        "depth",
        "bathymetry",
        "shoredistance",
        "occurrenceRemarks",
        "fieldNotes",
        "associatedMedia",
        "references",
        "private_place_guess",
        "place_town_name",
        "description",
        "tag_list",
        "url",
        "image_url",
        "ATLAS_BLOCK",
        "IBA_CODE",
        "utm-easting",
        "argos:lat2",
        "ground-speed",
        "heading",
        "height-above-ellipsoid",
        "tag-beacon-frequency",
        "bar:barometric-pressure",
        "locationName",
        "placename",
        "exifData",
        "filePath",
        "Encounter.verbatimLocality",
        *(
            "nauticalDusk",
            "Sonnenaufgang",
            "sun_time",
            "海拔",
            "høyde",
            "Район",
            "Flurname",
            "COG",
            "สถานที่",
            "الموقع",
            "Địa điểm",
            "Độ cao",
        ),
    ],
)
def test_telling_headers_are_withheld_whatever_they_hold(header):
    assert header not in protect(scattered(**{header: pick(1, 2, 3)})).data.columns


@pytest.mark.parametrize(
    "header",
    [
        "gbifID",
        "occurrenceID",
        "catalogNumber",
        "recordNumber",
        "id",
        "uuid",
        "user_login",
        "LOCALITY_ID",
        "SAMPLING_EVENT_IDENTIFIER",
        "Encounter.locationID",
        "individual-local-identifier",
        "deploymentID",
        "recordedBy",
        "observer",
        "site",
        "Nest",
        "nest_no",
    ],
)
def test_ids_become_pseudonyms_that_keep_their_groups(header):
    frame = scattered(**{header: pick("A17", "B22", "C31")})
    published = protect(frame).data[header]
    assert published.n_unique() == 3 == len(set(zip(frame[header], published, strict=True)))
    assert not set(published) & set(frame[header])


@pytest.mark.parametrize(
    ("header", "values"),
    {
        "scientificName": ["Eretmochelys imbricata (Linnaeus, 1766)", "Aus bus L."],
        "scientificname": ["Aus bus", "Cus dus"],
        "INDIVIDUALCOUNT": ["1", "12"],
        "Common name": ["Rock Pigeon", "Island Fox", "Cape Parrot"],
        "eventDate": ["2020-07-19T10:26:52.204512Z", "2020-07-19/2020-07-21", "5/23/2015", "19.07.2020"],
        "Time": ["10:26:52.2045", "9:05 pm"],
        "individualCount": ["03-14", "007", "1E5", "NA", "X", ">100", "ca. 20"],
        "Depth to top eggs (cm)": ["34", "20.5"],
        "body_mass_g": ["550.25", "12,5", " 1 "],
        "sex": ["female", "Männchen"],
        "country": ["Cape Verde", "Malaysia"],
        "license": ["http://creativecommons.org/licenses/by/4.0/legalcode", "CC0_1_0"],
    }.items(),
)
@pytest.mark.parametrize("count", [5, 300])
def test_harmless_columns_are_unchanged(header, values, count):
    frame = scattered(count, **{header: pick(*values)})
    assert protect(frame).data[header].equals(frame[header])


@pytest.mark.parametrize(
    "values",
    [
        lambda f, rng: rng.normal(80, 9, len(f)),
        lambda f, rng: rng.integers(1, 6, len(f)),
        pick("alpha", "beta", "gamma"),
        pick(True, False),
    ],
)
def test_unknown_columns_are_kept_when_shown_harmless(values):
    frames = [scattered(seed=seed, q7=values) for seed in range(10)]
    assert all(protect(frame).data["q7"].equals(frame["q7"]) for frame in frames)


@pytest.mark.parametrize(
    "values",
    [
        lambda f, rng: f["lat"],
        lambda f, rng: f["lon"].shuffle(1),
        lambda f, rng: (f["lat"] * 1e6).cast(pl.Int64),
        lambda f, rng: (f["lat"] * 3600 % 60).round(1),
        lambda f, rng: np.hypot(f["lat"] - 2.3, f["lon"] - 102.1).round(2),
        lambda f, rng: np.sin(f["lat"] * 20) * np.cos(f["lon"] * 20) + rng.normal(0, 0.2, len(f)),
        lambda f, rng: np.where(f["lon"] > 102, "alpha", "beta"),
        lambda f, rng: np.where(f["lon"] > 102.52, "omega", rng.choice(list("abcdefgh"), len(f))),
        lambda f, rng: [f"w{rng.integers(1 << 40):x}" for _ in range(len(f))],
        pick("Heron Gully", "Egret Flat"),
        pick("Padang Kemunting", "other"),
        pick("https://example.org/1", "https://example.org/2"),
        "Joule",
        1321.5,
    ],
)
def test_unknown_columns_that_could_tell_are_withheld(values):
    assert treatment(scattered(x9=values), "x9") == "withhold"


def test_one_harmless_word_does_not_excuse_a_constant():
    assert treatment(scattered(40, spread=0.001, **{"total area": 1321}), "total area") == "withhold"


def test_a_few_rows_show_nothing_harmless():
    assert treatment(scattered(8, q7=pick(3, 5, 8)), "q7") == "withhold"


def test_a_noisy_elevation_within_one_place_is_withheld():
    assert (
        treatment(scattered(spread=0.001, q7=lambda f, rng: rng.normal(1321, 4, len(f))), "q7") == "withhold"
    )


def test_a_harmless_header_over_a_scaled_coordinate_is_not_believed():
    assert treatment(scattered(weight=lambda f, rng: f["lat"] * 70 + 3), "weight") == "withhold"


@pytest.mark.parametrize("column", ["species", "count", "eventDate", "sex", "q7", "notes"])
@pytest.mark.parametrize(
    "leak",
    [
        "at 2.31617, 102.07043",
        "2°18'58\"N 102°04'13\"E",
        "48N 174210 256340",
        "2,31617",
        "POINT (102.07 2.31)",
    ],
)
def test_one_cell_with_coordinates_is_blanked_in_any_kept_column(column, leak):
    usual = {"species": "Aus bus", "count": "3", "eventDate": "2020-01-02"}.get(column)
    cells = [usual or ("male", "female", "unknown")[row % 3] for row in range(6000)]
    cells[5555] = leak
    frame = scattered(6000, **{column: cells})
    frame[5555, "lat"] = 2.31617
    release = protect(frame, keep=["notes"] * (column == "notes"))
    assert release.data[column].to_list() == [None if cell == leak else cell for cell in cells]
    assert release.tables[0].blanked_cells == {column: 1}


@pytest.mark.parametrize("column", ["count", "behavior", "species", "x9"])
def test_a_place_name_does_not_survive_in_another_column(column):
    cells = ["2", "3", "4"] * 100
    cells[7] = "Heron Gully"
    release = protect(scattered(locality="Heron Gully", **{column: cells}))
    assert "Heron" not in release.data.write_csv() + release.summary() + release.statement


def test_a_header_that_names_the_place_is_not_published():
    release = protect(
        scattered(site="Kemunting", **{"Kemunting eggs": pick(1, 2), "Heron Gully": pick(1, 2)})
    )
    assert release.data.columns == ["lat", "lon", "site", "coordinateUncertaintyInMeters"]
    assert "Kemunting" not in release.statement
    assert "Heron" not in release.statement


def test_a_title_that_mentions_the_species_does_not_blank_it():
    frame = scattered(species="Aus bus", **{"study-name": "Tracks (Aus bus) in Assen"})
    assert protect(frame).data["species"].equals(frame["species"])


def test_the_state_is_kept_up_to_ten_kilometres():
    frame = scattered(stateProvince="Melaka")
    assert treatment(frame, "stateProvince", radius="10km") == "keep"
    assert treatment(frame, "stateProvince", radius="11km") == "withhold"


def test_keep_and_drop():
    frame = scattered(habitat="dune", species="Aus bus")
    assert protect(frame, keep="Habitat", drop=["species"]).data.columns[2:-1] == ["habitat"]
    for options in ({"drop": "speceis"}, {"keep": "lat"}, {"keep": "species", "drop": "species"}):
        with pytest.raises(hb.InputError):
            protect(frame, **options)


FIELD_SHEET = {
    "Nombre científico; nom scientifique; wissenschaftlicher Name; English name; order; 学名": [
        "Rock Pigeon"
    ],
    "LCC; longitud caparazón (cm); Nb œufs; nombre d'oeufs; Gelegegröße; nest depth; long call count": [
        "34",
        "35",
    ],
    "chick_1_mass; hind foot; fat score; dead in nest; pups; effectif; Nombre; temperatura": [
        "7",
        "8",
        "1,5",
    ],
    "comportamiento; estado del nido; statut; Verhalten; crawl type; predator; breeding stage": ["abc def"],
    "Datum; image date": ["19.07.2020", "21.07.2020"],
    "Fecha de puesta": ["3 de mayo de 2020", "12-ene-2020", "12 août 2021", "19.07.2020 - 21.07.2020"],
    "observed_on_string": ["Sun Jul 19 2020 10:26:52 GMT-0700 (PDT)", "2020/07/19 9:05 a.m. AEST"],
    "egg size; time": ["41.25 x 38.50", "10.30-11.45", "1,25 - 1,50", "0.0125 g", "12.50 ± 0.25"],
    "samplingProtocol": ["Point Count", "Trail Camera", "Beach Patrol"],
    "count": ["1", "2", "3", "4", "5", "6", "7", "8", "12 ind.", "3 huevos"],
}


@pytest.mark.parametrize("count", [1, 5, 200])
@pytest.mark.parametrize("spread", [0.0001, 0.5])
def test_field_sheets_come_through_in_several_languages(count, spread):
    columns = {name: pick(*values) for names, values in FIELD_SHEET.items() for name in names.split("; ")}
    frame = scattered(count, spread=spread, **columns)
    published = protect(frame).data
    assert [
        name for name in columns if name not in published or not published[name].equals(frame[name])
    ] == []


def sexagesimal(form):
    return lambda f, rng: [form.format(int(x), int(x * 60 % 60), int(x * 3600 % 60)) for x in f["lat"]]


@pytest.mark.parametrize(("count", "spread"), [(1, 0.5), (5, 0.5), (40, 0), (300, 0.5)])
@pytest.mark.parametrize(
    ("header", "values"),
    [
        ("x9", sexagesimal("{}:{:02}:{:02}")),
        ("x9", sexagesimal("{}.{:02}.{:02}")),
        ("time", sexagesimal("{:02}{:02}{:02}")),
        ("minute", sexagesimal("{1}")),
        ("second", sexagesimal("{2}")),
        ("total", lambda f, rng: (f["lon"] * 1e5).cast(pl.Int64)),
        ("count", lambda f, rng: (f["lat"] % 1 * 1e6).round().cast(pl.Int64)),
        ("height", lambda f, rng: (f["lat"] * 500).round()),
        ("GPS height", 1321),
        ("SEDAC Population Density", 17.25),
        ("Nombre", "Tortuguero"),
        ("species site", "Tortuguero"),
        ("Datum", "WGS84"),
        ("Kennung", lambda f, rng: rng.permutation(len(f)) + 81_000_000),
        ("heron_gully_count", pick(1, 2)),
        ("count 2.3161 102.0704", pick(1, 2)),
    ],
)
def test_a_disguise_does_not_get_a_position_through(header, values, count, spread):
    assert treatment(scattered(count, spread=spread, **{header: values}), header) == "withhold"


@pytest.mark.parametrize(
    ("locality", "leak"),
    [
        ("kemunting", "left kemunting"),
        ("Padang Kemunting", "kemunting"),
        ("Cañón Añil", "canon anil"),
        (None, "nesting at heron gully"),
        (None, "HERON GULLY"),
        (None, "nesting near Kemunting"),
        (None, "Playa del Coco"),
        (None, "w22qk7x"),
        (None, "tq123456"),
        (None, "2 18 58, 102 04 13"),
    ],
)
def test_a_place_in_a_label_is_blanked_however_it_is_typed(locality, leak):
    cells = ["nesting", "resting on rock", "feeding at the reef", leak]
    frame = scattered(4, locality=[locality, "Feeding Hills", "reef", "Rock"], behavior=cells)
    assert protect(frame).data["behavior"].to_list() == [*cells[:3], None]


def test_a_species_that_shares_a_word_with_a_place_stays():
    frame = scattered(2, locality=["Heron Gully", "Island"], species=["Reef Heron", "Island Fox"])
    assert protect(frame).data["species"].equals(frame["species"])


@pytest.mark.parametrize("odd", ["2.316170N 102.0704E", "2020-01-01 Linggi 1"])
def test_one_odd_cell_as_long_as_the_timestamps_around_it_is_blanked(odd):
    times = pl.datetime_range(pl.date(2020, 1, 1), pl.date(2020, 1, 3), "1m", eager=True).dt.strftime("%FT%T")
    times[2000] = odd
    published = hb.protect(scattered(len(times), timestamp=times), radius="1km", key=KEY).data["timestamp"]
    assert published.is_null().arg_true().to_list() == [2000]


def test_a_label_first_seen_after_batches_of_harmless_ones_is_still_checked(monkeypatch):
    monkeypatch.setattr("hawksbill.formats.frames.BATCH_ROWS", 100)
    labels = ["nesting", "feeding", "resting"] * 300 + ["nesting"] * 99 + ["at 2.316170 102.070400"]
    published = hb.protect(scattered(1000, behaviour=labels), radius="1km", key=KEY).data["behaviour"]
    assert published.to_list() == [*labels[:-1], None]


@pytest.mark.parametrize("header", ["id", "record_id", "OBJECTID"])
def test_a_running_number_does_not_spell_out_the_numbers_of_sites(header):
    frame = scattered(60, station=np.arange(60) * 7 % 12 + 1, **{header: np.arange(1, 61)})
    published = protect(frame).data
    assert published["station"].n_unique() == 12
    assert not set(published["station"]) & set(published.drop("station").cast(pl.String).to_numpy().ravel())
    assert treatment(frame.with_columns(pl.col("station") + 100), header) == "pseudonym"
    assert treatment(frame.with_columns(station=header), header) == "pseudonym"


def test_a_nested_object_is_not_vouched_for_by_its_header():
    plain = [["Chelonia mydas", "Caretta caretta"]] * 40
    nested = [{"name": "Chelonia mydas", "at": "Upeh"}] * 40
    frame = scattered(40, species=nested, taxon=plain, status='{"fate": "hatched", "on": "Upeh"}')
    data = protect(frame).data
    assert "Upeh" not in str(data.rows())
    assert data["taxon"].to_list() == plain
