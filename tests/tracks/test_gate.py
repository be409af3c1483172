import json
import os
import subprocess
import sys

import geopandas
import numpy as np
import polars as pl
import pytest
import shapely
from helpers import KEY, read_rows, run
from traces import START_S, apart, degrees, fixes, gate_scores, metres, person

import hawksbill as hb
from hawksbill.core.sphere import travel

HOME = fixes(np.arange(0, 3600, 60), np.zeros((60, 2)))
AT_HOME = (48.2, 16.4)


def test_known_places_are_hidden_and_travel_is_not():
    scores = []
    for seed in range(8):
        trace, _, places = person(seed, days=8, step_s=60)
        history, requests = trace.head(len(trace) // 2 + 100), trace.tail(len(trace) // 2)
        answers = hb.gate(requests, history=history, radius="500m", key=bytes([seed]) * 32).data
        scores.append(gate_scores(requests, answers, places))
    assert np.mean([score["recovered"] for score in scores]) <= 0.1
    assert min(score["nearest_exact_m"] for score in scores) >= 250
    assert np.median([miss for score in scores for miss in score["edge_misses_m"]], axis=0).min() >= 250
    assert np.mean([score["travel"] for score in scores]) >= 0.7
    assert gate_scores(requests, requests, places)["recovered"] == 1


@pytest.mark.parametrize("place", [(48.2, 16.4), (0, 180), (-89.999, 10), (89, -179.99)])
def test_a_zone_holds_half_the_radius_anywhere(place):
    ring = travel(
        np.full(36, float(place[0])), np.full(36, float(place[1])), np.arange(36) / 36, np.full(36, 250.0)
    )
    for seed in range(15):
        named = pl.DataFrame({"lat": [float(place[0])], "lon": [float(place[1])]})
        gate = hb.Gate(sensitive=named, radius="500m", key=bytes([seed]) * 32)
        answers = {gate.request(lat, lon, 0)[:3] for lat, lon in zip(*ring, strict=True)}
        assert answers == {(*hb.perturb(*place, radius="500m", key=bytes([seed]) * 32), "noisy")}


def test_homes_in_one_cell_get_the_same_answers_everywhere():
    grid = np.stack(np.meshgrid(*[np.arange(-2000, 2000, 100.0)] * 2), axis=-1).reshape(-1, 2)
    cell = hb.perturb(*AT_HOME, radius="500m", key=KEY)
    homes = grid[hb.perturb(*degrees(grid), radius="500m", key=KEY)[0] == cell[0]][[0, -1]]
    assert np.linalg.norm(homes[0] - homes[1]) > 500
    gates = [hb.Gate(fixes([0, 3600], [home, home]), radius="500m", key=KEY) for home in homes]
    first, second = ([g.request(lat, lon, 0) for lat, lon in zip(*degrees(grid), strict=True)] for g in gates)
    assert first == second


def test_only_the_answer_passes(tmp_path):
    HOME.write_csv(history := tmp_path / "history.csv")
    (requests := tmp_path / "requests.csv").write_text(
        "time,lat,lon,app,foreground,speed,accuracy,note,site_id\n"
        "2024-01-01T10:02:00Z,48.2,16.4,maps,TRUE,0,9,home,7\n"
        "2024-01-01T10:01:00Z,48.2,16.4,game,,0,9,home,7\n"
        "2024-01-01T10:00:00Z,48.3,16.4,game,no,9,3,road,8\n"
        "2024-01-01T10:03:00Z,,,game,no,9,3,road,8\n"
    )
    output, reasons = tmp_path / "out.csv", tmp_path / "why.csv"
    done = run("gate", requests, "--history", history, "--radius", "500m", "-o", output, "--reasons", reasons)
    assert done.exit_code == 0, done.output
    rows = read_rows(output)
    assert list(rows[0]) == [
        "time",
        "lat",
        "lon",
        "app",
        "foreground",
        "coordinateUncertaintyInMeters",
        "decision",
    ]
    assert [row["decision"] for row in rows] == ["exact", "noisy", "exact", "withheld"]
    assert rows[1]["lat"] != "48.2" and read_rows(reasons)[1]["reason"] == "near a known place"


def test_a_delay_covers_a_new_place_from_the_start():
    seconds = np.arange(0, 9000, 30)
    visit = fixes(seconds + 10**5, np.c_[np.minimum(seconds * 1.4 - 4000, 0), np.full(300, 9000)])
    place = np.array([[0, 9000]])
    for delay, is_covered in ((None, False), ("20min", True)):
        batch = hb.gate(visit, history=HOME, radius="500m", delay=delay).data
        gate = hb.Gate(HOME, radius="500m", delay=delay)
        live = [gate.request(lat, lon, time) for _, time, lat, lon in visit.iter_rows()]
        for answers in (batch, pl.DataFrame([answer._asdict() for answer in live], infer_schema_length=None)):
            assert (apart(metres(answers.filter(decision="exact")), place).min() > 250) == is_covered
        assert live[-1].decision == "noisy"


def test_thresholds_are_counted_for_each_app(life):
    trace, _, places = life
    gate = hb.Gate(trace, radius="100m", max_total=0.2, max_sensitive=1, otherwise="nothing", key=KEY)
    first, second = zip(*degrees(places[2:4]), strict=True)
    assert gate.request(*first, 0, app="a").decision == "exact"
    assert gate.request(*second, 1, app="a") == (None, None, "withheld", "PoI_total would pass its threshold")
    assert gate.request(*second, 2, app="b").decision == "exact"
    for min_anonymity, reason in ((None, "match the profile"), (0.5, "Deg_anonymity"), (0, "within")):
        gate = hb.Gate(
            trace, radius="100m", max_total=1, max_sensitive=1, min_anonymity=min_anonymity, key=KEY
        )
        answers = [gate.request(*point, 0) for point in zip(*degrees(places), strict=True)]
        assert answers[0].decision == "exact" and reason in answers[-1].reason


def test_state_outlasts_a_torn_write(tmp_path):
    state = tmp_path / "state.jsonl"
    gate = hb.Gate(radius="500m", state=state, key=KEY)
    assert {gate.request(*AT_HOME, second).decision for second in range(0, 500, 10)} == {"exact"}
    with state.open("ab") as file:
        file.write(b'{"version": 1, "ki')
    assert hb.Gate(radius="500m", state=state, key=KEY).request(*AT_HOME, 610).decision == "noisy"
    assert hb.Gate(radius="500m", state=state, key=KEY).request(*AT_HOME, START_S).decision == "noisy"
    assert os.name != "posix" or state.stat().st_mode & 0o077 == 0
    with pytest.raises(hb.InputError, match="another key, radius"):
        hb.Gate(radius="400m", state=state, key=KEY)
    (other := tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(hb.InputError, match="no gate state"):
        hb.Gate(radius="500m", state=other)
    assert other.read_text() == "mine"


def test_version_1_state_is_read(tmp_path):
    settings = {"setting": "v1 per=place radius=500 epsilon=0.002", "key": hb.Key(KEY).fingerprint}
    empty, lingering = [0.0, 0.0, 0, 0, 0], [30.0, 30.0, 9, 0, 300_000_000]
    events = [
        {"kind": "gate", "settings": settings},
        {"kind": "stay", "items": [["", 1, 48.2, 16.4], ["", 2, 10.0, 10.0]]},
        {"kind": "named", "items": [[20.0, 20.0]]},
        {"kind": "shown", "items": [["maps", 48.2, 16.4]]},
        {"kind": "detector", "items": [["", empty, empty, lingering, 30_000_000, 0.87]]},
    ]
    (state := tmp_path / "state").write_text("".join(json.dumps({"version": 1} | e) + "\n" for e in events))
    gate = hb.Gate(radius="500m", state=state, key=KEY, max_total=0.3)
    asked = [(30, 30, 600, "maps"), (10, 10, 601, "maps"), (10, 10, 602, "game"), (20, 20, 603, "new")]
    decisions = [gate.request(*fix, app=app).decision for *fix, app in asked]
    assert decisions == ["noisy", "noisy", "exact", "noisy"]


CHILD = """
import sys, hawksbill as hb
gate = hb.Gate(radius="500m", state=sys.argv[1], key=bytes(32))
for place in range(5000):
    answers = [gate.request(place / 100, 20, place * 7200 + second) for second in (0, 700)]
    print(place / 100, answers[1].decision, flush=True)
"""


def test_a_killed_gate_has_forgotten_no_place_that_it_hid(tmp_path):
    command = [sys.executable, "-c", CHILD, state := tmp_path / "state.jsonl"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8") as child:
        lines = [child.stdout.readline() for _ in range(30)]
        child.kill()
        lines += child.stdout.readlines()
    assert child.returncode != 0
    hidden = [float(line.split()[0]) for line in lines if line.endswith("noisy\n")]
    assert len(hidden) >= 30
    for file, decision in ((state, "noisy"), (None, "exact")):
        gate = hb.Gate(radius="500m", state=file, key=bytes(32))
        assert {gate.request(lat, 20, 0).decision for lat in hidden} == {decision}


def test_a_stay_that_starts_when_a_known_one_did_is_learnt_and_a_repeat_is_not(tmp_path):
    elsewhere = fixes(np.arange(0, 3600, 60), np.full((60, 2), 9000))
    assert hb.gate(elsewhere, history=HOME, radius="500m").data["decision"][-1] == "noisy"
    for history in (HOME, elsewhere, HOME):
        gate = hb.Gate(history, radius="500m", state=tmp_path / "state", key=KEY)
    assert gate.places == (tmp_path / "state").read_text().count('"stay"') == 2


@pytest.mark.parametrize("foreground", ["false", "0", float("nan")])
def test_only_true_is_the_foreground(foreground):
    with pytest.raises(hb.InputError, match="foreground"):
        hb.Gate(HOME, radius="500m").request(*AT_HOME, foreground=foreground)


def test_named_places_lie_in_the_hemisphere_that_was_given():
    unsigned = fixes([0], [(0, 0)])
    answers = hb.gate(unsigned, sensitive=unsigned["lat", "lon"], hemisphere="SW", radius="500m").data
    assert answers["decision"].to_list() == ["noisy"]


def test_one_wrong_time_does_not_freeze_a_delayed_position():
    gate = hb.Gate(HOME, radius="500m", delay="20min")
    gate.request(10, 10, 4e9)
    answers = [gate.request(10 + minute / 10, 10, 60 * minute) for minute in range(31)]
    assert answers[-1][:3] == (11, 10, "exact")


def test_no_named_place_is_passed_over(tmp_path):
    shapes = geopandas.GeoSeries(
        [shapely.Point(16.4, 48.2), shapely.box(16.5, 48.3, 16.501, 48.301)], crs=4326
    )
    shapes.to_file(tmp_path / "places.geojson")
    (frame := shapes.to_frame("geometry")).to_parquet(tmp_path / "places.parquet")
    for places in (tmp_path / "places.geojson", tmp_path / "places.parquet", frame):
        with pytest.raises(hb.InputError, match="a point for each place"):
            hb.Gate(sensitive=places, radius="500m")
    (tmp_path / "places.csv").write_text("name,lat,lon\nhome,48.2,16.4\nclinic,,\n")
    with pytest.raises(hb.InputError, match="row 3: this place has no position"):
        hb.Gate(sensitive=tmp_path / "places.csv", radius="500m")


def test_a_history_with_no_stay_is_pointed_out():
    assert "No place was known" in hb.gate(HOME, history=HOME.head(2), radius="500m").summary()
    assert "No place was known" not in hb.gate(HOME, history=HOME, radius="500m").summary()


def test_an_app_or_a_person_may_be_a_number(tmp_path):
    gate = hb.Gate(HOME, radius="500m", state=tmp_path / "state.jsonl")
    gate.request(*AT_HOME, app=np.int64(4), individual=np.int64(3), foreground=True)
    gate.save()
    assert hb.Gate(radius="500m", state=tmp_path / "state.jsonl").request(*AT_HOME).decision == "noisy"
