import json

import polars as pl
import pytest
from helpers import run
from traces import person

import hawksbill as hb


def test_a_copy_matches_and_a_stranger_does_not(life):
    stranger = person(5, days=12, step_s=120)[0]
    copy = hb.risk(life[0], life[0], others=stranger, interval="4h")
    assert (copy.collected.poi_total, copy.collected.his_bin, copy.collected.deg_anonymity) == (1, 1, 0)
    assert copy.by_interval[4 * 3600].poi_total < 0.5
    other = hb.risk(life[0], stranger, interval="4h").collected
    assert (other.poi_total, other.his_bin, other.deg_anonymity) == (0, 0, 1)


def test_the_same_places_in_another_order_do_not_match(life):
    backward = life[0].with_columns(pl.col("lat", "lon").reverse())
    scored = hb.risk(life[0], backward, interval="4h").collected
    assert (scored.poi_total, scored.his_bin) == (1, 0)


def test_equal_profiles_give_full_anonymity(life):
    trace = life[0].gather_every(4)
    twins = pl.concat(trace.with_columns(individual=pl.lit(name)) for name in "abc")
    assert hb.risk(twins, trace, person="b", interval="4h").collected.deg_anonymity == pytest.approx(1)
    with pytest.raises(hb.InputError, match="--person"):
        hb.risk(twins, trace)


def test_a_few_moves_are_no_match(life, tmp_path):
    life[0].gather_every(4).write_csv(tmp_path / "all.csv")
    life[0].head(2500).write_csv(tmp_path / "day.csv")
    scored = json.loads(run("risk", tmp_path / "all.csv", tmp_path / "day.csv", "--json").stdout)
    assert (scored["poi_total"], scored["his_bin"]) == (0.5, 0)


def test_scores_of_a_trace_with_no_stay_are_not_taken_for_safety(life):
    assert "say nothing" in hb.risk(life[0].head(2)).summary()
    assert "say nothing" not in hb.risk(life[0], interval="4h").summary()
