import shutil
import tempfile
import zipfile

import geopandas
import polars as pl
import pytest
from helpers import KEY, all_text, read_rows, scattered

import hawksbill as hb
from hawksbill.formats.opening import open_source


def protect(source, output):
    return hb.protect(source, output, radius="1km", key=KEY)


def related(folder):
    folder.mkdir()
    scattered(6, **{"site name": [f"Heron Gully {n}" for n in range(6)]}).write_parquet(
        folder / "sites.parquet"
    )
    visits = pl.DataFrame(
        {"Site_Name": ["Heron Gully 1", "Heron Gully 1", "Heron Gully 4"], "eggs": [1, 2, 3]}
    )
    visits.write_csv(folder / "visits.csv", separator=";")
    return [folder / "sites.parquet", folder / "visits.csv"]


@pytest.mark.parametrize("given", ["list", "folder", "zip"])
def test_related_tables_keep_their_formats_and_joins(tmp_path, given):
    paths, output = related(tmp_path / "in"), tmp_path / "out"
    if given == "zip":
        protect(shutil.make_archive(tmp_path / "in", "zip", tmp_path / "in"), tmp_path / "out.zip")
        shutil.unpack_archive(tmp_path / "out.zip", output)
    else:
        protect(paths if given == "list" else tmp_path / "in", output)
    sites, visits = (
        pl.read_parquet(output / "sites.parquet"),
        pl.read_csv(output / "visits.csv", separator=";"),
    )
    joined = visits.join(sites, left_on="Site_Name", right_on="site name").sort("eggs")
    true = pl.read_parquet(paths[0])[[1, 1, 4]]
    lat, _ = hb.perturb(true["lat"].to_numpy(), true["lon"].to_numpy(), radius="1km", key=KEY)
    assert joined["lat"].to_list() == list(lat)
    assert "Heron" not in all_text(output / "visits.csv")


def test_the_table_that_lists_each_key_once_is_the_parent(tmp_path):
    visits, sites = open_source(related(tmp_path / "in")[::-1]).tables
    assert (visits.joins, sites.joins) == ([("Site_Name", sites, "site name")], ())


def test_a_simple_download_loses_its_key_and_its_prose(tmp_path):
    with zipfile.ZipFile(tmp_path / "in.zip", "w") as file:
        file.writestr("0001234-230810091245214.csv", scattered(5).write_csv(separator="\t"))
        file.writestr("README.txt", "nests, heron gully\nsee, the map\n")
        file.writestr("inner.zip", "")
    release = protect(tmp_path / "in.zip", tmp_path / "out.zip")
    assert zipfile.ZipFile(release.output).namelist() == ["records.csv"]
    assert all_text(release.output).startswith("lat\tlon\t")
    assert release.left_out == ["README.txt, which is not understood", "inner.zip, which is not understood"]


def test_files_of_one_name_are_both_published(tmp_path):
    paths = [tmp_path / folder / "nests.csv" for folder in "ab"]
    for count, path in enumerate(paths, 3):
        path.parent.mkdir()
        scattered(count).write_csv(path)
    output = protect(paths, tmp_path / "out").output
    assert {path.name: len(read_rows(path)) for path in output.iterdir()} == {
        "nests.csv": 3,
        "nests-2.csv": 4,
    }


@pytest.mark.parametrize("suffix", [".xlsx", ".parquet", ".jsonl", ".gpkg", ".fgb", ".geojson"])
def test_a_member_is_read_without_a_copy_on_disk(tmp_path, monkeypatch, suffix):
    table, path = scattered(5), tmp_path / "in" / f"nests{suffix}"
    path.parent.mkdir()
    points = geopandas.GeoSeries.from_xy(table["lon"], table["lat"], crs=4326)
    writers = {".xlsx": table.write_excel, ".parquet": table.write_parquet, ".jsonl": table.write_ndjson}
    writers.get(suffix, points.to_file)(path)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "absent"))
    (found,) = open_source(shutil.make_archive(tmp_path / "in", "zip", path.parent)).tables
    assert found.name.startswith(f"in.zip/nests{suffix}")
    assert sorted(next(found.batches()).row(0)) == list(table.row(0))


def test_wrong_outputs_and_inputs_are_refused(tmp_path):
    paths = related(tmp_path / "in")
    with pytest.raises(hb.InputError, match="folder"):
        protect(paths, tmp_path / "out.csv")
    with pytest.raises(hb.InputError, match="twice"):
        protect([*paths, paths[0]], tmp_path / "out")
    with pytest.raises(hb.InputError, match="overlaps"):
        hb.protect(paths, tmp_path / "in", radius="1km", key=KEY, force=True)


def test_movebank_fixes_and_reference_data_with_a_photo(tmp_path, real_data):
    paths = [*sorted((real_data / "movebank").iterdir()), real_data / "photos" / "DSCN0010.jpg"]
    output = protect(paths, tmp_path / "out").output
    tables = [pl.read_csv(output / path.name, infer_schema=False) for path in paths[:-1]]
    reference, fixes = sorted(tables, key=len)
    assert set(fixes["individual-local-identifier"]) <= set(reference["animal-id"])
    assert fixes["individual-local-identifier"].str.starts_with("p_").all()
    assert [path.name[:2] for path in (output / "photos").iterdir()] == ["p_"]
