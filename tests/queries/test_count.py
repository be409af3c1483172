import json
import math
import subprocess
import sys
from fractions import Fraction

import geopandas as gpd
import numpy as np
import polars as pl
import pytest
import shapely
from helpers import read_rows, run
from scipy import stats

import hawksbill as hb
from hawksbill.formats.locate import Layout, read_points
from hawksbill.queries import tally as tallying
from hawksbill.queries.noisy_counts import CountNoise
from hawksbill.queries.question import Question
from hawksbill.queries.tally import tally
from hawksbill.store.ledger import open_ledger

EXACT = {"level": 1000, "budget": 10**6, "dataset": "test", "refresh": True}  # no noise to speak of


def herd(size, lat=0.3, lon=102.01, name="T", **columns):
    frame = pl.DataFrame({"animal": [f"{name}{n}" for n in range(size)]})
    return frame.with_columns(lat=lat, lon=lon, **{key: pl.lit(value) for key, value in columns.items()})


def question(**given):
    blank = dict.fromkeys(["regions", "taxon", "period", "time", "day_first"])
    usual = {"cell_deg": 1, "individual": "animal", "layout": Layout(), "level": Fraction(1), "delta": 1e-6}
    return Question(**blank | usual | {"max_cells": 1, "max_sightings": 1} | given)


def counted(frame, **options):
    counts = hb.count(frame, **{"cell": "0.1deg", "individual": "animal"} | EXACT | options)
    return counts.data.drop("count_low", "count_high").rows()


@pytest.fixture
def ask(tmp_path):
    herd(200).write_csv(tmp_path / "in.csv")

    def call(*options, cell="0.1deg", budget=3):
        fixed = "--individual", "animal", "--json"
        return run("count", tmp_path / "in.csv", "--cell", cell, "--budget", budget, *fixed, *options)

    return call


def test_a_lone_animal_does_not_appear(ask, tmp_path):
    pl.concat([herd(200), *[herd(1, 7.77, 7.77, "Lone")] * 5000]).write_csv(tmp_path / "in.csv")
    assert ask("-o", tmp_path / "out.csv").exit_code == 0
    (row,) = read_rows(tmp_path / "out.csv")
    assert list(row) == ["lat", "lon", "count", "count_low", "count_high"]
    assert (row["lat"], row["lon"]) == ("0.35", "102.05")
    assert abs(int(row["count"]) - 200) < 20
    assert (int(row["count_low"]), int(row["count_high"])) == (int(row["count"]) - 3, int(row["count"]) + 3)


@pytest.mark.parametrize(("cells", "sightings"), [(1, 1), (3, 1), (1, 4), (2, 5)])
def test_one_individual_is_bounded_however_it_is_spelt(cells, sightings):
    rows = [herd(1, float(lat), name=name) for lat in range(9) for name in ("T", "t", " T", "T")] * 2
    bounded = tally(read_points(pl.concat(rows)), question(max_cells=cells, max_sightings=sightings), None)
    assert bounded["count"].to_list() == [sightings] * cells


@pytest.mark.parametrize("cells", [1, 2])
def test_the_choice_of_cells_ignores_row_order(cells):
    rows = pl.concat(herd(3000, float(lat)) for lat in range(3))
    assert stats.chisquare(tally(read_points(rows), question(max_cells=cells), None)["count"]).pvalue > 1e-6


@pytest.mark.parametrize("regions", [None, "public"])
def test_the_noise_has_the_scale_of_the_bounds(regions):
    noise = CountNoise(question(regions=regions, max_cells=2, max_sightings=3, level=Fraction(3, 2)))
    noisy = noise(pl.DataFrame({"cell": range(10_000), "count": 1000}))
    assert noise.level == pytest.approx(1.5) and noise.level <= 1.5
    assert (noisy["count"] - 1000).abs().mean() == pytest.approx(1 / math.sinh(1 / 4), rel=0.055)
    assert 0.94 < ((noisy["count_low"] <= 1000) & (noisy["count_high"] >= 1000)).mean() < 0.97


@pytest.mark.parametrize("level", [Fraction(1, 100), Fraction(1), Fraction(3), Fraction(40)])
@pytest.mark.parametrize(("cells", "sightings"), [(1, 1), (5, 1), (2, 7)])
def test_the_threshold_is_the_lowest_that_meets_delta(level, cells, sightings):
    noise = CountNoise(question(level=level, max_cells=cells, max_sightings=sightings))
    reaches = stats.dlaplace(1 / noise.scale).sf(noise.threshold - sightings - np.array([1, 2]))
    assert cells * reaches[0] <= noise.delta == 1e-6 < cells * reaches[1]


def test_lone_individuals_show_no_more_often_than_delta():
    noise = CountNoise(question(level=Fraction(2), delta=1e-3))
    shown = noise(pl.DataFrame({"cell": range(40_000), "count": 1}))
    assert 0 < len(shown) <= 40  # 12 are expected, and 87 at a threshold one lower


def test_a_count_is_shown_from_the_stated_threshold_up():
    noise = CountNoise(question(level=Fraction(1000)))
    exact = pl.DataFrame({"cell": [0, 1], "count": [noise.threshold - 1, noise.threshold]})
    assert noise(exact)["cell"].to_list() == [1]


def test_taxa_and_periods():
    rows = pl.concat(
        [
            herd(5, species="Aus bus", date="2020-07-31T23:30:00-08:00"),
            herd(4, name="U", species=" Aus  bus", date="19 July 2020"),
            herd(3, species="Aus bus", date="2021-01-01"),
            herd(2, name="V", species="NA", date="2020"),
            herd(9, name="W", species="Aus bus", date="").with_columns(animal=pl.lit(" ")),
        ]
    )
    assert counted(rows, taxon="species", period="month", max_cells=2) == [
        (0.35, 102.05, None, None, 2),
        (0.35, 102.05, "Aus bus", "2020-07", 9),
        (0.35, 102.05, "Aus bus", "2021-01", 3),
    ]
    assert counted(rows) == [(0.35, 102.05, 11)]
    assert counted(rows.to_pandas(), individual=None, rows_are_individuals=True) == [(0.35, 102.05, 23)]


@pytest.mark.parametrize(
    ("when", "period"),
    [
        ({"date": "2020/07/19"}, "2020-07"),
        ({"date": "2020 07 19"}, "2020-07"),
        ({"date": "2020-07-31 23:30-08:00"}, "2020-07"),
        ({"date": "2020-07-19/2020-08-02"}, "2020-07"),
        ({"year": 2020, "month": 7, "day": 19}, "2020-07"),
        ({"year": "2020", "month": "Jul", "day": "19"}, "2020-07"),
    ],
)
def test_dates_as_people_write_them(when, period):
    assert counted(herd(5, **when), period="month", max_cells=1) == [(0.35, 102.05, period, 5)]


def test_a_date_with_no_day_still_has_its_month():
    parts = {"T": ("7", "19"), "U": ("7", ""), "V": ("", "")}
    rows = pl.concat(
        herd(5, name=name, year="2020", month=month, day=day) for name, (month, day) in parts.items()
    )
    assert [row[2:] for row in counted(rows, period="month", max_cells=1)] == [(None, 5), ("2020-07", 10)]


def test_doubtful_dates_are_refused():
    rows, options = herd(5, date="03/04/2020"), {"period": "month", "max_cells": 1}
    with pytest.raises(hb.InputError, match="--day-first"):
        counted(rows, **options)
    assert counted(rows, **options, day_first=False) == [(0.35, 102.05, "2020-03", 5)]
    with pytest.raises(hb.InputError, match="row 6, column 'date'"):
        counted(pl.concat([rows, herd(1, date="spring")]), **options, day_first=True)


def test_no_rows_give_no_counts():
    assert counted(herd(3).clear()) == counted(herd(3).clear(), max_cells=2) == []


def test_text_stays_text_in_a_spreadsheet(tmp_path):
    counted(herd(5, species="=1+1"), taxon="species", output=tmp_path / "out.csv")
    assert read_rows(tmp_path / "out.csv")[0]["taxon"] == "'=1+1"


def test_a_repeat_is_free_even_if_the_data_changed(ask, tmp_path):
    first = json.loads(ask(budget=2).stdout)
    herd(900).write_csv(tmp_path / "in.csv")
    again = json.loads(ask("--level", "1.0", cell="0.10°", budget=2).stdout)
    assert again == first | {"stored": True}
    fresh = json.loads(ask("--refresh", budget=2).stdout)
    assert (fresh["spent"], fresh["counts"][0]["count"] > 800) == (2, True)
    assert ask("--refresh", budget=2).exit_code == 1
    assert json.loads(ask(budget=2).stdout)["counts"] == fresh["counts"]


def test_the_budget_is_exact_and_rises_only_when_told(ask, tmp_path):
    codes = [ask("--level", "0.1", "--refresh", budget=0.3).exit_code for _ in range(4)]
    assert codes == [0, 0, 0, 1]
    assert ask("-o", tmp_path / "out.csv", budget=100).exit_code == 1
    assert not (tmp_path / "out.csv").exists()
    assert json.loads(ask("--raise-budget", budget=100).stdout)["spent"] == 1.3
    assert ask("--refresh", budget=2).exit_code == 1
    assert json.loads(ask("--dataset", "other").stdout)["spent"] == 1


def test_the_cost_is_recorded_before_anything_is_written(ask, tmp_path, monkeypatch):
    def full(*_):
        raise OSError

    monkeypatch.setattr("hawksbill.formats.saving.save", full)
    assert ask("-o", tmp_path / "out.csv").exit_code == 2
    with open_ledger() as ledger:
        assert [event["level"] for event in ledger.events("count")] == ["1"]
    assert json.loads(ask().stdout)["stored"]


# Each process waits, with its answer drawn and its budget checked once, until the other has got as far.
RACER = """
import sys
from hawksbill.cli import main
from hawksbill.queries import count
draw = count._draw
def together(*args, **options):
    drawn = draw(*args, **options)
    print(flush=True)
    input()
    return drawn
count._draw = together
main()
"""


@pytest.mark.parametrize(("cells", "codes"), [(["1deg", "2deg"], [0, 1]), (["1deg", "1deg"], [0, 0])])
def test_two_processes_cannot_overspend(ask, tmp_path, cells, codes):
    command = [
        sys.executable,
        "-c",
        RACER,
        "count",
        tmp_path / "in.csv",
        "--individual",
        "animal",
        "--budget",
        "1",
    ]
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    racers = [subprocess.Popen([*command, "--cell", cell], **pipes) for cell in cells]
    assert [racer.stdout.readline().isspace() for racer in racers] == [True, True]
    for racer in racers:
        racer.stdin.write(b"\n")
        racer.stdin.flush()
    for racer in racers:
        racer.communicate(timeout=60)
    assert sorted(racer.returncode for racer in racers) == codes
    with open_ledger() as ledger:
        assert len(ledger.events("count")) == 1


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"individual": None}, "--individual"),
        ({"rows_are_individuals": True}, "--individual"),
        ({"individual": "bird"}, "no column 'bird'"),
        ({"individual": "blank"}, "blank"),
        ({"cell": "0.1"}, "unit"),
        ({"cell": None}, "--cell"),
        ({"level": "nan"}, "--level"),
        ({"level": -1}, "--level"),
        ({"budget": None}, "--budget"),
        ({"budget": "inf"}, "--budget"),
        ({"delta": 0.5}, "--delta"),
        ({"max_cells": 0}, "--max-cells"),
        ({"period": "year"}, "--max-cells"),
        ({"dataset": None}, "dataset"),
        ({"output": "counts.png"}, ".csv"),
    ],
)
def test_a_refused_question_costs_nothing(options, cause):
    with pytest.raises(hb.InputError, match=cause):
        counted(herd(5, blank=""), **options)
    with open_ledger() as ledger:
        assert ledger.events() == []


@pytest.fixture
def reserves(tmp_path):
    boxes = [(102, 0, 103, 1), (102, 0, 102.5, 1), (179, 0, -179, 1), (10, 10, 11, 11), (102, 0, 104, 1)]
    shapes = gpd.GeoDataFrame({"Name": list("ABCDA")}, geometry=shapely.box(*np.transpose(boxes)), crs=4326)
    shapes.to_file(tmp_path / "reserves.gpkg")
    return {"cell": None, "regions": tmp_path / "reserves.gpkg"}


def test_public_regions_all_appear_and_need_no_delta(reserves):
    rows = pl.concat([herd(40), herd(7, lon=-179.5, name="U"), herd(7, lon=50.0, name="U")])
    assert counted(rows, **reserves, max_cells=2) == [("A", 40), ("B", 40), ("C", 7), ("D", 0)]
    assert sum(count for _, count in counted(rows, **reserves)) == 47
    assert (
        sum(count for _, count in counted(rows, **reserves, individual=None, rows_are_individuals=True)) == 47
    )
    assert counted(herd(3, lon=50.0), **reserves) == [(name, 0) for name in "ABCD"]
    assert hb.count(rows, individual="animal", **reserves, **EXACT).delta == 0


def test_a_lone_taxon_is_hidden_in_a_public_region(reserves):
    rows = pl.concat([herd(40, lon=103.5, species="Aus"), herd(1, lon=103.5, name="U", species="Rarus")])
    assert counted(rows, **reserves, taxon="species") == [("A", "Aus", 40)]


def test_real_regions_in_their_own_crs(real_data):
    regions, points = (
        real_data / "regions" / "belgium-natura2000.gpkg",
        real_data / "gis" / "ludwigia.geojson",
    )
    shapes = gpd.read_file(regions)
    shapes.geometry = shapes.make_valid(method="structure")
    inside = gpd.read_file(points).to_crs(shapes.crs).sjoin(shapes[["geometry"]])
    counts = counted(
        points, cell=None, regions=regions, individual=None, rows_are_individuals=True, max_cells=9
    )
    assert sum(count for _, count in counts) == len(inside) > 50


@pytest.mark.parametrize(("cells", "sightings"), [(3, 1), (2, 5), (4, 2)])
def test_skipping_the_rows_of_much_seen_individuals_changes_no_count(cells, sightings, monkeypatch):
    rng = np.random.default_rng(0)
    animal = rng.geometric(0.2, 50_000)
    names = np.char.add(rng.choice(["T", "t", " T"], len(animal)), animal.astype(str))
    rows = read_points(
        pl.DataFrame({"animal": names, "lat": rng.geometric(0.7, len(animal)) + 0.5, "lon": 0.5})
    )
    lots = tallying._lots(len(animal))
    monkeypatch.setattr(tallying, "_lots", lambda _: lots)
    asked = question(max_cells=cells, max_sightings=sightings)
    quick = tally(rows, asked, None)
    monkeypatch.setattr(tallying, "_EARLY_LOT", 0)
    assert quick.sort("lat").equals(tally(rows, asked, None).sort("lat"))
