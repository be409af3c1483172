import geopandas
import numpy as np
import polars as pl
import pytest
from helpers import KEY, scattered

import hawksbill as hb
from hawksbill.core.sphere import distance_m

UNCERTAINTY = "coordinateUncertaintyInMeters"


def protect(data, output=None, **options):
    return hb.protect(data, output, **{"radius": "1km", "key": KEY} | options)


def darwin_core(**columns):
    return scattered(50, **columns).rename({"lat": "decimalLatitude", "lon": "decimalLongitude"})


def test_every_kind_of_frame_and_file_gives_the_points_of_perturb(tmp_path):
    frame = scattered(species="Aus bus")
    expected = np.array(hb.perturb(frame["lat"], frame["lon"], radius="1km", key=KEY)).T
    assert not np.isin(expected, frame[["lat", "lon"]].to_numpy()).any()
    frame.write_csv(tmp_path / "in.csv")
    frame.write_parquet(tmp_path / "in.parquet")
    frame.write_ndjson(tmp_path / "in.jsonl")
    frame.write_excel(tmp_path / "in.xlsx")
    readers = {"csv": pl.read_csv, "parquet": pl.read_parquet, "jsonl": pl.read_ndjson, "xlsx": pl.read_excel}
    results = [protect(frame).data, protect(frame.to_pandas()).data, protect(tmp_path / "in.csv").data]
    for suffix, read in readers.items():
        results.append(read(protect(tmp_path / f"in.{suffix}", tmp_path / f"out.{suffix}").output))
    for result in results:
        assert np.array_equal(result[["lat", "lon"]].to_numpy(), expected)
        assert set(result[UNCERTAINTY]) == {8300}
        assert set(result["species"]) == {"Aus bus"}


def test_a_geodataframe_comes_back_in_its_own_crs_without_copies_of_its_points():
    frame = scattered().to_pandas()
    given = geopandas.GeoDataFrame(frame, geometry=geopandas.points_from_xy(frame.lon, frame.lat), crs=4326)
    published = protect(given.to_crs(32648)).data
    assert published.crs == "EPSG:32648"
    assert list(published.columns) == ["geometry", UNCERTAINTY]
    expected = hb.perturb(frame.lat, frame.lon, radius="1km", key=KEY)
    assert np.allclose([published.to_crs(4326).geometry.y, published.to_crs(4326).geometry.x], expected)


def test_a_shuffled_and_extended_file_gives_the_same_rows():
    frame = scattered(400, id=range(400))
    first, second = (
        protect(frame.head(300)).data,
        protect(frame.sample(fraction=1, shuffle=True, seed=1)).data,
    )
    assert set(first.rows()) < set(second.rows())


def test_uncertainty_is_the_rows_own_plus_a_constant_that_covers_the_truth():
    frame = scattered(4000, **{UNCERTAINTY: ["30", None, "12.2", "2 km"] * 1000})
    published = protect(frame).data
    assert published[UNCERTAINTY].to_list() == [8330, 8300, 8313, 10300] * 1000
    moved_m = distance_m(*frame[["lat", "lon"]].to_numpy().T, *published[["lat", "lon"]].to_numpy().T)
    assert np.mean(moved_m <= 8300) >= 0.99


def test_darwin_core_notes_are_appended_to():
    published = protect(
        darwin_core(dataGeneralizations=["Dates rounded", None] * 25, locality="Heron Gully")
    ).data
    first, second = published["dataGeneralizations"][:2]
    assert "randomised" in second
    assert first == f"Dates rounded | {second}"
    assert "withheld" in published["informationWithheld"][0]
    assert "dataGeneralizations" not in protect(scattered()).data.columns


def test_a_release_fed_back_in_is_unchanged(tmp_path):
    darwin_core(occurrenceID=range(50), locality="Heron Gully").write_csv(tmp_path / "true.csv")
    protect(tmp_path / "true.csv", tmp_path / "once.csv")
    again = protect(tmp_path / "once.csv", tmp_path / "twice.csv")
    assert (tmp_path / "twice.csv").read_bytes() == (tmp_path / "once.csv").read_bytes()
    assert "Already protected" in again.summary()


def test_a_projected_release_is_recognised_too():
    frame = scattered(50).select(northing=pl.col("lat") * 1e5, easting=(pl.col("lon") - 100) * 1e5)
    once = protect(frame, crs="EPSG:32648").data
    assert protect(once, crs="EPSG:32648").data.equals(once)


@pytest.mark.parametrize("claimed_m", [None, 8300])
def test_a_true_row_added_to_a_release_is_protected(claimed_m):
    added = pl.DataFrame(
        {"lat": [-20.0], "lon": [130.0], UNCERTAINTY: pl.Series([claimed_m], dtype=pl.Int64)}
    )
    published = protect(pl.concat([protect(scattered()).data, added])).data
    assert published.row(-1) == (*hb.perturb(-20, 130, radius="1km", key=KEY), 8300 + (claimed_m or 0))


def test_a_row_without_a_position_is_treated_like_any_other():
    frame = pl.DataFrame(
        {"lat": ["2.3", "NA", None], "lon": ["102.1", "NA", ""], "locality": ["Heron Gully"] * 3}
    )
    assert protect(frame).data.rows()[1:] == [(None, None, 8300)] * 2


def test_a_table_with_no_rows():
    assert protect(scattered(species="Aus bus", id="x", q7=1).clear()).data.is_empty()


def test_the_statement_gives_both_tiers_and_is_the_same_wherever_the_points_are():
    statement = protect(scattered()).statement
    assert "**Always.**" in statement
    assert "knows no other record" in statement
    assert statement == protect(scattered(seed=5, spread=2), key=bytes(32)).statement


def test_library_errors_do_not_quote_cells(monkeypatch):
    monkeypatch.setattr(
        "hawksbill.release.plan.by_values", lambda _, cells, *a, **k: cells["text"].cast(pl.Int8)
    )
    with pytest.raises(hb.InputError) as caught:
        protect(scattered(x9="Heron Gully"))
    assert "Heron" not in str(caught.value)
    assert caught.value.__context__ is None
