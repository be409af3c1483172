import errno
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import read_rows, run

import hawksbill as hb

EXAMPLE = Path(__file__).parents[2] / "examples" / "melaka-nests.csv"


@pytest.fixture
def protect(tmp_path):
    def call(text, *options, radius="1km"):
        (tmp_path / "in.csv").write_text(text, encoding="utf-8")
        return run("protect", tmp_path / "in.csv", "-o", tmp_path / "out.csv", "--radius", radius, *options)

    return call


def names(folder):
    return sorted(path.name for path in folder.iterdir())


def test_the_example(protect, tmp_path):
    result = protect(EXAMPLE.read_text(encoding="utf-8"), "--json")
    assert names(tmp_path) == ["in.csv", "out.csv", "out.csv.statement.md"]
    columns = json.loads(result.stdout)["tables"][0]["columns"]
    assert [name for name in columns if columns[name]["treatment"] == "withhold"] == ["beach", "notes"]
    assert len(read_rows(tmp_path / "out.csv")) == 120


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("lat,lon\n120.5,14.2\n55.0,82.9\n", "swapped"),
        ("lat;lon\n-5,7312;39,1\n-57312;39,2\n", "row 3, column 'lat'"),
        ("lat,lon\n5.7312,39.1\n5.7312,Heron\n", "row 3, column 'lon'"),
        ("lat,lon,n\n5.7312,39.1,1\n5.7312,39.1,1,Heron\n", "row 3"),
        ("easting,northing\n573120,3535287\n", "--crs"),
        ("nest_lat,nest_lon,release_lat,release_lon\n5.7312,39.1,5.9,39.3\n", "release_lat"),
    ],
)
def test_bad_input_names_its_cause_but_no_value(protect, tmp_path, text, expected):
    result = protect(text)
    assert result.exit_code == 2
    assert expected in result.stderr
    assert not any(value in result.output for value in ("7312", "120.5", "Heron"))
    assert names(tmp_path) == ["in.csv"]


def test_bad_rows_can_be_blanked(protect, tmp_path):
    assert protect("lat,lon,count\n5.7312,39.1,1\n57312,39.1,2\n", "--blank-bad-rows").exit_code == 0
    assert list(read_rows(tmp_path / "out.csv")[1].values()) == ["", "", "2", "8300"]


@pytest.mark.parametrize("radius", ["1000", "0.5m", "501km", "-1km"])
def test_a_bad_radius(protect, radius):
    result = protect("lat,lon\n5.7,39.1\n", radius=radius)
    assert result.exit_code == 2
    assert "radius" in result.stderr


def test_nothing_is_replaced_without_force_and_never_the_input_or_the_key(protect, tmp_path, home):
    text = "lat,lon\n5.7,39.1\n"
    assert [protect(text).exit_code, protect(text).exit_code, protect(text, "--force").exit_code] == [0, 2, 0]
    assert protect(text, "--force", "-o", tmp_path / "in.csv").exit_code == 2
    assert "overlaps an input" in protect(text, "--force", "-o", tmp_path.anchor).stderr
    assert protect(text, "--force", "--crosswalk", home / "key.json").exit_code == 2
    assert (tmp_path / "in.csv").read_text() == text


def test_a_dry_run_writes_nothing(protect, tmp_path, home):
    result = protect("lat,lon,locality\n5.7,39.1,Heron Gully\n", "--dry-run")
    assert "Withheld (can name the place): locality" in result.stdout
    assert names(tmp_path) == ["in.csv"]
    assert not home.exists()


def test_the_crosswalk_leads_back_and_is_private(protect, tmp_path):
    protect("id,lat,lon\nPK-1,5.7,39.1\n=1+1,5.8,39.2\n", "--crosswalk", tmp_path / "private.csv")
    back = {row["pseudonym"]: row["private_id"] for row in read_rows(tmp_path / "private.csv")}
    assert [back[row["id"]] for row in read_rows(tmp_path / "out.csv")] == ["PK-1", "'=1+1"]
    assert os.name == "nt" or (tmp_path / "private.csv").stat().st_mode & 0o077 == 0


def test_a_team_key_gives_the_same_release_on_another_machine(protect, tmp_path, monkeypatch):
    def release(*options):
        protect("lat,lon\n5.7,39.1\n", "--force", *options)
        return (tmp_path / "out.csv").read_text()

    own = release()
    assert run("key", "export", tmp_path / "team.key").exit_code == 0
    monkeypatch.setenv("HAWKSBILL_HOME", str(tmp_path / "elsewhere"))
    assert release() != own == release("--key-file", tmp_path / "team.key")
    assert run("key", "import", tmp_path / "team.key").exit_code == 2
    assert run("key", "import", tmp_path / "team.key", "--force").exit_code == 0
    assert release() == own


def test_a_full_disk_leaves_nothing(protect, tmp_path, monkeypatch):
    def fill(source, target, *_):
        target.write(source.read(5))
        raise OSError(errno.ENOSPC, "No space left on device")

    run("key")
    monkeypatch.setattr(
        "os.link", lambda *_, **__: (tmp_path / "none").stat()
    )  # as off Linux: files are copied
    monkeypatch.setattr("shutil.copyfileobj", fill)
    result = protect("lat,lon\n5.7,39.1\n")
    assert (result.exit_code, names(tmp_path)) == (2, ["in.csv"])
    assert "No space" in result.stderr


def test_a_kill_leaves_nothing(tmp_path):
    script = (
        "import hawksbill as hb, os, sys;"
        "hb.protect(sys.argv[1], 'out.csv', radius='1km', progress=lambda s, *_: s == 'Protecting' and os._exit(9))"
    )
    assert subprocess.run([sys.executable, "-c", script, EXAMPLE], cwd=tmp_path).returncode == 9
    assert names(tmp_path) == []


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "hawksbill", "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "protect" in result.stdout
    assert "numpy" not in result.stderr
    assert "polars" not in result.stderr


@pytest.mark.parametrize(
    "job",
    [
        ["protect", EXAMPLE, "-o", "again.csv", "--radius", "1km"],
        ["audit", EXAMPLE, "out.csv"],
        ["density", "out.csv", "-o", "d.csv"],
    ],
)
def test_the_main_jobs_load_no_extra(tmp_path, job):
    hb.protect(EXAMPLE, tmp_path / "out.csv", radius="1km")
    command = [sys.executable, "-X", "importtime", "-m", "hawksbill", *job]
    loaded = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stderr
    assert "polars" in loaded
    assert not re.search("shapely|pyogrio|numba|flask|distributed|opendp|pandas", loaded)


def test_a_disk_that_fills_is_named_and_leaves_nothing(tmp_path):
    pytest.importorskip("resource")
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000))"
    script = f"{limit}; from hawksbill.cli import main; main()"
    command = [sys.executable, "-B", "-c", script, "protect", EXAMPLE, "-o", "out.csv", "--radius", "1km"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 2
    assert os.strerror(errno.EFBIG) in result.stderr
    assert names(tmp_path) == []
