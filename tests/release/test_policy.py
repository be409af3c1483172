import json

import numpy as np
import polars as pl
import pytest
from helpers import KEY, read_rows, run, scattered

import hawksbill as hb

UNCERTAINTY = "coordinateUncertaintyInMeters"
EXACT = '[default]\npublish = "exact"\n'
PANGOLIN = '[[rule]]\ntaxon = "Aus bus"\nsynonyms = ["Xus yus"]\nradius = "10km"\n'


@pytest.fixture
def protect(tmp_path):
    """The release, with its rows back in source order."""

    def call(frame, policy=PANGOLIN + EXACT, **options):
        (tmp_path / "policy.toml").write_text(policy, encoding="utf-8")
        frame = frame.with_columns(count=pl.int_range(len(frame)))
        release = hb.protect(frame, policy=tmp_path / "policy.toml", key=KEY, **options)
        return release, release.data.sort("count")

    return call


def moved(true, published):
    return (true["lat"] != published["lat"]).to_list()


def test_every_spelling_of_a_listed_name_is_protected(protect):
    listed = [
        "Aus bus L.",
        "aus  bus",
        "Aus bus subsp. cus",
        "Xus yus (Doe, 1901)",
        None,
        "AUS_BUS",
        "Aus sp.",
    ]
    listed += ["Aus (Zus) bus", "Aus cf. bus", "Aus\xa0bus", "unknown"]
    others = ["Aus busoides", "Aus cus", "Bus aus"]
    frame = scattered(len(listed + others), scientificName=listed + others)
    _, published = protect(frame)
    assert moved(frame, published) == [True] * len(listed) + [False] * len(others)
    assert published[UNCERTAINTY].to_list() == [83000] * len(listed) + [None] * len(others)
    assert published["lat"][0] == hb.perturb(frame["lat"][0], frame["lon"][0], radius="10km", key=KEY)[0]


def test_higher_ranks_and_split_names(protect):
    frame = scattered(
        3, family=["Manidae", "Aidae", "Aidae"], genus=["Manis", "Aus", "Aus"], species=["x", "bus", "cus"]
    )
    policy = PANGOLIN + '[[rule]]\ntaxon = "Manidae"\ncategory = 2\n' + EXACT
    assert moved(frame, protect(frame, policy)[1]) == [True, True, False]


def test_a_blank_name_never_gets_a_weaker_rule(protect):
    frame = scattered(2, species=["Aus bus", None])
    policy = '[[rule]]\ntaxon = "Aus bus"\npublish = "exact"\n[default]\nradius = "1km"\n'
    assert moved(frame, protect(frame, policy)[1]) == [False, True]


@pytest.mark.parametrize(
    "listing",
    [
        "Aus bus Linnaeus 1758\nCus dus\nEus fus\n",
        "scientificName,synonyms,status\nAus bus,,EN\nOus pus,Cus dus; Kus lus,CR\nEus fus,,VU\n",
        "Genus;Species\nAus;bus\nCus;dus\nEus;fus\n",
    ],
)
def test_a_species_list_and_its_unmatched_entries(protect, tmp_path, listing):
    (tmp_path / "list.csv").write_text(listing)
    frame = scattered(3, species=["Aus bus", "Cus dus", "Gus hus"])
    release, published = protect(frame, '[[rule]]\nspecies_list = "list.csv"\nradius = "5km"\n' + EXACT)
    assert moved(frame, published) == [True, True, False]
    assert release.unmatched == ["Eus fus"]
    assert "Eus fus" in release.summary()
    assert "Aus bus" not in release.statement


def test_the_strictest_rule_wins_and_withheld_rows_are_gone(protect):
    frame = scattered(
        4, species=["Aus bus", "Aus bus", "Gus hus", "Gus hus"], behavior=["x", "Nesting ", "nesting", "x"]
    )
    policy = PANGOLIN + '[[rule]]\ncolumn = "Behavior"\nvalue = ["nesting"]\npublish = "withhold"\n' + EXACT
    release, published = protect(frame, policy)
    assert published["count"].to_list() == [0, 3]
    assert release.tables[0].rows_withheld == 2


@pytest.mark.parametrize("shared", ["locationID", "eventID", "individual-local-identifier", "nest", "point"])
def test_rows_that_share_something_share_the_strictest_rule(protect, shared):
    frame = scattered(
        4, species=["Aus bus", "Gus hus", "Gus hus", "Gus hus"], organismID=[None, "b", "b", None]
    )
    if shared == "point":
        frame[1, "lat"], frame[1, "lon"] = frame[0, "lat"], frame[0, "lon"]
    else:
        frame = frame.with_columns(pl.Series(shared, ["a", "a", "c", "NA"]))
    assert moved(frame, protect(frame)[1]) == [True, True, True, False]


def test_a_sensitive_record_is_not_tied_to_the_open_ones_around_it(protect):
    frame = scattered(
        60,
        species=["Gus hus", "Aus bus", "Gus hus"] * 20,
        eventDate=[f"2020-07-19T10:{minute:02}:00+10:00" for minute in range(60)],
        seen_date="19/07/2020",
        eventTime="10:05",
        day=19,
        month=7,
        year=2020,
        recordedBy="observer 1",
        occurrenceID=range(60),
        datasetKey="one",
    )
    release, published = protect(frame)
    hidden, shown = (published.filter(pl.col("species") == name) for name in ("Aus bus", "Gus hus"))
    kept = ["eventDate", "seen_date", "eventTime", "day", "month", "year", "recordedBy"]
    assert set(hidden[kept].rows()) == {("2020-07", "2020-07", None, None, 7, 2020, None)}
    assert shown["eventDate"].equals(frame.filter(pl.col("species") == "Gus hus")["eventDate"])
    assert hidden["datasetKey"][0] != shown["datasetKey"][0]
    assert published["occurrenceID"].str.starts_with("p_").all()
    assert abs(np.corrcoef(release.data["count"], range(60))[0, 1]) < 0.5


def test_a_region_rule_covers_every_place_that_touches_the_region(protect, tmp_path):
    box = [[102.0, 2.3], [102.05, 2.3], [102.05, 2.35], [102.0, 2.35], [102.0, 2.3]]
    (tmp_path / "park.geojson").write_text(json.dumps({"type": "Polygon", "coordinates": [box]}))
    frame = scattered(4000, spread=0.15)
    _, published = protect(frame, '[[rule]]\nregion = "park.geojson"\nradius = "1km"\n' + EXACT)
    place = hb.perturb(frame["lat"], frame["lon"], radius="1km", key=KEY)
    rows = frame.with_columns(moved=pl.Series(moved(frame, published)), place=place[0] + 1000 * place[1])
    inside = rows["lon"].is_between(102.0, 102.05) & rows["lat"].is_between(2.3, 2.35)
    assert rows.filter(inside)["moved"].all()
    assert rows.group_by("place").agg(pl.col("moved").n_unique())["moved"].max() == 1
    assert inside.sum() < rows["moved"].sum() < 400


def test_related_tables_protect_both_deployments_at_a_site(tmp_path):
    (tmp_path / "policy.toml").write_text(PANGOLIN + EXACT)
    (tmp_path / "deployments.csv").write_text(
        "deploymentID,locationID,latitude,longitude,cameraHeight\n"
        "d1,s1,2.3161,102.0704,1\nd2,s1,2.3161,102.0704,2\nd3,s2,2.9,102.9,3\n"
    )
    (tmp_path / "seen.csv").write_text(
        "deploymentID,observationType,scientificName\nd1,animal,Aus bus\nd2,animal,Gus hus\n"
        "d3,animal,Gus hus\nd3,blank,\n"
    )
    inputs = [tmp_path / "deployments.csv", tmp_path / "seen.csv"]
    assert (
        run("protect", *inputs, "-o", tmp_path / "out", "--policy", tmp_path / "policy.toml").exit_code == 0
    )
    rows = sorted(read_rows(tmp_path / "out/deployments.csv"), key=lambda row: row["cameraHeight"])
    assert rows[0]["latitude"] == rows[1]["latitude"] != "2.3161"
    assert rows[2]["latitude"] == "2.9"
    assert {row["deploymentID"] for row in read_rows(tmp_path / "out/seen.csv")} == {
        r["deploymentID"] for r in rows
    }


@pytest.mark.parametrize(
    ("policy", "expected"),
    [
        (PANGOLIN, "needs a .default."),
        (PANGOLIN.replace("radius", "raduis") + EXACT, "rule 1.*Did you mean radius"),
        (PANGOLIN.replace("[[rule]]", "[[rules]]") + EXACT, "Did you mean rule"),
        (PANGOLIN.replace("[[rule]]", "[rule]") + EXACT, "double brackets"),
        (PANGOLIN.replace('"10km"', "10") + EXACT, "unit"),
        (PANGOLIN + "category = 2\n" + EXACT, "only one"),
        (PANGOLIN + EXACT.replace("exact", "exactly"), "publish must be"),
        ('[[rule]]\nradius = "1km"\n' + EXACT, "which rows"),
        ('[[rule]]\ncolumn = "nope"\nvalue = 1\ncategory = 1\n' + EXACT, "nope"),
        ("version = 2\n" + EXACT, "Upgrade"),
        ("[default", "policy.toml"),
        ('[[rule]]\ncolumn = ""\nvalue = 1\npublish = "exact"\n' + EXACT, "not blank"),
        ('[[rule]]\nspecies_list = "."\ncategory = 1\n' + EXACT, "no file"),
        pytest.param(f'[[rule]]\nregion = "{"a" * 300}"\ncategory = 1\n' + EXACT, "no file", id="long name"),
        pytest.param("version = " + "9" * 5000, "policy.toml", id="long number"),
        ("x = " + "[" * 5000, "policy.toml"),
    ],
)
def test_a_faulty_policy_is_refused(protect, policy, expected):
    with pytest.raises(hb.InputError, match=expected):
        protect(scattered(3, species="Aus bus"), policy)


def test_a_taxon_rule_needs_a_taxon_column(protect):
    with pytest.raises(hb.InputError, match="no column"):
        protect(scattered(3))


@pytest.mark.parametrize("header", ["species", "Nombre científico", "nom_scientifique", "Artname"])
def test_a_listed_name_is_found_as_field_sheets_write_it(protect, header):
    listed = ["A. bus", "Pangolin (Aus bus)", "Pangolin - Aus bus", "Gus hus, Aus bus", "Gus hus x Aus bus"]
    listed += ["Aus cus/bus", "Unidentified mammal", "ditto", "pallas cat", "RED-BILLED TROPICBIRD"]
    others = ["G. bus", "Gus (Aus) hus", "Red-billed Gull", "Gus hus (Aus, 1901)"]
    frame = scattered(len(listed + others), **{header: listed + others})
    policy = PANGOLIN.replace('"Xus yus"', '"Pallas\'s Cat", "Red-billed Tropicbird"') + EXACT
    assert moved(frame, protect(frame, policy)[1]) == [True] * len(listed) + [False] * len(others)


def test_a_name_split_over_two_columns_in_spanish(protect):
    frame = scattered(2, **{"Género": "Aus", "Especie": ["bus", "cus"]})
    assert moved(frame, protect(frame)[1]) == [True, False]


def test_a_site_is_shared_by_its_name_too(protect):
    frame = scattered(3, species=["Aus bus", "Gus hus", "Gus hus"], site_name=["a", "a", "b"])
    assert moved(frame, protect(frame)[1]) == [True, True, False]


def test_what_describes_the_outing_does_not_tie_rows_together(protect):
    outing = np.arange(120) // 3
    ties = {
        "air temp": 20 + outing / 10,
        "DURATION MINUTES": outing + 5,
        "order": range(120),
        "q7": outing % 7,
    }
    own = {"sex": "female", "mass": outing % 5, "date_year": 2020}
    frame = scattered(120, species=["Gus hus", "Aus bus", "Gus hus"] * 40, **ties, **own)
    _, published = protect(frame)
    assert published[list(own)].equals(frame[list(own)])
    for name in ties:
        assert published[name].is_null().to_list() == moved(frame, published), name


def test_an_odd_uncertainty_does_not_tie_rows_together(protect):
    frame = scattered(2, species=["Aus bus", "Gus hus"], **{UNCERTAINTY: 137})
    assert protect(frame)[1][UNCERTAINTY].to_list() == [84000, 137]


@pytest.mark.parametrize(("cells", "linked"), [(["Yes", "Yes", "No"], False), (["N", "N", "S"], True)])
def test_answers_under_the_header_of_an_id_link_nothing(protect, cells, linked):
    frame = scattered(3, species=["Aus bus", "Aus cus", "Aus cus"], Nest=cells)
    assert moved(frame, protect(frame)[1]) == [True, linked, False]
