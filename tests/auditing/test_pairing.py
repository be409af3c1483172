import numpy as np
import polars as pl
import pytest
from helpers import KEY
from masking import LAT, broken_by, donut, laplace, moved, nests
from privacy import fixed_key

import hawksbill as hb
from hawksbill.auditing.scene import Sheet
from hawksbill.auditing.unpaired import unpaired_leaks
from hawksbill.core.sphere import distance_m
from hawksbill.formats.locate import read_points

TRUE = nests(200, across_m=200_000)
BARE = TRUE.select("lat", "lon")


def shuffled(frame):
    return frame.sample(fraction=1, shuffle=True, seed=0)


def paired_by(true, published, **options):
    (table,) = hb.audit(true, published, **{"radius": "1km", "key": KEY} | options).tables
    assert distance_m(*table.true, *table.published).max() < 15_000
    return table.paired_by


@pytest.mark.parametrize("setting", [{"radius": "1km"}, {"radius": "1km", "level": 2}, {"category": 2}])
def test_our_shuffled_release_pairs_with_no_id_and_no_options(setting, tmp_path):
    BARE.sort("lat").write_csv(tmp_path / "true.csv")
    hb.protect(tmp_path / "true.csv", tmp_path / "public.csv", **setting)
    assert paired_by(tmp_path / "true.csv", tmp_path / "public.csv", radius=None, key=None) == "the key"


def test_pseudonyms_pair_a_release_with_fresh_noise():
    release = hb.protect(TRUE.sort("lat"), radius="1km", per="record", key=KEY)
    assert paired_by(TRUE, release) == "the columns that they share"
    assert paired_by(TRUE, release.data, id="record_id") == "the column 'record_id'"


def test_another_tools_file_pairs_by_its_columns_or_by_order():
    assert paired_by(TRUE, shuffled(laplace(TRUE))[:150].rename(str.upper)) == "the columns that they share"
    assert paired_by(BARE, laplace(BARE).rename({"lat": "Latitude", "lon": "Longitude"})) == "order"
    assert paired_by(BARE[:3], laplace(BARE[:3])) == "order"


@pytest.mark.parametrize(
    ("true", "published"),
    [
        (BARE, shuffled(laplace(BARE))),
        (BARE, laplace(BARE)[1:]),
        (BARE.sort("lat"), laplace(BARE, 5000).sort("lat")[::-1]),
        (BARE, laplace(nests(200, seed=9).select("lat", "lon"))),
        (TRUE, shuffled(laplace(TRUE)).with_columns(TRUE["record_id"], TRUE["nest_id"])),
        (
            BARE.with_columns(sex=pl.Series(np.repeat(["F", "M"], 100))),
            shuffled(laplace(BARE)).with_columns(sex=pl.Series(np.repeat(["F", "M"], 100))),
        ),
    ],
)
def test_rows_are_never_paired_without_evidence(true, published):
    with pytest.raises(hb.InputError, match="--id"):
        hb.audit(true, published, radius="1km", key=KEY)


def test_the_wrong_key_pairs_nothing():
    release = hb.protect(BARE.sort("lat"), radius="1km", key=KEY)
    with pytest.raises(hb.InputError, match="--key-file"):
        hb.audit(BARE, release, key=bytes(32))


def test_an_id_that_does_not_tell_rows_apart_is_refused():
    true = BARE.with_columns(species=pl.lit("Aus bus"))
    with pytest.raises(hb.InputError, match="'species' does not pair"):
        hb.audit(true, shuffled(laplace(true)), radius="1km", id="species")


def test_a_policys_exact_rows_are_open_but_an_unmasked_one_is_not(tmp_path):
    policy = tmp_path / "policy.toml"
    policy.write_text('[[rule]]\ntaxon = "Aus bus"\nradius = "1km"\n[default]\npublish = "exact"', "utf-8")
    true = TRUE.with_columns(species=pl.Series(["Aus bus", "Cus dus"] * 100))
    true.write_csv(tmp_path / "true.csv")
    hb.protect(tmp_path / "true.csv", tmp_path / "public.csv", policy=policy)
    result = hb.audit(tmp_path / "true.csv", tmp_path / "public.csv")
    assert result.passed
    assert result.tables[0].rows == 200
    assert "exact on purpose: 100" in result.summary()

    published = pl.read_csv(tmp_path / "public.csv")
    new_lat, _ = hb.perturb(true["lat"][0], true["lon"][0], radius="1km")
    slip = {
        axis: pl.when(pl.col("lat") == new_lat).then(true[axis][0]).otherwise(axis) for axis in ("lat", "lon")
    }
    published.with_columns(**slip).write_csv(tmp_path / "public.csv")
    assert broken_by(hb.audit(tmp_path / "true.csv", tmp_path / "public.csv")) == {"present"}


def test_a_cloud_around_a_colony_fails_even_if_its_rows_cannot_be_paired():
    true = nests(200, across_m=400).select("lat", "lon")
    assert broken_by(hb.audit(true, shuffled(laplace(true)), radius="1km")) == {"clusters"}


def test_a_release_with_no_points_is_no_pass():
    with pytest.raises(hb.InputError, match="no positions"):
        hb.audit(TRUE, TRUE[:0], radius="1km")


def test_a_release_kept_on_a_beach_pairs_and_passes():
    import geopandas
    import shapely

    rng = np.random.default_rng(0)
    true = pl.DataFrame({"lat": rng.uniform(10, 10.001, 100), "lon": np.sort(rng.uniform(20, 21, 100))})
    beach = geopandas.GeoDataFrame(geometry=[shapely.box(20, 10, 21, 10.001)], crs=4326)
    result = hb.audit(true, hb.protect(true, radius="1km", within=beach, key=KEY), within=beach, key=KEY)
    assert (result.passed, result.tables[0].paired_by) == (True, "the key")


def test_an_id_under_another_key_is_passed_over_and_proves_nothing():
    true = TRUE.select("record_id", "lat", "lon")
    release = hb.protect(true, radius="1km", key=fixed_key("another"))
    assert paired_by(true, release, id="record_id") == "order"
    with pytest.raises(hb.InputError, match="--key-file"):
        hb.audit(true, shuffled(release.data), radius="1km", id="record_id", key=KEY)


@pytest.mark.parametrize("region", [{"within": "land"}, {"within": "coast", "width": "100m", "shore": "30m"}])
def test_the_statement_says_enough_to_pair_a_release_on_the_coastline(region):
    true = pl.DataFrame({"lat": np.linspace(2.30, 2.34, 40), "lon": np.linspace(102.078, 102.058, 40)})
    assert paired_by(true, hb.protect(true, radius="1km", key=KEY, **region)) == "the key"


@pytest.mark.parametrize("copies", [100, 512])
def test_clouds_around_separate_sites_fail_even_shuffled_and_with_no_ids(copies):
    true = BARE[:12]
    published = shuffled(laplace(true[np.arange(12).repeat(copies)]))
    assert "clusters" in broken_by(hb.audit(true, published, radius="1km"))


@pytest.mark.parametrize("across_m", [8000, 40_000])
def test_points_that_only_lie_among_the_true_ones_are_no_cloud(across_m):
    true, other = (nests(n, across_m=across_m, seed=n).select("lat", "lon") for n in (300, 20_001))
    with pytest.raises(hb.InputError, match="--id"):
        hb.audit(true, other, radius="1km")


@pytest.mark.parametrize(("axis", "descending"), [("lat", False), ("lon", True)])
def test_a_sort_by_the_true_points_fails_with_no_ids_and_one_by_the_published_does_not(axis, descending):
    true = nests(1000, across_m=20_000).select("lat", "lon")
    published = laplace(true.sort(axis, descending=descending))
    assert broken_by(hb.audit(true, published, radius="1km")) == {"row_order"}
    with pytest.raises(hb.InputError, match="--id"):
        hb.audit(true, published.sort(axis, descending=descending), radius="1km")


def mapped(frame, matrix):
    points = frame.to_numpy()
    lat, lon = ((points - points.mean(axis=0)) @ matrix + points.mean(axis=0) + [3, -5]).round(6).T
    return pl.DataFrame({"lat": lat, "lon": lon})


@pytest.mark.parametrize("sites", [{"count": 40}, {"count": 2000, "across_m": 30_000}])
@pytest.mark.parametrize(
    ("mask", "attack"),
    [
        (lambda true: true.select(pl.all().round(2)), "grids"),
        (lambda true: true.select((pl.all() * 100).floor() / 100), "grids"),
        (lambda true: laplace(true, 50)[5:], "direct"),
        (lambda true: donut(true, 100, 200), "direct"),
        (lambda true: moved(true, 3000, 0.1)[5:], "known_record"),
        (lambda true: laplace(mapped(true, [[0.8, 0.6], [-0.6, 0.8]]), 10), "known_record"),
        (lambda true: mapped(true, [[1.3, 0.4], [0.1, -0.7]]), "known_record"),
    ],
)
def test_a_weak_mask_fails_even_shuffled_and_with_no_ids(sites, mask, attack):
    true = nests(**sites).select("lat", "lon")
    assert attack in broken_by(hb.audit(true, shuffled(mask(true)), radius="1km"))


DENSE = nests(3000, across_m=8000).select("lat", "lon")
BEACH = DENSE.with_columns(lat=pl.lit(LAT))


@pytest.mark.parametrize(
    ("true", "published"),
    [
        (DENSE, laplace(DENSE)),
        (DENSE, laplace(DENSE).select(pl.all().round(3))),
        (DENSE.select(pl.all().round(3)), laplace(DENSE).select(pl.all().round(3))),
        (DENSE, DENSE.select((pl.all() * 50).round() / 50)),
        (BEACH, laplace(BEACH).with_columns(lat=pl.lit(LAT))),
        (BARE, mapped(laplace(BARE), [[0.1, 0], [0, 0.1]])),
    ],
)
def test_points_that_are_near_true_ones_by_chance_are_no_copy(true, published):
    sheets = (Sheet(read_points(each)) for each in (true, shuffled(published)))
    assert not {leak.check for leak in unpaired_leaks(*sheets, 1000)} & {"direct", "known_record", "grids"}
