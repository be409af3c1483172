"""What the server does for the page."""

import gzip
import io
import re
import shlex
import zipfile

import numpy as np
import pytest
from helpers import run, scattered

from hawksbill.store.ledger import read_events
from hawksbill.web.command import command_line

TABLE = scattered(60, spread=0.1, species="Chelonia mydas", locality="Heron Gully", eggs=np.arange(60))
CSV = TABLE.write_csv().encode()
WIDE = [[2.0, 101.8], [2.0, 102.5], [2.7, 102.5], [2.7, 101.8]]


def saved(write):
    write(buffer := io.BytesIO())
    return buffer.getvalue()


def rerun(release, files, folder, monkeypatch):
    """Run the page's command, as a shell would split it, beside the user's files."""
    for name, content in files.items():
        path = folder.joinpath(*name) if isinstance(name, tuple) else folder / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content)
    monkeypatch.chdir(folder)
    result = run(*shlex.split(release["command"])[1:])
    assert result.exit_code == 0, result.output


def test_every_address_needs_the_token_the_host_and_the_origin(client):
    for rule in client.app.url_map.iter_rules():
        path, method = re.sub("<.*?>", "x", rule.rule), min(rule.methods - {"HEAD", "OPTIONS"})
        refusals = [
            client.app.test_client().open(path, method=method),
            client.call(method, path, {"token": "sécret"}),
            client.call(method, path, headers={"Host": "elsewhere.test"}),
            client.call(method, path, headers={"Origin": "http://localhost:8000"}),
            client.call(method, path, headers={"Origin": "null"}),
        ]
        assert {response.status_code for response in refusals} == {403}, path
    assert not list(client.folder.iterdir())


def test_the_page_may_load_nothing_from_elsewhere_and_is_not_cached(client):
    headers = client.call("GET", "/").headers
    sources = {word for rule in headers["Content-Security-Policy"].split(";") for word in rule.split()[1:]}
    assert sources == {"'none'", "'self'", "data:"}
    assert headers["Cache-Control"] == "no-store"
    assert "Set-Cookie" not in headers


@pytest.mark.parametrize(
    "name",
    ["../../up.csv", "/root.csv", "C:\\a.csv", "nul.csv", "<b>.csv", "é" * 300 + ".csv", ("..", "a.csv")],
)
def test_a_name_is_never_a_path(client, name):
    id = client.upload({name: CSV})
    (stored,) = client.folder.parent.glob(f"{client.folder.name}/**/*.csv")
    assert stored.resolve().is_relative_to(client.folder / id)
    assert client.job("overview", id)["rows"] == 60


@pytest.mark.parametrize("content", [b"", b"lat,lon\n2.3161,102.0704\n95.4321,102.0704\n", b"a,b\nx,y\n"])
def test_errors_are_the_command_lines_with_the_users_own_file_name(client, tmp_path, monkeypatch, content):
    error = client.job("overview", client.upload({"a*b.csv": content}))["error"]
    (tmp_path / "ab.csv").write_bytes(content)
    monkeypatch.chdir(tmp_path)
    expected = run("protect", "ab.csv", "--radius", "1km", "--dry-run").stderr.replace("ab.csv", "a*b.csv")
    assert f"Error: {error}\n" == expected


def test_a_region_cannot_be_a_path(client):
    assert (
        "Choose the region"
        in client.job("published", client.upload({"a.csv": CSV}), within="a.gpkg")["error"]
    )


def test_previews_never_show_the_real_draw_nor_enter_the_ledger(client):
    id = client.upload({"nests.csv": CSV})
    draws = [np.frombuffer(client.job("published", id)) for _ in range(2)]
    assert client.job("figures", id)["radius_m"] == 1000
    assert client.job("columns", id)["tables"] and client.job("charts", id)
    assert not read_events("release")
    real = np.loadtxt(
        io.BytesIO(client.fetch(client.job("release", id), "file")), delimiter=",", skiprows=1, usecols=0
    )
    draws.append(np.frombuffer(client.job("published", id)))
    assert np.mean(draws[0] == draws[1]) < 0.3
    assert all(not np.array_equal(np.sort(draw[:60]), np.sort(real)) for draw in draws)


def test_the_figures_follow_the_radius(client):
    id = client.upload({"nests.csv": scattered(3000).write_csv().encode()})
    near, far = (client.job("figures", id, radius=radius) for radius in ("100m", "10km"))
    assert 140 < float(near["miss"]["value"].removesuffix(" m")) < 220
    assert 10 < float(far["miss"]["value"].removesuffix(" km")) < 30
    assert far["aoo"]["value"].startswith("−9")


@pytest.mark.parametrize(
    ("name", "content", "output"),
    [
        ("Heron Gully's $HOME.csv", CSV, "public.csv"),
        ("-o.csv.gz", gzip.compress(CSV), "public.csv.gz"),
        ("public.parquet", saved(TABLE.write_parquet), "release.parquet"),
        ("nests.XLSX", saved(TABLE.write_excel), "public.xlsx"),
    ],
    ids=["csv", "gzip", "parquet", "excel"],
)
def test_the_command_writes_the_same_bytes(client, tmp_path, monkeypatch, name, content, output):
    release = client.job("release", client.upload({name: content}), radius="2km", drop=["eggs"])
    assert release["audit"]["passed"]
    assert release["file"] == output
    rerun(release, {name: content}, tmp_path, monkeypatch)
    for part in ("file", "statement"):
        assert client.fetch(release, part) == (tmp_path / release[part]).read_bytes()
    assert str(client.folder) not in str(release)


@pytest.mark.parametrize("names", [["a.csv", "b.csv"], [("survey", "a.csv"), ("survey", "b.csv")]])
def test_several_files_come_as_a_zip(client, tmp_path, monkeypatch, names):
    files = dict.fromkeys(names, CSV)
    release = client.job("release", client.upload(files))
    rerun(release, files, tmp_path, monkeypatch)
    with zipfile.ZipFile(io.BytesIO(client.fetch(release, "file"))) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    assert len(members) == 2
    assert members == {path.name: path.read_bytes() for path in (tmp_path / "public").iterdir()}


def test_a_shapefile_comes_with_its_companions(client, tmp_path):
    import geopandas

    points = geopandas.points_from_xy(TABLE["lon"], TABLE["lat"], crs=4326)
    geopandas.GeoDataFrame({"eggs": range(60)}, geometry=points).to_file(tmp_path / "nests.shp")
    release = client.job(
        "release", client.upload({path.name: path.read_bytes() for path in tmp_path.iterdir()})
    )
    assert release["command"].startswith("hawksbill protect nests.shp -o public.shp ")
    with zipfile.ZipFile(io.BytesIO(client.fetch(release, "file"))) as archive:
        assert {"public.shp", "public.dbf", "public.shx"} <= set(archive.namelist())


def test_the_ledger_knows_a_file_again_by_its_name(client):
    client.job("release", client.upload({"nests.csv": CSV}))
    warning = client.job("columns", client.upload({"nests.csv": CSV}), radius="2km")["history"]
    assert "released 1 time before" in warning
    assert [event["dataset"] for event in read_events("release")] == ["nests.csv"]


def test_an_uploaded_region_holds_the_points(client, tmp_path, monkeypatch):
    from hawksbill.web.drawn import geojson

    files = {
        "nests.csv": CSV,
        "my reserve.geojson": geojson([(2.2, 101.9), (2.2, 102.1), (2.5, 102.1), (2.5, 101.9)]),
    }
    id, region = (client.upload({name: content}) for name, content in files.items())
    assert np.frombuffer(client.job("published", id, within="file", region=region))[60:].max() <= 102.1
    assert "outside the region" in client.job("figures", id, within="file", region=region)["region"]
    assert [2.5, 102.1] in client.job("outline", id, within="file", region=region)[0]
    release = client.job("release", id, within="file", region=region)
    rerun(release, files, tmp_path, monkeypatch)
    assert client.fetch(release, "statement") == (tmp_path / release["statement"]).read_bytes()


def test_a_drawing_is_checked_again_at_the_download(client):
    id, drawing = client.upload({"nests.csv": CSV}), {"within": "drawn", "corners": WIDE}
    assert isinstance(client.job("published", id, **drawing), bytes)
    assert "give the true locations away" in client.job("release", id, radius="60km", **drawing)["error"]
    assert not read_events("release")


def test_powershell_gets_its_own_quotes():
    line = command_line(["it's $x.csv"], "public.csv", {"radius": "1km", "keep": ["a’b"]}, powershell=True)
    assert line == "hawksbill protect 'it''s $x.csv' -o public.csv --radius '1km' --keep 'a’’b'"


def test_the_data_is_refused_as_its_own_region(client):
    content = scattered(20).write_csv().encode()
    data, region = client.upload({"nests.csv": content}), client.upload({"copy.csv": content})
    for job in ("figures", "release"):
        assert "The region is your data" in client.job(job, data, within="file", region=region)["error"]
