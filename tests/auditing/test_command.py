import json
import re

import pytest
from helpers import run
from masking import laplace, nests

import hawksbill as hb

TRUE = nests(3, visits=200)


@pytest.fixture
def true(tmp_path):
    TRUE.write_csv(tmp_path / "true.csv")
    return tmp_path / "true.csv"


def test_a_default_release_exits_0(true, tmp_path):
    run("protect", true, "-o", tmp_path / "public.csv", "--radius", "1km")
    result = run("audit", true, tmp_path / "public.csv", "--radius", "1km", "--json")
    fields = json.loads(result.stdout)
    assert (result.exit_code, fields["passed"], fields["limit_m"]) == (0, True, 400)
    assert all(attack["skipped"] or attack["miss_m"] * attack["area_m2"] > 0 for attack in fields["attacks"])


def test_a_leak_exits_1_naming_file_and_column_but_no_value(true, tmp_path, home):
    laplace(TRUE).with_columns(x9=TRUE["lat"]).write_csv(tmp_path / "public.csv")
    result = run("audit", true, tmp_path / "public.csv", "--radius", "1km", "--json")
    assert result.exit_code == 1
    assert re.search(r"public\.csv, column 'x9'", result.stderr)
    said = result.output + repr(hb.audit(true, tmp_path / "public.csv", radius="1km"))
    assert not re.search(r"\b(48|12)\.\d{3}", said)
    assert not (home / "key.json").exists()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--radius", "1km"], "cannot be paired"),
        ([], "--radius"),
        (["--radius", "1000"], "unit"),
        (["--radius", "1km", "--id", "tag"], "no column 'tag'"),
        (["--radius", "1km", "--width", "5m"], "needs --within"),
    ],
)
def test_bad_input_exits_2(options, message, true, tmp_path):
    laplace(TRUE[::200]).select("lat", "lon")[1:].write_csv(tmp_path / "public.csv")
    result = run("audit", true, tmp_path / "public.csv", *options)
    assert result.exit_code == 2
    assert message in result.stderr


def test_the_true_file_itself_fails(true):
    assert run("audit", true, true, "--radius", "1km").exit_code == 1


@pytest.mark.parametrize("lost", ["statement", "key"])
def test_files_given_the_wrong_way_round_are_no_pass(lost, tmp_path, home):
    true, public = tmp_path / "true.csv", tmp_path / "public.csv"
    nests(60).write_csv(true)
    run("protect", true, "-o", public, "--radius", "1km")
    {"statement": tmp_path / "public.csv.statement.md", "key": home / "key.json"}[lost].unlink()
    result = run("audit", public, true, "--radius", "1km")
    assert result.exit_code == 2
    assert "true file first" in result.stderr
    assert run("audit", true, public, "--radius", "1km").exit_code == 0
